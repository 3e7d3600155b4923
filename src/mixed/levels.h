/* The data's variables and covariates as ranks, which is all that their scores depend on. */
#ifndef GSEL_MIXED_LEVELS_H
#define GSEL_MIXED_LEVELS_H

#include "fit/data.h"

enum { GSEL_MOST_LEVELS = 100 }; /* of a variable or a covariate */

enum { GSEL_MOST_CURVES = 3 }; /* of a covariate */

/* A variable, or a covariate; the indicators of a nominal covariate are one node. */
typedef struct gsel_ranked_node {
    int first_column, columns;
    bool discrete, nominal;
    bool has_steps; /* whether `values` may serve as scores */
    int distinct;
    double *values; /* [distinct], rising */
    int32_t *ranks; /* [n]: places among those, or -1 in a gap */
} gsel_ranked_node;

/* The p variables come first, and their columns too. Covariate j is then column `responses` + j,
 * and any curves come last. */
typedef struct gsel_ranked_data {
    const gsel_data *data; /* borrowed */
    int count, responses, columns;
    gsel_ranked_node *nodes;
} gsel_ranked_data;

/* Check the arena before use. */
gsel_ranked_data gsel_rank_data(const gsel_data *data, gsel_arena *arena);

/* Adds a curve: column[n], which is NaN in a gap. `scratch` has room for n. */
void gsel_ranked_append(gsel_ranked_data *ranked, const double *column, double *scratch,
                        gsel_arena *arena);

/* Fills counts[distinct] from the rows from `first` to `end`, and returns their total. */
size_t gsel_count_ranks(const gsel_ranked_node *node, size_t first, size_t end, double *counts);

/* (3) of docs/maths/mixed.md: the normal score of each of `distinct` values that has a count. */
void gsel_scores_of_counts(const double *counts, int distinct, double *scores);

#endif
