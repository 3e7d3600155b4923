/* The logistic lasso of one binary column on all the others, in one group or several:
 *
 *     minimise  deviance / 2N + lambda * (|shared| + sharing * sum over groups of |own|)
 *
 * Columns are standardised within each group, which has its own intercept. A group's coefficient is
 * shared + own. With one group there is no shared part. */
#ifndef GSEL_LASSO_LOGISTIC_H
#define GSEL_LASSO_LOGISTIC_H

#include "lasso/block.h"
#include "lasso/shared.h"
#include "lasso/tuning.h"

typedef struct gsel_logistic_lasso {
    int p, groups;
    double sharing;
    gsel_lasso_block *all;     /* [groups] */
    gsel_lasso_block **blocks; /* of the groups in which the response varies */
    int count;
    gsel_shared shared;
    double *total_gradient; /* [p] */
    double wasted;          /* work, in passes over a column, put down to an old Hessian */
    gsel_arena arena;
} gsel_logistic_lasso;

/* Group x may have up to rows[x] stored rows. `solver` must stay where it is; check its arena
 * before use and after each fit, and free the arena at the end. */
void gsel_logistic_lasso_init(gsel_logistic_lasso *solver, int p, int groups, const size_t *rows,
                              double sharing, gsel_simd simd);

/* The slopes are per unit of the data as given. */
void gsel_logistic_lasso_fit(gsel_logistic_lasso *solver, const gsel_packed_rows *groups,
                             int response, gsel_tuning tuning, gsel_node_slopes *fit);

#endif
