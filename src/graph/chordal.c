#include "graph/chordal.h"

#include <string.h>

gsel_chordal gsel_chordal_place(int nodes, gsel_layout *layout)
{
    gsel_chordal graph = {.neighbours = gsel_adjacency_place(nodes, layout)};
    graph.component = GSEL_PLACE(layout, int, nodes);
    graph.open = GSEL_PLACE(layout, uint64_t, graph.neighbours.words);
    graph.queue = GSEL_PLACE(layout, int, nodes);
    graph.marks = GSEL_PLACE(layout, int, nodes);
    return graph;
}

void gsel_chordal_clear(gsel_chordal *graph)
{
    gsel_adjacency *neighbours = &graph->neighbours;
    memset(neighbours->sets, 0, neighbours->nodes * neighbours->words * sizeof(uint64_t));
    for (int node = 0; node < neighbours->nodes; node++)
        graph->component[node] = node;
}

static bool is_complete(const gsel_adjacency *neighbours, const int *nodes, int count)
{
    for (int i = 1; i < count; i++)
        for (int j = 0; j < i; j++)
            if (!gsel_adjacency_has(neighbours, nodes[i], nodes[j]))
                return false;
    return true;
}

/* A shortest path from u to v that avoids their shared neighbours closes a cycle with each of them,
 * whose chords must all end there. So only nodes adjacent to all of them need searching. */
static bool separates(gsel_chordal *graph, const int *shared, int count, int u, int v)
{
    const gsel_adjacency *neighbours = &graph->neighbours;
    for (size_t word = 0; word < neighbours->words; word++) {
        uint64_t bits = UINT64_MAX;
        for (int i = 0; i < count; i++)
            bits &= gsel_adjacent(neighbours, shared[i])[word];
        graph->open[word] = bits;
    }
    gsel_adjacency_search(neighbours, u, graph->open, graph->queue);
    return gsel_bitset_has(graph->open, v);
}

static int list_shared(const gsel_adjacency *neighbours, int u, int v, int *shared)
{
    const uint64_t *of_u = gsel_adjacent(neighbours, u), *of_v = gsel_adjacent(neighbours, v);
    int count = 0;
    for (size_t word = 0; word < neighbours->words; word++)
        count = gsel_append_members(of_u[word] & of_v[word], word, shared, count);
    return count;
}

int gsel_chordal_separator(gsel_chordal *graph, int u, int v, int *shared)
{
    if (graph->component[u] != graph->component[v])
        return 0;
    int count = list_shared(&graph->neighbours, u, v, shared);
    if (gsel_adjacency_has(&graph->neighbours, u, v))
        return is_complete(&graph->neighbours, shared, count) ? count : -1;
    return count > 0 && separates(graph, shared, count, u, v) ? count : -1;
}

static void label_component(gsel_chordal *graph, int start, int label)
{
    memset(graph->open, 0xff, graph->neighbours.words * sizeof(uint64_t));
    int count = gsel_adjacency_search(&graph->neighbours, start, graph->open, graph->queue);
    for (int i = 0; i < count; i++)
        graph->component[graph->queue[i]] = label;
}

void gsel_chordal_flip(gsel_chordal *graph, int u, int v)
{
    bool joins = graph->component[u] != graph->component[v];
    bool splits = !joins && list_shared(&graph->neighbours, u, v, graph->queue) == 0;
    if (joins)
        label_component(graph, v, graph->component[u]);
    gsel_adjacency_toggle(&graph->neighbours, u, v);
    gsel_adjacency_toggle(&graph->neighbours, v, u);
    if (splits) {
        label_component(graph, u, u);
        label_component(graph, v, v);
    }
}

/* Maximum cardinality search over one component. `marks` counts a node's visited neighbours, and
 * is -1 once the node itself is visited. */
static void direct_component(gsel_chordal *graph, int start, gsel_adjacency *parents)
{
    int *frontier = graph->queue, *marks = graph->marks, count = 1;
    frontier[0] = start;
    while (count > 0) {
        int best = 0;
        for (int i = 1; i < count; i++)
            if (marks[frontier[i]] > marks[frontier[best]])
                best = i;
        int node = frontier[best];
        frontier[best] = frontier[--count];
        marks[node] = -1;
        const uint64_t *set = gsel_adjacent(&graph->neighbours, node);
        for (int other = -1; (other = gsel_bitset_next(set, parents->words, other + 1)) >= 0;) {
            if (marks[other] < 0)
                gsel_adjacency_toggle(parents, node, other);
            else if (marks[other]++ == 0)
                frontier[count++] = other;
        }
    }
}

void gsel_chordal_direct(gsel_chordal *graph, gsel_adjacency *parents)
{
    memset(parents->sets, 0, parents->nodes * parents->words * sizeof(uint64_t));
    memset(graph->marks, 0, parents->nodes * sizeof(int));
    for (int node = 0; node < parents->nodes; node++)
        if (graph->marks[node] == 0)
            direct_component(graph, node, parents);
}
