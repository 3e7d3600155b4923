/* Binary data as one set of rows per group and variable, where counting is a popcount. */
#ifndef GSEL_ISING_COLUMNS_H
#define GSEL_ISING_COLUMNS_H

#include "base/simd.h"
#include "fit/data.h"

/* Group x has [p][words] sets from word `first` on, in every array of `total_words`. */
typedef struct gsel_column_group {
    size_t rows, words, first;
} gsel_column_group;

typedef struct gsel_columns {
    int p, q;
    gsel_column_group groups[GSEL_MAX_GROUPS];
    size_t total_words, missing;
    uint64_t *ones, *observed;
    float *means; /* [q][p], of the observed values; 0 if there are none */
} gsel_columns;

/* Check the arena before use. */
gsel_columns gsel_columns_pack(const gsel_data *data, gsel_arena *arena);

static inline size_t gsel_column_at(const gsel_columns *columns, int group, int variable)
{
    return columns->groups[group].first + variable * columns->groups[group].words;
}

/* The [pairs] correlations within groups, pooled; a missing value counts as the mean. */
GSEL_DECLARE_KERNEL(void, gsel_columns_correlate,
                    (const gsel_columns *columns, float *correlations));

/* For a node's regression in a group: each column's pivot (see conditional.h), and its observed
 * ones in the rows where the node is 1. */
GSEL_DECLARE_KERNEL(void, gsel_columns_pivots,
                    (const gsel_columns *columns, int group, int node, float *pivots,
                     int32_t *positive_ones));

#endif
