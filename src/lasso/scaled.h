/* The scaled lasso (Sun and Zhang 2012): the lasso at penalty lambda * sigma, where sigma is the
 * root mean square of its own residuals. The response has variance 1. */
#ifndef GSEL_LASSO_SCALED_H
#define GSEL_LASSO_SCALED_H

#include "lasso/lasso.h"

/* A response that is fitted this closely is taken to be fitted exactly. */
#define GSEL_LEAST_SIGMA 1e-5

/* Solves a started lasso, from the guess `sigma`. Returns sigma, at least GSEL_LEAST_SIGMA. */
double gsel_scaled_lasso(gsel_lasso *lasso, double lambda, double sigma);

/* The same on columns too many for a Gram matrix, which is formed only for those that matter. */
typedef struct gsel_wide_lasso {
    const double *columns; /* [count][n], standardised; borrowed */
    int count, capacity;
    size_t n;
    gsel_lasso lasso; /* on the chosen columns */
    int *chosen, size;
    double *gram, *target, *gradient, *residual;
} gsel_wide_lasso;

/* Check the arena before use. */
gsel_wide_lasso gsel_wide_lasso_new(const double *columns, int count, size_t n, gsel_simd simd,
                                    gsel_arena *arena);

/* Fills wide->residual and returns sigma, or NaN if more columns are active than it has room for.
 */
double gsel_wide_scaled_lasso(gsel_wide_lasso *wide, const double *response, double lambda);

#endif
