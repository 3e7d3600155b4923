/* The sums (24) and (25) over the DAGs of a few responses whose residuals never change. They serve
 * to propose whole graphs; see "Whole DAGs" in docs/maths/obfbf.md. */
#ifndef GSEL_DECOMPOSABLE_ORDER_SUMS_H
#define GSEL_DECOMPOSABLE_ORDER_SUMS_H

#include "decomposable/set_scores.h"

enum { GSEL_MOST_SUMMED_NODES = 20 };

/* Its arrays belong to an arena. Sets of nodes are bits. */
typedef struct gsel_order_sums {
    int nodes;
    double log_odds;  /* of an arrow, under the prior that the sums assume */
    double *scores;   /* [sets]: h of (20); minus infinity for a set that no family may be */
    double *families; /* log A, by node and then by set, less that node's bit */
    double *graphs;   /* [sets]: log H */
    double *sinks;    /* [sets]: c */
} gsel_order_sums;

double gsel_order_sums_bytes(int nodes);

/* Check the arena before use. No memory is touched until the sums are filled. */
gsel_order_sums gsel_order_sums_new(int nodes, gsel_arena *arena);

/* Call it once, with scores that have been started. */
void gsel_order_sums_fill(gsel_order_sums *sums, const gsel_set_scores *scores, double log_odds);

/* Whether the sums include this family. */
static inline bool gsel_family_is_summed(const gsel_order_sums *sums, int node, unsigned parents)
{
    return !parents || isfinite(sums->scores[parents | 1u << node] - sums->scores[parents]);
}

/* Where the node's sum over parents in `set` is. The set must lack the node. */
static inline double *gsel_family_sum(const gsel_order_sums *sums, int node, unsigned set)
{
    unsigned below = set & ((1u << node) - 1);
    return sums->families + ((size_t)node << (sums->nodes - 1)) + (below | (set ^ below) >> 1);
}

/* The logarithm of W of (25), for the DAGs on `set` in which this member is a sink. */
static inline double gsel_sink_sum(const gsel_order_sums *sums, int node, unsigned set)
{
    unsigned others = set & ~(1u << node);
    return sums->graphs[others] + *gsel_family_sum(sums, node, others);
}

/* A term this far below a sum, in logarithms, is lost in its rounding. */
static const double GSEL_LOST_LOG = -36;

#endif
