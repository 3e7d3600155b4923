#include "graph/profile.h"

#include "graph/components.h"

uint64_t gsel_profile_label(const gsel_graph *graph, size_t pair)
{
    uint64_t label = 0;
    for (int group = 0; group < graph->q; group++)
        label |= (uint64_t)!graph->edges[group * gsel_pairs(graph->p) + pair] << group;
    return label;
}

gsel_edge_class gsel_profile_class(uint64_t label, int q)
{
    if (label == 0)
        return GSEL_FULL_EDGE;
    return label == gsel_all_groups(q) ? GSEL_NO_EDGE : GSEL_DOTTED_EDGE;
}

bool gsel_profile_separates(const gsel_graph *graph, int group, gsel_reading reading,
                            const gsel_role *roles, int *leaders)
{
    /* No path from A to B may be left once these vertices are taken out. */
    gsel_role barred = reading == GSEL_UNDIRECTED ? GSEL_GIVEN : GSEL_OUTSIDE;
    gsel_components_reset(leaders, graph->p);
    for (int a = 0; a < graph->p; a++)
        for (int b = a + 1; b < graph->p && roles[a] != barred; b++)
            if (roles[b] != barred && *gsel_graph_edge(graph, group, a, b))
                gsel_components_join(leaders, a, b);
    for (int a = 0; a < graph->p; a++)
        for (int b = 0; b < graph->p && roles[a] == GSEL_IN_A; b++)
            if (roles[b] == GSEL_IN_B &&
                gsel_components_find(leaders, a) == gsel_components_find(leaders, b))
                return false;
    return true;
}
