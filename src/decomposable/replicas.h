/* Parallel tempering of the graph: see "Tempering" in docs/maths/obfbf.md.
 *
 * A chain keeps a ladder of replicas, which are further graphs under ever flatter versions of the
 * posterior. The flattest crosses freely between rival graphs, and swaps hand what it finds down
 * to the chain. Replicas have no predictors: they all see the residuals that the chain had when
 * they started, so that their scores can be kept. */
#ifndef GSEL_DECOMPOSABLE_REPLICAS_H
#define GSEL_DECOMPOSABLE_REPLICAS_H

#include "decomposable/prior.h"
#include "decomposable/set_scores.h"

/* The rounds of a cycle differ in which pairs they visit. */
enum { GSEL_REPLICAS = 8, GSEL_ROUNDS_PER_CYCLE = 32 };

typedef struct gsel_replica {
    uint64_t links[GSEL_MOST_SET_NODES]; /* parents or neighbours */
    gsel_edge_counts counts;
    double log_weight; /* U of (21): the part of the log posterior that is tempered */
} gsel_replica;

/* What the replicas have done with one arrow, or with one edge under its later node. */
typedef struct gsel_pair_activity {
    uint32_t visits_per_cycle;
    uint64_t flips; /* since the last review */
} gsel_pair_activity;

typedef struct gsel_ladder {
    bool started;
    int64_t rounds, reviewed; /* so far, and at the last review */
    gsel_replica replicas[GSEL_REPLICAS];
    int replica_at[GSEL_REPLICAS]; /* by level */
    double powers[GSEL_REPLICAS];  /* by level, falling from 1 */
    int64_t swaps[GSEL_REPLICAS];  /* with the next level, since the last review */
    uint64_t due[GSEL_ROUNDS_PER_CYCLE][GSEL_MOST_SET_NODES]; /* each node's pairs to visit */
} gsel_ladder;

typedef struct gsel_replicas {
    gsel_ladder *ladder;
    gsel_set_scores scores;
    gsel_pair_activity *activity; /* [to][from] */
    double *log_odds;             /* the prior's for an edge that closes, by the number of others */
} gsel_replicas;

#endif
