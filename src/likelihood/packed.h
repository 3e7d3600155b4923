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

/* Exchanges 0 and 1 where need be, so that 1 is every variable's rarer value over all groups, or if
 * they are equally common, its first. Sets the [p] signs to -1 for those recoded, and 1 otherwise.
 */
void gsel_packed_orient(gsel_packed *columns, float *signs);

static inline size_t gsel_packed_at(const gsel_packed *columns, int group, int variable)
{
    return columns->groups[group].first + variable * columns->groups[group].words;
}

/* The [pairs] correlations within groups, pooled; a missing value counts as the mean. */
GSEL_DECLARE_KERNEL(void, gsel_packed_correlate, (const gsel_packed *columns, float *correlations));

/* What a node's regression in one group knows of another column in advance. */
typedef struct gsel_source_summary {
    float pivot; /* about which a change of weight turns, so that the intercept need not follow */
    int32_t positive_ones; /* its observed ones in the rows where the node is 1 */
} gsel_source_summary;

/* Fills one group's part of a node's [p][q] sources. */
GSEL_DECLARE_KERNEL(void, gsel_packed_sources,
                    (const gsel_packed *columns, int group, int node,
                     gsel_source_summary *sources));

#endif
