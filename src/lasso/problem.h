/* The state of one lasso of lasso.h, which its steps share. */
#ifndef GSEL_LASSO_PROBLEM_H
#define GSEL_LASSO_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>

#include "base/simd.h"

/* The Cholesky factor of G on some of the nonzero coefficients, kept along a path. */
typedef struct gsel_lasso_basis {
    int size, capacity;
    int *columns;
    bool *has;    /* by column */
    double *rows; /* packed lower triangle */
    double *step, *slope;
} gsel_lasso_basis;

typedef struct gsel_lasso {
    /* The caller may set these two before gsel_lasso_start. Both are [capacity]. */
    double *factor; /* 1 at first; 0 leaves a column unpenalised, INFINITY leaves it out */
    double *beta;   /* 0 at first; the starting point, then the solution */

    double *gradient; /* target - G beta */
    const double *gram, *target;
    size_t stride;
    int size;
    gsel_simd simd;
    int *active;
    gsel_lasso_basis basis;
} gsel_lasso;

#endif
