/* The intercept and residuals of (8) of docs/maths/comparisons.md for a column of two levels, which
 * need only one exponential for each row. */
#ifndef GSEL_COMPARE_BINARY_FIT_H
#define GSEL_COMPARE_BINARY_FIT_H

#include <stddef.h>

#include "base/simd.h"

/* One group's rows, which have both levels. Borrows its arrays. */
typedef struct gsel_binary_fit {
    size_t rows;
    const float *ranks, *weights, *predictors; /* [rows]; a gap has no weight */
    const double *counts;                      /* [2]: the weight that each level holds */
    double *intercepts;                        /* [2] */
    float *residuals, *variances;              /* [rows], times the weights */
} gsel_binary_fit;

/* Moves the intercepts by one step of proportional fitting, and then finds the residuals. */
GSEL_DECLARE_KERNEL(void, gsel_binary_fit_update, (const gsel_binary_fit *fit));

#endif
