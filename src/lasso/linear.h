/* The data-shared lasso of one continuous column on all the others (Gross and Tibshirani 2016;
 * Ollier and Viallon 2017):
 *
 *     minimise  RSS / 2N + lambda * (|shared| + sum over groups of r |own|)
 *
 * where r = sharing * sqrt(the group's rows / the mean group's).
 * Columns are standardised within each group. A group's coefficient is shared + own. With one group
 * there is no shared part. docs/maths/shared-lasso.md has the mathematics. */
#ifndef GSEL_LASSO_LINEAR_H
#define GSEL_LASSO_LINEAR_H

#include "lasso/shared.h"
#include "lasso/tuning.h"

/* All that the lasso needs of the rows. */
typedef struct gsel_linear_moments {
    /* Each group's correlations, times its share of the rows: [q][p][p]. A variable that is
     * constant in a group has only zeros there. */
    const double *products;
    double inflation; /* of the variance of a correlation, by heavy tails: c of (3) */
} gsel_linear_moments;

/* Turns each group's centred cross-products [q][p][p] into those products. */
void gsel_linear_lasso_standardise(const gsel_data *data, double *products);

typedef struct gsel_linear_lasso {
    const gsel_data *data;  /* borrowed */
    const double *products; /* borrowed */
    double sharing, inflation;
    gsel_lasso *models; /* [q]: beta is the group's own part, and the gradient is at the whole */
    int *places;        /* [q][p] */
    int response, count;
    gsel_shared_group groups[GSEL_MAX_GROUPS]; /* those in which the response varies */
    gsel_shared shared;
    double *total_gradient; /* [p] */
    bool shares;            /* whether a shared part can ever be cheaper than own parts */

    /* The lasso of the shared parts with the own parts held fixed. Its beta is a copy. */
    gsel_lasso pooled;
    double *pooled_products; /* [p][p], summed over the groups in this set */
    uint64_t pooled_groups;
    double *targets; /* [q + 1][p]: those that the models borrow while other parts are held fixed */
} gsel_linear_lasso;

/* Check the arena before use. */
gsel_linear_lasso gsel_linear_lasso_new(const gsel_data *data, gsel_linear_moments moments,
                                        double sharing, gsel_simd simd, gsel_arena *arena);

/* The slopes are those of the standardised columns. */
void gsel_linear_lasso_fit(gsel_linear_lasso *solver, int response, gsel_tuning tuning,
                           gsel_node_slopes *fit);

#endif
