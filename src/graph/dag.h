/* A directed acyclic graph. Zeroed memory is the empty graph. */
#ifndef GSEL_GRAPH_DAG_H
#define GSEL_GRAPH_DAG_H

#include "graph/adjacency.h"

typedef struct gsel_dag {
    gsel_adjacency parents, children;
    int *queue, *waiting; /* scratch */
} gsel_dag;

gsel_dag gsel_dag_place(int nodes, gsel_layout *layout);

/* Brings the children into line with the parents. */
void gsel_dag_find_children(gsel_dag *dag);

/* For each node, the parents that it has in every Markov equivalent graph. */
void gsel_dag_compelled(gsel_dag *dag, gsel_adjacency *compelled);

#endif
