/* A directed acyclic graph, changed one arrow at a time. Zeroed memory is the empty graph. */
#ifndef GSEL_GRAPH_DAG_H
#define GSEL_GRAPH_DAG_H

#include "graph/adjacency.h"

typedef struct gsel_dag {
    gsel_adjacency parents, children;
    int *queue, *waiting; /* scratch */
} gsel_dag;

gsel_dag gsel_dag_place(int nodes, gsel_layout *layout);

/* Adds or removes from -> to. The caller keeps the graph acyclic. */
void gsel_dag_flip(gsel_dag *dag, int from, int to);

/* Fills `set` with the node and its ancestors, or its descendants: `links` is the graph's parents
 * or its children. */
void gsel_dag_lineage(gsel_dag *dag, const gsel_adjacency *links, int node, uint64_t *set);

/* For each node, the parents that it has in every Markov equivalent graph. */
void gsel_dag_compelled(gsel_dag *dag, gsel_adjacency *compelled);

#endif
