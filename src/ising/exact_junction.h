/* Exact sums over the cells of an Ising model, by variable elimination.
 *
 * The model's features are z_a for each vertex and z_a z_b for each edge. They are numbered so that
 * those of a bucket and of all buckets below it are consecutive. */
#ifndef GSEL_ISING_EXACT_JUNCTION_H
#define GSEL_ISING_EXACT_JUNCTION_H

#include "base/arena.h"
#include "base/simd.h"
#include "graph/elimination.h"

enum {
    GSEL_EXACT_MAX_P = 25,
    GSEL_EXACT_MAX_WIDTH = 10,
    GSEL_EXACT_MAX_FEATURES = GSEL_EXACT_MAX_P * (GSEL_EXACT_MAX_WIDTH + 1),
    GSEL_EXACT_PADDING = GSEL_MAX_LANES / 2, /* doubles in the widest vector */
};

typedef struct gsel_exact_graph {
    uint32_t neighbours[GSEL_EXACT_MAX_P];
} gsel_exact_graph;

typedef struct gsel_feature {
    int a, b; /* equal for a vertex */
} gsel_feature;

typedef struct gsel_junction_node {
    int first_feature, own_feature, end_feature; /* its own are the vertex, then its edges */
    uint32_t adjacent;                           /* bit i: an edge joins it to parents[i] */
    int first_child, next_sibling;               /* in the order of their features; -1 ends */
    uint16_t *pattern_at; /* its parents' pattern in each cell of its target */
    double *cells;        /* the chance of its variable's value, given its parents' */
    double *patterns;     /* scratch, one for each pattern of its parents */
    double *means;        /* [patterns][stride]: of its features, given the pattern */
    size_t stride;
} gsel_junction_node;

typedef struct gsel_junction {
    int count, feature_count;
    gsel_feature features[GSEL_EXACT_MAX_FEATURES];
    gsel_bucket buckets[GSEL_EXACT_MAX_P];
    gsel_junction_node nodes[GSEL_EXACT_MAX_P];

    /* The features' moments. The covariance is a lower triangle. */
    double mean[GSEL_EXACT_MAX_FEATURES], *covariance;
    int stride;

    uint16_t *index_pool;
    double *pool, *contrasts;
} gsel_junction;

/* Room for any graph on p variables; check the arena before use. */
void gsel_junction_init(gsel_junction *junction, int p, gsel_arena *arena);

/* Prepares for the subgraph on `vertices`. False if it is wider than GSEL_EXACT_MAX_WIDTH. */
bool gsel_junction_plan(gsel_junction *junction, const gsel_exact_graph *graph, uint32_t vertices);

/* The log of the normalising constant at these parameters, one for each feature. */
GSEL_DECLARE_KERNEL(double, gsel_junction_sum,
                    (gsel_junction * junction, const double *parameters));

/* At the parameters last summed. Call each at most once, and in this order. */
GSEL_DECLARE_KERNEL(void, gsel_junction_mean, (gsel_junction * junction));
GSEL_DECLARE_KERNEL(void, gsel_junction_covariance, (gsel_junction * junction));

#endif
