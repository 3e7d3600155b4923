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

/* Works out the components; needed at first, and after the neighbours are changed directly. */
void gsel_chordal_label(gsel_chordal *graph);

/* An edge may go if the neighbours that its ends share are all adjacent. */
static inline bool gsel_chordal_can_remove(const gsel_adjacency *neighbours, int u, int v)
{
    const uint64_t *of_u = gsel_adjacent(neighbours, u), *of_v = gsel_adjacent(neighbours, v);
    uint64_t apart = 0;
    for (size_t word = 0; word < neighbours->words; word++)
        for (uint64_t bits = of_u[word] & of_v[word]; bits & (bits - 1) || (bits && word);) {
            const uint64_t *of_w =
                gsel_adjacent(neighbours, (int)word * 64 + __builtin_ctzll(bits));
            bits &= bits - 1;
            apart |= bits & ~of_w[word];
            for (size_t earlier = 0; earlier < word; earlier++)
                apart |= of_u[earlier] & of_v[earlier] & ~of_w[earlier];
        }
    return !apart;
}

/* An edge may come if those neighbours separate its ends. A shortest path that avoids them closes a
 * cycle with each, whose chords must all end there; so only nodes adjacent to all need searching.
 */
static inline bool gsel_chordal_can_add(const gsel_adjacency *neighbours, int u, int v)
{
    const uint64_t *of_u = gsel_adjacent(neighbours, u), *of_v = gsel_adjacent(neighbours, v);
    uint64_t open[GSEL_MAX_WORDS];
    for (size_t word = 0; word < neighbours->words; word++)
        open[word] = UINT64_MAX;
    for (size_t word = 0; word < neighbours->words; word++)
        for (uint64_t bits = of_u[word] & of_v[word]; bits; bits &= bits - 1) {
            const uint64_t *of_w =
                gsel_adjacent(neighbours, (int)word * 64 + __builtin_ctzll(bits));
            for (size_t other = 0; other < neighbours->words; other++)
                open[other] &= of_w[other];
        }
    return !gsel_adjacency_reaches(neighbours, u, v, open);
}

/* The flip must keep the graph chordal. */
void gsel_chordal_flip(gsel_chordal *graph, int u, int v);

/* Directs the edges, without cycles, so that each node's parents are all adjacent. */
void gsel_chordal_direct(gsel_chordal *graph, gsel_adjacency *parents);

#endif
