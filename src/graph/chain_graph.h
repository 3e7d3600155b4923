/* The two-block chain graphs that are compatible with a profile graph. They differ only in their
 * circles: the vertices with an arrow from the factor. A dotted edge needs a circle at both ends in
 * the undirected reading, and at one end or more in the bi-directed. */
#ifndef GSEL_GRAPH_CHAIN_GRAPH_H
#define GSEL_GRAPH_CHAIN_GRAPH_H

#include "graph/cover.h"
#include "graph/profile.h"

typedef struct gsel_chain_graphs {
    gsel_reading reading;
    gsel_adjacency dotted;
    gsel_cover_search *covers; /* of the dotted edges */
} gsel_chain_graphs;

/* Check the arena before use. */
gsel_chain_graphs gsel_chain_graphs_of(const gsel_graph *graph, gsel_reading reading,
                                       gsel_arena *arena);

/* Whether circles[p] are compatible. If not, `ends` is a dotted edge that lacks a circle. */
bool gsel_chain_graphs_admit(const gsel_chain_graphs *graphs, const uint8_t *circles, int ends[2]);

/* Adds the fewest circles that make circles[p] compatible; see gsel_cover_complete. */
bool gsel_chain_graphs_complete(const gsel_chain_graphs *graphs, uint8_t *circles);

/* NaN if they are too hard to count. */
long double gsel_chain_graphs_count(const gsel_chain_graphs *graphs);

/* Steps to the next compatible graph, starting from all circles; false after the last. */
bool gsel_chain_graphs_next(const gsel_chain_graphs *graphs, uint8_t *circles);

#endif
