/* Connected components as edges are added: a union-find forest in an array with one int a vertex.
 */
#ifndef GSEL_GRAPH_COMPONENTS_H
#define GSEL_GRAPH_COMPONENTS_H

#include <stdbool.h>

static inline void gsel_components_reset(int *leaders, int count)
{
    for (int vertex = 0; vertex < count; vertex++)
        leaders[vertex] = vertex;
}

/* The vertex that stands for this one's component. */
static inline int gsel_components_find(int *leaders, int vertex)
{
    while (leaders[vertex] != vertex)
        vertex = leaders[vertex] = leaders[leaders[vertex]];
    return vertex;
}

/* False if the two were connected already, so that the edge closes a cycle. */
static inline bool gsel_components_join(int *leaders, int a, int b)
{
    a = gsel_components_find(leaders, a);
    b = gsel_components_find(leaders, b);
    leaders[a] = b;
    return a != b;
}

#endif
