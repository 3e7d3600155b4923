/* The data-shared lasso (Gross and Tibshirani 2016) on the blocks' quadratic models. */
#ifndef GSEL_LASSO_SHARED_H
#define GSEL_LASSO_SHARED_H

#include "lasso/block.h"

typedef struct gsel_shared {
    double *values, *before, *earlier; /* [p]: now, before this step, and a lambda earlier */
    int *columns, count; /* those that may be nonzero, admitted by every block that can */
} gsel_shared;

/* Minimises the models plus lambda |shared| + own_lambda |own|, to `tolerance`. */
void gsel_shared_solve(gsel_shared *shared, gsel_lasso_block *const *blocks, int count,
                       double lambda, double own_lambda, double tolerance);

#endif
