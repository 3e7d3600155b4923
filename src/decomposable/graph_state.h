/* What the moves between graphs share; for *_kernel.c files only. They work on a local copy of the
 * chain's state, so that the compiler can keep it in registers and write a version of each move for
 * sets of one word. */
#ifndef GSEL_DECOMPOSABLE_GRAPH_STATE_H
#define GSEL_DECOMPOSABLE_GRAPH_STATE_H

#include "decomposable/factor_row.h"
#include "decomposable/moves.h"
#include "graph/graph.h"
#include "numeric/vector_rng.h"

#define GSEL_FLATTEN __attribute__((flatten))

_Static_assert(GSEL_MAX_VARIABLES <= 64 * GSEL_MAX_WORDS, "a set of nodes must fit the stack");

typedef struct gsel_graph_state {
    gsel_covariate_chain *chain;
    bool directed;
    gsel_adjacency links; /* parents or neighbours */
    gsel_rng rng;
    vrng lanes;
    gsel_edge_counts counts;
    uint64_t context;
} gsel_graph_state;

GSEL_INLINE gsel_graph_state graph_begin(gsel_covariate_chain *chain, bool directed, size_t words)
{
    gsel_chain_state *state = chain->state;
    vrng lanes = vrng_start(&state->rng);
    gsel_adjacency links = directed ? chain->dag.parents : chain->chordal.neighbours;
    links.words = words;
    return (gsel_graph_state){chain, directed,      links,         state->rng,
                              lanes, state->counts, state->context};
}

GSEL_INLINE void graph_end(const gsel_graph_state *graph)
{
    graph->chain->state->rng = graph->rng;
    graph->chain->state->counts = graph->counts;
}

/* Both halves of the product, so that every bit of the key depends on all of `bits`. */
GSEL_INLINE uint64_t graph_mix(uint64_t key, uint64_t bits)
{
    __uint128_t product = (__uint128_t)(key ^ bits) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* A mask of the lanes whose nodes, from `first` on, are in this word of a set. */
GSEL_INLINE vint graph_lanes_in(uint64_t word, int first)
{
    return vmask_of((unsigned)(word >> (first & 63)));
}

/* Adds the lanes whose bits are set. */
GSEL_INLINE void graph_add_lanes(double *sums, vfloat values, unsigned lanes)
{
    values = vmasked(vmask_of(lanes), values);
#pragma omp simd
    for (int lane = 0; lane < GSEL_LANES; lane++)
        sums[lane] += values[lane];
}

/* The prior odds of an edge that joins, kept where their product with a stored factor is finite.
 * They leave that range if all pairs that vary have edges, and the rest then have factors of 0. */
GSEL_INLINE float graph_lane_odds(const gsel_graph_state *graph)
{
    double odds = gsel_graph_prior_odds(&graph->chain->model->graph_prior, graph->counts, false);
    return (float)GSEL_MIN(GSEL_MAX(odds, 0), 1e17);
}

/* The sums of u's pairs, by their later node. */
GSEL_INLINE double *graph_sums(const gsel_graph_state *graph, int u)
{
    return graph->chain->sums + gsel_pair_index(graph->links.nodes, u, u + 1) - (u + 1);
}

GSEL_INLINE bool graph_has(const gsel_graph_state *graph, int u, int v)
{
    return gsel_adjacency_has(&graph->links, v, u);
}

/* Whether u - v closes a cycle, as the prior counts them. */
GSEL_INLINE bool graph_closes(const gsel_graph_state *graph, int u, int v)
{
    uint64_t shared = 0;
    for (size_t word = 0; !graph->directed && word < graph->links.words; word++)
        shared |= gsel_adjacent(&graph->links, u)[word] & gsel_adjacent(&graph->links, v)[word];
    return shared;
}

/* The Bayes factor of u -> v given v's other parents, or of u - v given their shared neighbours. */
GSEL_INLINE const gsel_cached_edge *graph_edge_factor(const gsel_graph_state *graph, int u, int v)
{
    const uint64_t *of_u = gsel_adjacent(&graph->links, u), *of_v = gsel_adjacent(&graph->links, v);
    uint64_t key = graph_mix(graph->context, (uint64_t)u << 16 | v);
    for (size_t word = 0; word < graph->links.words; word++) {
        uint64_t own = (uint64_t)(word == gsel_word_of(&graph->links, u)) << (u & 63);
        key = graph_mix(key, of_v[word] & (graph->directed ? ~own : of_u[word]));
    }
    gsel_cached_edge *edge = &graph->chain->edge_cache[key >> graph->chain->cache_shift];
    if (__builtin_expect(edge->key != key, 0))
        gsel_cache_edge(graph->chain, u, v, key, edge);
    return edge;
}

/* The Bayes factors of all further parents of v; or for a chordal graph, of its edges to later
 * nodes in other components. Valid until the next call for v. */
GSEL_INLINE const float *graph_factors(const gsel_graph_state *graph, int v)
{
    gsel_covariate_chain *chain = graph->chain;
    uint64_t key = graph->context;
    for (size_t word = 0; graph->directed && word < graph->links.words; word++)
        key = graph_mix(key, gsel_adjacent(&graph->links, v)[word]);
    size_t entry = (size_t)v * chain->ways + (key >> 32 & (chain->ways - 1));
    float *row = chain->factor_rows + entry * graph->links.nodes;
    if (chain->row_keys[entry] != key) {
        int given =
            graph->directed ? gsel_adjacency_list(&graph->links, v, chain->scorer.node_list) : 0;
        GSEL_KERNEL(gsel_factor_row)(chain, given, graph->directed ? 0 : v + 1, v, row);
        chain->row_keys[entry] = key;
    }
    return row;
}

/* Whether the graph stays in its class if it gains this edge. */
GSEL_INLINE bool graph_can_add(const gsel_graph_state *graph, int u, int v)
{
    if (!graph->directed)
        return gsel_chordal_can_add(&graph->links, u, v);
    uint64_t open[GSEL_MAX_WORDS];
    for (size_t word = 0; word < graph->links.words; word++)
        open[word] = UINT64_MAX;
    return !gsel_adjacency_reaches(&graph->links, u, v, open);
}

GSEL_INLINE bool graph_can_remove(const gsel_graph_state *graph, int u, int v)
{
    return graph->directed || gsel_chordal_can_remove(&graph->links, u, v);
}

/* Changes the links alone: not the counts, children or components. */
GSEL_INLINE void graph_toggle(gsel_graph_state *graph, int u, int v)
{
    gsel_adjacency_toggle(&graph->links, v, u);
    if (!graph->directed)
        gsel_adjacency_toggle(&graph->links, u, v);
}

#endif
