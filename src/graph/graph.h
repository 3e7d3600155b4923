/* One undirected graph per group, on shared vertices. */
#ifndef GSEL_GRAPH_GRAPH_H
#define GSEL_GRAPH_GRAPH_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

static inline size_t gsel_pairs(int count)
{
    return (size_t)count * (size_t)(count - 1) / 2;
}

/* Pairs of variables, and of groups, run (0,1), (0,2), .., (1,2), ..; a and b differ. */
static inline size_t gsel_pair_index(int count, int a, int b)
{
    size_t low = (size_t)(a < b ? a : b), high = (size_t)(a < b ? b : a);
    return low * (2 * (size_t)count - low - 3) / 2 + high - 1;
}

/* The inverse of gsel_pair_index. */
static inline void gsel_pair_ends(int count, size_t pair, int ends[2])
{
    size_t from_last = gsel_pairs(count) - 1 - pair;
    ends[0] = count - 2 - (int)((sqrt(8.0 * (double)from_last + 1) - 1) / 2);
    ends[1] = ends[0] + 1 + (int)(pair - gsel_pair_index(count, ends[0], ends[0] + 1));
}

typedef struct gsel_graph {
    int p, q;
    uint8_t *edges;                    /* [q][pairs], 0 or 1 */
    const char **names, **group_names; /* NULL unless read from a file */
} gsel_graph;

/* A graph file as a study keeps it. */
typedef struct gsel_named_graph {
    const char *name; /* made from the contents; the resolved study uses it for the path */
    gsel_graph graph;
    const double *weights; /* [q][pairs], 0 where there is no edge; NULL if the file has none */
    /* If the file is a fit's. The model is NULL in a study that was read back. */
    const char **covariate_names;
    int covariates;
    const struct gsel_fitted_model *fitted;
} gsel_named_graph;

/* Empty graphs, in the arena's memory; check the arena before use. */
static inline gsel_graph gsel_graph_new(int p, int q, gsel_arena *arena)
{
    return (gsel_graph){.p = p, .q = q, .edges = GSEL_NEW(arena, uint8_t, q * gsel_pairs(p))};
}

static inline uint8_t *gsel_graph_edge(const gsel_graph *graph, int group, int a, int b)
{
    return &graph->edges[group * gsel_pairs(graph->p) + gsel_pair_index(graph->p, a, b)];
}

#endif
