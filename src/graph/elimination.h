/* The plan for summing binary variables out of a graphical model, one at a time.
 *
 * Summing out a variable leaves a table over its remaining neighbours, its `parents`, and joins
 * them to each other. Read backwards, the plan draws each variable given its parents. A bucket's
 * cells are numbered with its own variable in bit 0 and parents[i] in bit i + 1. */
#ifndef GSEL_GRAPH_ELIMINATION_H
#define GSEL_GRAPH_ELIMINATION_H

#include <stdint.h>

enum { GSEL_MAX_WIDTH = 14 };

typedef struct gsel_bucket {
    int vertex, width;
    int parents[GSEL_MAX_WIDTH]; /* in the order of their bits in the target */
    int target;                  /* the bucket that receives this one's table, or -1 */
    uint32_t within;             /* the parents' bits in the target's cells */
} gsel_bucket;

/* Takes vertices of least degree first, until all are gone or each has more than GSEL_MAX_WIDTH
 * neighbours; returns how many it took. `neighbours` holds one bit set per vertex, and is used up.
 * Unless NULL, `wanted` is the set to take, which has no edges out of it. `scratch` holds `count`
 * ints. */
int gsel_eliminate(uint64_t *neighbours, int count, const uint64_t *wanted, gsel_bucket *buckets,
                   int *scratch);

/* The subsets of a mask in increasing order, from 0 and back to 0. */
static inline uint32_t gsel_next_subset(uint32_t subset, uint32_t mask)
{
    return (subset - mask) & mask;
}

#endif
