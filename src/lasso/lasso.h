/* The lasso in Gram form, on which every penalised method rests:
 *
 *     minimise  beta' G beta / 2 - target' beta + lambda * sum_j factor_j |beta_j|
 *
 * For a regression, G = X'X / n and target = X'y / n, and RSS / n = y'y / n - gsel_lasso_explained.
 * G may be singular. A path is one gsel_lasso_start, then gsel_lasso_solve at each lambda. */
#ifndef GSEL_LASSO_LASSO_H
#define GSEL_LASSO_LASSO_H

#include "base/arena.h"
#include "lasso/problem.h"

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
