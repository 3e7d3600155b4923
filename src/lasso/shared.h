/* The data-shared lasso (Gross and Tibshirani 2016) on each group's quadratic model. */
#ifndef GSEL_LASSO_SHARED_H
#define GSEL_LASSO_SHARED_H

#include "fit/data.h"
#include "lasso/lasso.h"

/* model->beta holds the group's own coefficients, and the gradient is at shared + own. */
typedef struct gsel_shared_group {
    gsel_lasso *model;
    const int *place; /* [p]: each column's in the model, or at least model->size if it has none */
} gsel_shared_group;

typedef struct gsel_shared {
    double *values, *before, *earlier; /* [p]: now, before this step, and a lambda earlier */
    int *columns, count; /* those that may be nonzero, admitted by every group that can */
} gsel_shared;

/* Minimises the models plus lambda |shared| + own_lambda factor |own|, to `tolerance`. False if the
 * sweeps ran out. */
bool gsel_shared_solve(gsel_shared *shared, const gsel_shared_group *groups, int count,
                       double lambda, double own_lambda, double tolerance, int sweeps);

/* One node's regression. Both arrays are [groups][p], and belong to the caller. */
typedef struct gsel_node_slopes {
    double *slopes; /* at the chosen lambda */
    /* The largest lambda at which a slope is nonzero. For one that never is, the lambda at which
     * its last gradient would let it in. */
    double *scores;
    bool converged;
} gsel_node_slopes;

#endif
