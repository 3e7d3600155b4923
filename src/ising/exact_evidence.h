/* The evidence of a graph from those of its parts, which are remembered.
 *
 * Where a vertex, or the two ends of an edge, separate a graph, the model is saturated on the
 * separator. Both the peak and the determinant of Laplace's approximation then factorise exactly,
 * so only parts that cannot be split need a fit. */
#ifndef GSEL_ISING_EXACT_EVIDENCE_H
#define GSEL_ISING_EXACT_EVIDENCE_H

#include "ising/exact_laplace.h"

/* One thread's. What it remembers saves time and never changes a result. */
typedef struct gsel_exact_evidence {
    int p;
    const gsel_exact_table *tables; /* borrowed, one for each group */
    gsel_laplace laplace;
    gsel_laplace_outcome outcome; /* the last failure, if any */
    struct gsel_cached_part *cache;
    size_t cache_size;
} gsel_exact_evidence;

/* Check the arena before use. */
void gsel_exact_evidence_init(gsel_exact_evidence *evidence, int p, const gsel_exact_table *tables,
                              gsel_simd simd, gsel_arena *arena);

/* The log evidence less that of the empty graph, or NaN on failure. */
double gsel_exact_gain(gsel_exact_evidence *evidence, int group, const gsel_exact_graph *graph);

static inline bool gsel_exact_has(const gsel_exact_graph *graph, int a, int b)
{
    return graph->neighbours[a] >> b & 1;
}

static inline void gsel_exact_toggle(gsel_exact_graph *graph, int a, int b)
{
    graph->neighbours[a] ^= 1U << b;
    graph->neighbours[b] ^= 1U << a;
}

/* Whether no other path joins a and b. If so, their edge adds table->evidence[a][b]. */
bool gsel_exact_is_bridge(const gsel_exact_graph *graph, int a, int b);

#endif
