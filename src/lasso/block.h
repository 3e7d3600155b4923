/* One group's share of a logistic lasso: its likelihood, and a quadratic model of it on the columns
 * that have been admitted. Coefficients and gradients are on the standardised scale. */
#ifndef GSEL_LASSO_BLOCK_H
#define GSEL_LASSO_BLOCK_H

#include "lasso/lasso.h"
#include "lasso/packed_rows.h"

typedef struct gsel_lasso_block {
    const gsel_packed_rows *packed; /* borrowed */
    gsel_arena *arena;              /* borrowed; the Hessian grows in it */
    double per_row;                 /* 1 / the rows of all groups in the regression */
    gsel_logit logit;
    double *gradient; /* [p], of the log likelihood per row */
    double *scale;    /* [p]: the columns' scale, with the sign that undoes their flips */

    /* A permutation of the columns. The first `admitted` are in the model and those up to `watched`
     * have their gradient kept current. Those from `usable` on are the response or constant. */
    int *order, *place;
    int admitted, watched, usable;

    /* By place. model.beta holds the group's own coefficients. */
    gsel_lasso model;
    double *hessian, *centre, *target, *before;
    int stride;
    float *model_curvatures, *masked; /* [rows] */
    double model_curvature, intercept_before;
    double *sums;
    double *earlier, earlier_intercept; /* [p]: the solution before the last */
} gsel_lasso_block;

/* For up to `rows` stored rows; check the arena before use. */
gsel_lasso_block gsel_lasso_block_new(int p, size_t rows, gsel_simd simd, gsel_arena *arena);

/* The fit with an intercept alone. The response must not be constant. */
void gsel_lasso_block_start(gsel_lasso_block *block, const gsel_packed_rows *packed, int response,
                            double per_row);

/* The deviance and the watched gradients, at the own coefficients plus `shared` ([p]). */
void gsel_lasso_block_evaluate(gsel_lasso_block *block, const double *shared);

/* Brings the other gradients up to date. */
void gsel_lasso_block_look_around(gsel_lasso_block *block);

void gsel_lasso_block_watch(gsel_lasso_block *block, int column);
void gsel_lasso_block_admit(gsel_lasso_block *block, int column); /* may fail the arena */

/* Rebuilds the Hessian at the last evaluation, leaving out columns that have fallen idle. */
void gsel_lasso_block_renew(gsel_lasso_block *block, const double *shared);

/* Centres the model on the last evaluation, and remembers that point. */
void gsel_lasso_block_begin_step(gsel_lasso_block *block);

/* Moves the intercept to suit the change in own coefficients, and in shared ones ([p]). */
void gsel_lasso_block_end_step(gsel_lasso_block *block, const double *shared,
                               const double *shared_before);

void gsel_lasso_block_halve_step(gsel_lasso_block *block);

/* Carries the solution on by `reach` times its last move along the path. */
void gsel_lasso_block_extrapolate(gsel_lasso_block *block, double reach);

/* The same for one coefficient, which stops at 0. Updates `earlier`. */
static inline double gsel_extrapolated(double value, double *earlier, double reach)
{
    double ahead = value + reach * (value - *earlier);
    *earlier = value;
    return ahead * value > 0 ? ahead : 0;
}

#endif
