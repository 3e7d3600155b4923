/* The lasso in Gram form, on which every penalised method rests:
 *
 *     minimise  beta' G beta / 2 - target' beta + lambda * sum_j factor_j |beta_j|
 *
 * For a regression, G = X'X / n and target = X'y / n, and RSS / n = y'y / n - gsel_lasso_explained.
 * G may be singular. A path is one gsel_lasso_start, then gsel_lasso_solve at each lambda. */
#ifndef GSEL_LASSO_LASSO_H
#define GSEL_LASSO_LASSO_H

#include "base/arena.h"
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

/* Room for problems of up to `capacity` columns; check the arena before use. */
gsel_lasso gsel_lasso_new(int capacity, gsel_simd simd, gsel_arena *arena);

/* Borrows G, which has both triangles and rows `stride` apart, and `target`. Starts from the
 * present beta. Call it again whenever G, target or beta has been changed. */
void gsel_lasso_start(gsel_lasso *lasso, const double *gram, size_t stride, int size,
                      const double *target);

/* The same, from beta = 0. */
void gsel_lasso_start_empty(gsel_lasso *lasso, const double *gram, size_t stride, int size,
                            const double *target);

/* A new target for the same G, given as the gradient at the present beta. Overwrites that array
 * with the target, and borrows it.
 */
void gsel_lasso_set_gradient(gsel_lasso *lasso, double *gradient);

/* Moves beta until every optimality condition holds to `tolerance`, on the scale of the gradient.
 * lambda is positive. False if the iterations ran out. */
bool gsel_lasso_solve(gsel_lasso *lasso, double lambda, double tolerance);

/* The largest |gradient_j| / factor_j of a penalised column. At beta = 0, or with only unpenalised
 * columns fitted, this is the smallest lambda that keeps the others at 0. */
double gsel_lasso_largest_lambda(const gsel_lasso *lasso);

/* 2 target' beta - beta' G beta */
double gsel_lasso_explained(const gsel_lasso *lasso);

#endif
