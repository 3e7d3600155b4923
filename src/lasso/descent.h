/* The steps that gsel_lasso_solve is made of. */
#ifndef GSEL_LASSO_DESCENT_H
#define GSEL_LASSO_DESCENT_H

#include <math.h>

#include "lasso/problem.h"

static inline double gsel_soft_threshold(double value, double threshold)
{
    return fabs(value) > threshold ? value - copysign(threshold, value) : 0;
}

/* How far one coefficient is from its optimality condition; `gradient` points downhill. */
static inline double gsel_lasso_violation(double beta, double gradient, double penalty)
{
    return beta == 0 ? fabs(gradient) - penalty : fabs(gradient - copysign(penalty, beta));
}

/* Recomputes the gradient from beta. */
GSEL_DECLARE_KERNEL(void, gsel_lasso_refresh, (gsel_lasso * lasso));

/* From 1 to `passes` passes over the nonzero coefficients, then one over the zeros. Returns the
 * number of coordinates moved, so 0 means that beta was optimal. */
GSEL_DECLARE_KERNEL(int, gsel_lasso_descend,
                    (gsel_lasso * lasso, double lambda, double tolerance, int passes));

/* Minimises exactly over the nonzero coefficients, dropping those that reach 0. */
GSEL_DECLARE_KERNEL(void, gsel_lasso_newton, (gsel_lasso * lasso, double lambda));

#endif
