/* The ridge regression of some targets on a changing set of predictors, kept by the sweep operator.
 * Only the rows of the targets and of the members are stored.
 *
 * A row has an entry per predictor, then one per target. A target's row holds its residual products
 * with the other targets and with predictors outside the set, and its coefficients on the members.
 * Flipping predictor j turns the targets' block R into R - w w' / pivots[j], where w is their
 * entries for j; the pivot is negative for a member. */
#ifndef GSEL_DECOMPOSABLE_REGRESSION_H
#define GSEL_DECOMPOSABLE_REGRESSION_H

#include "base/layout.h"
#include "decomposable/reduced_data.h"

typedef struct gsel_regression_state {
    int size, flips; /* members; flips since the start */
    double ridge;
    double log_det; /* of the members' products plus the ridge */
} gsel_regression_state;

typedef struct gsel_regression {
    const gsel_reduced_data *columns; /* borrowed */
    int targets, width;
    gsel_regression_state *state;
    double *rows;     /* the targets', the members', and one for scratch */
    double *pivots;   /* [predictors] */
    int *members;     /* in the order of their rows */
    bool *is_member;  /* [predictors] */
    double *products; /* scratch */
} gsel_regression;

gsel_regression gsel_regression_place(const gsel_reduced_data *columns, int targets, int capacity,
                                      gsel_layout *layout);

static inline double *gsel_regression_row(const gsel_regression *regression, int row)
{
    return regression->rows + (size_t)row * regression->width;
}

/* Starts afresh with the first `size` entries of `members`. The caller has filled the targets' rows
 * with their plain products. */
void gsel_regression_start(gsel_regression *regression, int size, double ridge);

/* False for a constant predictor and for one that the members determine. */
static inline bool gsel_regression_can_add(const gsel_regression *regression, int predictor)
{
    const gsel_reduced_data *columns = regression->columns;
    return !regression->is_member[predictor] && !columns->constant[predictor] &&
           regression->pivots[predictor] > 1000 * columns->negligible;
}

void gsel_regression_flip(gsel_regression *regression, int predictor);

#endif
