/* Each column's likely neighbours, by forward selection on its normal scores, and the scale that
 * they give it. Equation numbers are those of docs/maths/mixed.md. */
#ifndef GSEL_MIXED_NEIGHBOURS_H
#define GSEL_MIXED_NEIGHBOURS_H

#include "mixed/rows.h"

enum { GSEL_MOST_NEIGHBOURS = 8 };

/* Every array is over the variables' columns. */
typedef struct gsel_likely_neighbours {
    int *counts;
    int (*of)[GSEL_MOST_NEIGHBOURS];
    double *spreads;     /* (4) */
    float *correlations; /* [pairs], given the covariates; 0 for a nominal variable's columns */
} gsel_likely_neighbours;

/* Check the arena before use. */
gsel_likely_neighbours gsel_likely_neighbours_find(const gsel_ranked_data *ranked, gsel_simd simd,
                                                   gsel_arena *arena);

/* Fills the lower triangle of the cross-products of a group's columns, all but the ones. */
void gsel_sources_multiply(const gsel_scored_data *scores, const gsel_score_column *sources,
                           int group, gsel_simd simd, double *cross);

#endif
