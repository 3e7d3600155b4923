#include "graph/chain_graph.h"

#include <math.h>

#include "graph/cover.h"

gsel_chain_graphs gsel_chain_graphs_of(const gsel_graph *graph, gsel_reading reading,
                                       gsel_arena *arena)
{
    size_t words = gsel_bitset_words(graph->p), pair = 0;
    uint64_t *dotted = GSEL_NEW(arena, uint64_t, graph->p * words);
    for (int a = 0; dotted && a < graph->p; a++)
        for (int b = a + 1; b < graph->p; b++)
            if (gsel_profile_class(gsel_profile_label(graph, pair++), graph->q) ==
                GSEL_DOTTED_EDGE) {
                gsel_bitset_add(dotted + a * words, b);
                gsel_bitset_add(dotted + b * words, a);
            }
    return (gsel_chain_graphs){reading, graph->p, words, dotted};
}

/* The far end of a dotted edge that keeps the vertex from being a square, or -1. */
static int obstacle(const gsel_chain_graphs *graphs, const uint8_t *circles, int vertex)
{
    const uint64_t *dotted = graphs->dotted + vertex * graphs->words;
    int other = gsel_bitset_next(dotted, graphs->words, 0);
    while (other >= 0 && graphs->reading == GSEL_BIDIRECTED && circles[other])
        other = gsel_bitset_next(dotted, graphs->words, other + 1);
    return other;
}

bool gsel_chain_graphs_admit(const gsel_chain_graphs *graphs, const uint8_t *circles, int ends[2])
{
    for (ends[0] = 0; ends[0] < graphs->p; ends[0]++)
        if (!circles[ends[0]] && (ends[1] = obstacle(graphs, circles, ends[0])) >= 0)
            return false;
    return true;
}

gsel_status gsel_chain_graphs_complete(const gsel_chain_graphs *graphs, uint8_t *circles,
                                       bool *proven, gsel_error *err)
{
    if (graphs->reading == GSEL_BIDIRECTED)
        return gsel_cover_complete(graphs->dotted, graphs->p, circles, proven, err);
    for (int vertex = 0; vertex < graphs->p; vertex++)
        circles[vertex] |= obstacle(graphs, circles, vertex) >= 0;
    *proven = true;
    return GSEL_OK;
}

gsel_status gsel_chain_graphs_count(const gsel_chain_graphs *graphs, long double *count,
                                    gsel_error *err)
{
    if (graphs->reading == GSEL_BIDIRECTED)
        return gsel_cover_count(graphs->dotted, graphs->p, count, err);
    int free_vertices = 0;
    for (int vertex = 0; vertex < graphs->p; vertex++)
        free_vertices += !gsel_bitset_count(graphs->dotted + vertex * graphs->words, graphs->words);
    *count = ldexpl(1, free_vertices);
    return GSEL_OK;
}

/* Counts down in binary. Extra circles never hurt, so each step lands on a compatible graph. */
bool gsel_chain_graphs_next(const gsel_chain_graphs *graphs, uint8_t *circles)
{
    for (int vertex = graphs->p - 1; vertex >= 0; vertex--) {
        if (circles[vertex] && obstacle(graphs, circles, vertex) < 0) {
            circles[vertex] = 0;
            return true;
        }
        circles[vertex] = 1;
    }
    return false;
}
