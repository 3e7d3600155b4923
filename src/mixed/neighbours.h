/* Each column's likely neighbours, by forward selection on its normal scores, and the scale that
 * they give it. Equation numbers are those of docs/maths/mixed.md. */
#ifndef GSEL_MIXED_NEIGHBOURS_H
#define GSEL_MIXED_NEIGHBOURS_H

#include "mixed/rows.h"
#include "numeric/projection.h"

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

/* Leaves the likely neighbours of one of a node's columns in `held`. */
void gsel_select_forward(gsel_held *held, const gsel_ranked_node *node, int column, double rows);

typedef struct gsel_group_products {
    const gsel_scored_data *scores;
    gsel_simd simd;
    double *cross; /* of all columns, in the group that was added last */
    gsel_held covariates;
} gsel_group_products;

/* Check the arena before use. */
gsel_group_products gsel_group_products_new(const gsel_scored_data *scores, gsel_simd simd,
                                            gsel_arena *arena);

/* Adds a group's cross-products of the variables' columns, given the covariates, to the lower
 * triangle of `sums`. */
void gsel_group_products_add(gsel_group_products *self, int group, double *sums);

#endif
