/* What a fit's file keeps of its data, so that data like them can be drawn: each column's
 * distribution in each group, and the correlations of the covariates that act. It holds no row. */
#ifndef GSEL_SIMULATE_MARGINS_H
#define GSEL_SIMULATE_MARGINS_H

#include "fit/estimate.h"

enum { GSEL_MOST_BINS = 32, GSEL_MOST_ACTING = 200 };

/* The columns are the variables and then the covariates. A column of few values has a bin for each
 * value. Any other has bins of equal size, each represented by its mean. */
typedef struct gsel_margins {
    int columns, bins; /* the most bins that any column has */
    int32_t *levels;   /* [columns]: how many values it has if they are few, and otherwise 0 */
    int32_t *covariate_sets; /* as in gsel_data */
    double *means, *sds;     /* [q][columns] */
    double *values, *shares; /* [q][columns][bins], rising; a bin that is not used has share 0 */

    int acting_count;
    int32_t *acting; /* [acting_count]: the covariates that the fit adjusted for */
    /* [acting_count][p + acting_count], within groups: with each variable, then with each other. */
    double *correlations;

    /* Only for a method that takes every type of variable; otherwise `types` is NULL. */
    int32_t *types; /* [p], each a gsel_variable_type */
    /* The weight of a nominal variable's edge does not say which levels go with what. So each such
     * edge has standardised scores for the levels at its nominal ends. */
    int scored_count;
    int32_t *scored_pairs; /* [scored_count], rising */
    double *level_scores;  /* [scored_count][2][bins] */
} gsel_margins;

/* In the arena's memory; check the arena before use. */
gsel_margins gsel_margins_of(const gsel_data *data, const gsel_estimate *estimate, bool keeps_types,
                             gsel_arena *arena);

static inline size_t gsel_margin_at(const gsel_margins *margins, int group, int column)
{
    return (size_t)group * margins->columns + column;
}

#endif
