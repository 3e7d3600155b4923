/* The graphs of all groups of a factor, read as one profile graph (Lazzerini 2021, chapters 1, 2).
 * A set of groups is a word with bit x for group x. */
#ifndef GSEL_GRAPH_PROFILE_H
#define GSEL_GRAPH_PROFILE_H

#include "graph/graph.h"

/* Whether an absent edge states a conditional or a marginal independence. */
typedef enum gsel_reading { GSEL_UNDIRECTED, GSEL_BIDIRECTED } gsel_reading;
#define GSEL_READINGS "undirected, bidirected"

/* Absent at no group, at some, or at all. */
typedef enum gsel_edge_class { GSEL_FULL_EDGE, GSEL_DOTTED_EDGE, GSEL_NO_EDGE } gsel_edge_class;

static inline uint64_t gsel_all_groups(int q)
{
    return UINT64_MAX >> (64 - q);
}

/* The groups where the pair's edge is absent. */
uint64_t gsel_profile_label(const gsel_graph *graph, size_t pair);

gsel_edge_class gsel_profile_class(uint64_t label, int q);

/* A vertex's part in the question whether A is independent of B given S. */
typedef enum gsel_role { GSEL_OUTSIDE, GSEL_IN_A, GSEL_IN_B, GSEL_GIVEN } gsel_role;

/* Whether the global Markov property says that it is, in this group. `leaders` is [p] scratch. */
bool gsel_profile_separates(const gsel_graph *graph, int group, gsel_reading reading,
                            const gsel_role *roles, int *leaders);

#endif
