#include "graph/chain_graph.h"

#include <math.h>

gsel_chain_graphs gsel_chain_graphs_of(const gsel_graph *graph, gsel_reading reading,
                                       gsel_arena *arena)
{
    size_t words = gsel_bitset_words(graph->p), pair = 0;
    gsel_adjacency dotted = {graph->p, words, GSEL_NEW(arena, uint64_t, graph->p * words)};
    for (int a = 0; dotted.sets && a < graph->p; a++)
        for (int b = a + 1; b < graph->p; b++)
            if (gsel_profile_class(gsel_profile_label(graph, pair++), graph->q) ==
                GSEL_DOTTED_EDGE) {
                gsel_adjacency_toggle(&dotted, a, b);
                gsel_adjacency_toggle(&dotted, b, a);
            }
    return (gsel_chain_graphs){reading, dotted, gsel_cover_search_new(dotted, arena)};
}

/* The far end of a dotted edge that keeps the vertex from being a square, or -1. */
static int obstacle(const gsel_chain_graphs *graphs, const uint8_t *circles, int vertex)
{
    GSEL_FOR_MEMBERS (other, gsel_adjacent(&graphs->dotted, vertex), graphs->dotted.words)
        if (graphs->reading == GSEL_UNDIRECTED || !circles[other])
            return other;
    return -1;
}

bool gsel_chain_graphs_admit(const gsel_chain_graphs *graphs, const uint8_t *circles, int ends[2])
{
    for (ends[0] = 0; ends[0] < graphs->dotted.nodes; ends[0]++)
        if (!circles[ends[0]] && (ends[1] = obstacle(graphs, circles, ends[0])) >= 0)
            return false;
    return true;
}

bool gsel_chain_graphs_complete(const gsel_chain_graphs *graphs, uint8_t *circles)
{
    if (graphs->reading == GSEL_BIDIRECTED)
        return gsel_cover_complete(graphs->covers, circles);
    for (int vertex = 0; vertex < graphs->dotted.nodes; vertex++)
        circles[vertex] |= obstacle(graphs, circles, vertex) >= 0;
    return true;
}

long double gsel_chain_graphs_count(const gsel_chain_graphs *graphs)
{
    if (graphs->reading == GSEL_BIDIRECTED)
        return gsel_cover_count(graphs->covers);
    int free_vertices = 0;
    for (int vertex = 0; vertex < graphs->dotted.nodes; vertex++)
        free_vertices +=
            !gsel_bitset_count(gsel_adjacent(&graphs->dotted, vertex), graphs->dotted.words);
    return ldexpl(1, free_vertices);
}

/* Counts down in binary. Extra circles never hurt, so each step lands on a compatible graph. */
bool gsel_chain_graphs_next(const gsel_chain_graphs *graphs, uint8_t *circles)
{
    for (int vertex = graphs->dotted.nodes - 1; vertex >= 0; vertex--) {
        if (circles[vertex] && obstacle(graphs, circles, vertex) < 0) {
            circles[vertex] = 0;
            return true;
        }
        circles[vertex] = 1;
    }
    return false;
}
