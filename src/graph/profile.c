#include "graph/profile.h"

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

/* Whether a path leads from A to B without touching a vertex whose role is `barred`. */
static bool connects(const gsel_graph *graph, int group, const gsel_role *roles, gsel_role barred,
                     bool *seen, int *queue)
{
    int queued = 0;
    for (int vertex = 0; vertex < graph->p; vertex++) {
        seen[vertex] = roles[vertex] == GSEL_IN_A || roles[vertex] == barred;
        if (roles[vertex] == GSEL_IN_A)
            queue[queued++] = vertex;
    }
    for (int next = 0; next < queued; next++)
        for (int vertex = 0; vertex < graph->p; vertex++) {
            if (seen[vertex] || !*gsel_graph_edge(graph, group, queue[next], vertex))
                continue;
            if (roles[vertex] == GSEL_IN_B)
                return true;
            seen[vertex] = true;
            queue[queued++] = vertex;
        }
    return false;
}

gsel_status gsel_profile_separation(const gsel_graph *graph, gsel_reading reading,
                                    const gsel_role *roles, uint64_t *groups, gsel_error *err)
{
    gsel_arena arena = {0};
    bool *seen = GSEL_NEW(&arena, bool, graph->p);
    int *queue = GSEL_NEW(&arena, int, graph->p);
    gsel_status status = gsel_arena_check(&arena, err);
    gsel_role barred = reading == GSEL_UNDIRECTED ? GSEL_GIVEN : GSEL_OUTSIDE;
    *groups = 0;
    for (int group = 0; status == GSEL_OK && group < graph->q; group++)
        *groups |= (uint64_t)!connects(graph, group, roles, barred, seen, queue) << group;
    gsel_arena_free(&arena);
    return status;
}
