/* A chordal (decomposable) graph, changed one edge at a time. */
#ifndef GSEL_GRAPH_CHORDAL_H
#define GSEL_GRAPH_CHORDAL_H

#include "graph/adjacency.h"

typedef struct gsel_chordal {
    gsel_adjacency neighbours;
    int *component; /* [nodes]: some member of the node's component, the same for all of them */
    uint64_t *open; /* this and the rest are scratch */
    int *queue, *marks;
} gsel_chordal;

gsel_chordal gsel_chordal_place(int nodes, gsel_layout *layout);

/* Makes the graph empty; needed before any other use. */
void gsel_chordal_clear(gsel_chordal *graph);

/* If adding or removing u-v keeps the graph chordal, lists the neighbours that u and v share and
 * returns their number. Otherwise returns -1. */
int gsel_chordal_separator(gsel_chordal *graph, int u, int v, int *shared);

/* The flip must be one that gsel_chordal_separator allows. */
void gsel_chordal_flip(gsel_chordal *graph, int u, int v);

/* Directs the edges, without cycles, so that each node's parents are all adjacent. */
void gsel_chordal_direct(gsel_chordal *graph, gsel_adjacency *parents);

#endif
