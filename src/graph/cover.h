/* Vertex covers: sets that hold an end of every edge. Both problems here are hard in general, so
 * each stops at a fixed amount of work, about a second's. */
#ifndef GSEL_GRAPH_COVER_H
#define GSEL_GRAPH_COVER_H

#include "base/arena.h"
#include "graph/adjacency.h"

/* Borrows the graph's sets, which are symmetric. Check the arena before use. */
typedef struct gsel_cover_search gsel_cover_search;
gsel_cover_search *gsel_cover_search_new(gsel_adjacency graph, gsel_arena *arena);

/* Adds to cover[p] the fewest vertices that complete it, and of equal choices the first in vertex
 * order. If work runs out it is still a cover. Returns whether it is proven to be a least one. */
bool gsel_cover_complete(gsel_cover_search *search, uint8_t *cover);

/* The number of covers, or NaN if work runs out. */
long double gsel_cover_count(gsel_cover_search *search);

#endif
