/* Binary data as one set of rows per group and variable, where counting is a popcount. */
#ifndef GSEL_LIKELIHOOD_PACKED_H
#define GSEL_LIKELIHOOD_PACKED_H

#include "base/simd.h"
#include "fit/data.h"

/* Group x has [p][words] sets from word `first` on, in every array of `total_words`. */
typedef struct gsel_packed_group {
    size_t rows, words, first;
} gsel_packed_group;

typedef struct gsel_packed {
    int p, q;
    gsel_packed_group groups[GSEL_MAX_GROUPS];
    size_t total_words, missing;
    uint64_t *ones, *observed;
    float *means; /* [q][p], of the observed values; 0 if there are none */
} gsel_packed;

/* Check the arena before use. */
gsel_packed gsel_pack(const gsel_data *data, gsel_arena *arena);

static inline size_t gsel_packed_at(const gsel_packed *columns, int group, int variable)
{
    return columns->groups[group].first + variable * columns->groups[group].words;
}

/* The [pairs] correlations within groups, pooled; a missing value counts as the mean. */
GSEL_DECLARE_KERNEL(void, gsel_packed_correlate, (const gsel_packed *columns, float *correlations));

/* For a node's regression in a group: each column's pivot (see logistic_nodes.h), and its observed
 * ones in the rows where the node is 1. */
GSEL_DECLARE_KERNEL(void, gsel_packed_pivots,
                    (const gsel_packed *columns, int group, int node, float *pivots,
                     int32_t *positive_ones));

#endif
