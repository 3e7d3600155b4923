#include "ising/exact_evidence.h"

#include "base/numeric.h"

/* A part is known by a 64-bit hash, and a newer one takes its entry. */
typedef struct gsel_cached_part {
    uint64_t hash;
    double gain;
} cached_part;

enum { MAX_CACHE_BITS = 18 };

void gsel_exact_evidence_init(gsel_exact_evidence *evidence, int p, const gsel_exact_table *tables,
                              gsel_simd simd, gsel_arena *arena)
{
    evidence->p = p;
    evidence->tables = tables;
    evidence->cache_size = (size_t)1 << GSEL_MIN(p + 7, MAX_CACHE_BITS);
    evidence->cache = GSEL_NEW(arena, cached_part, evidence->cache_size);
    evidence->laplace.simd = simd;
    gsel_junction_init(&evidence->laplace.junction, p, arena);
}

/* The vertices of `within` that a path inside it joins to those of `seeds`. */
static uint32_t reach(const gsel_exact_graph *graph, uint32_t seeds, uint32_t within)
{
    uint32_t found = seeds;
    for (uint32_t waiting = seeds; waiting;) {
        uint32_t fresh = graph->neighbours[__builtin_ctz(waiting)] & within & ~found;
        waiting = (waiting & (waiting - 1)) | fresh;
        found |= fresh;
    }
    return found;
}

bool gsel_exact_is_bridge(const gsel_exact_graph *graph, int a, int b)
{
    uint32_t others = ~(1U << a | 1U << b);
    return !(reach(graph, graph->neighbours[a] & others, others) & graph->neighbours[b]);
}

typedef struct query {
    gsel_exact_evidence *evidence;
    const gsel_exact_table *table;
    const gsel_exact_graph *graph;
} query;

static double gain_of(const query *ask, uint32_t vertices);

/* One side of a separator, or 0 if it does not separate. */
static uint32_t side_of(const gsel_exact_graph *graph, uint32_t vertices, uint32_t separator)
{
    uint32_t rest = vertices & ~separator, side = reach(graph, rest & -rest, rest);
    return side == rest ? 0 : side;
}

/* Every vertex here has two neighbours or more. So a graph that one vertex, or none, would split is
 * also split by some edge's ends, and only edges need be tried. */
static double split_or_fit(const query *ask, uint32_t vertices)
{
    for (uint32_t left = vertices; left; left &= left - 1) {
        int a = __builtin_ctz(left);
        for (uint32_t ends = ask->graph->neighbours[a] & left; ends; ends &= ends - 1) {
            int b = __builtin_ctz(ends);
            uint32_t separator = 1U << a | 1U << b, side = side_of(ask->graph, vertices, separator);
            if (side)
                return gain_of(ask, side | separator) + gain_of(ask, vertices & ~side) -
                       ask->table->evidence[a][b];
        }
    }
    gsel_laplace *laplace = &ask->evidence->laplace;
    gsel_laplace_outcome outcome = gsel_laplace_fit(laplace, ask->table, ask->graph, vertices);
    if (outcome == GSEL_LAPLACE_OK)
        return laplace->gain;
    ask->evidence->outcome = outcome;
    return NAN;
}

static uint64_t hash_of(const query *ask, uint32_t vertices)
{
    uint64_t hash = (uint64_t)(ask->table - ask->evidence->tables) << 32 | vertices;
    for (uint32_t left = vertices; left; left &= left - 1) {
        hash *= UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32 ^ (ask->graph->neighbours[__builtin_ctz(left)] & vertices);
    }
    hash *= UINT64_C(0xbf58476d1ce4e5b9);
    return hash ^ hash >> 32;
}

/* Removes leaves and lone vertices until none is left, and returns the gain of their edges. */
static double prune(const query *ask, uint32_t *vertices)
{
    double gain = 0;
    for (uint32_t waiting = *vertices; waiting;) {
        int vertex = __builtin_ctz(waiting);
        uint32_t neighbours = ask->graph->neighbours[vertex] & *vertices;
        waiting &= waiting - 1;
        if (neighbours & (neighbours - 1))
            continue;
        *vertices ^= 1U << vertex;
        waiting |= neighbours;
        if (neighbours)
            gain += ask->table->evidence[vertex][__builtin_ctz(neighbours)];
    }
    return gain;
}

static double gain_of(const query *ask, uint32_t vertices)
{
    double gain = prune(ask, &vertices);
    if (!vertices)
        return gain;
    uint64_t hash = hash_of(ask, vertices);
    cached_part *entry = &ask->evidence->cache[hash & (ask->evidence->cache_size - 1)];
    if (entry->hash != hash)
        *entry = (cached_part){hash, split_or_fit(ask, vertices)};
    return gain + entry->gain;
}

double gsel_exact_gain(gsel_exact_evidence *evidence, int group, const gsel_exact_graph *graph)
{
    return gain_of(&(query){evidence, &evidence->tables[group], graph}, (1U << evidence->p) - 1);
}
