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

static void label_component(gsel_chordal *graph, int start, int label)
{
    int count = gsel_adjacency_search(&graph->neighbours, start, graph->open, graph->queue);
    for (int i = 0; i < count; i++)
        graph->component[graph->queue[i]] = label;
}

void gsel_chordal_label(gsel_chordal *graph)
{
    memset(graph->open, 0xff, graph->neighbours.words * sizeof(uint64_t));
    for (int node = 0; node < graph->neighbours.nodes; node++)
        if (gsel_bitset_has(graph->open, node))
            label_component(graph, node, node);
}

void gsel_chordal_flip(gsel_chordal *graph, int u, int v)
{
    const gsel_adjacency *sets = &graph->neighbours;
    bool joins = graph->component[u] != graph->component[v], splits = !joins;
    for (size_t word = 0; word < sets->words; word++) {
        splits &= !(gsel_adjacent(sets, u)[word] & gsel_adjacent(sets, v)[word]);
        graph->open[word] = UINT64_MAX;
    }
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
        GSEL_FOR_MEMBERS (other, gsel_adjacent(&graph->neighbours, node), parents->words) {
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
