/* The tables of `graphsel graph`. The graph has names; the caller finishes the table. */
#ifndef GSEL_REPORT_ALGEBRA_H
#define GSEL_REPORT_ALGEBRA_H

#include "graph/chain_graph.h"
#include "graph/markov.h"
#include "report/table.h"

/* In the order of gsel_algebra_table. */
#define GSEL_ALGEBRA_TABLES                                                                        \
    "pairwise, local, connected, summary, labels, induced, edges, vertices, chains"

typedef enum gsel_algebra_table {
    GSEL_ALGEBRA_PAIRWISE = GSEL_PAIRWISE,
    GSEL_ALGEBRA_LOCAL = GSEL_LOCAL,
    GSEL_ALGEBRA_CONNECTED = GSEL_CONNECTED_SET,
    GSEL_ALGEBRA_SUMMARY,
    GSEL_ALGEBRA_LABELS,
    GSEL_ALGEBRA_INDUCED,
    GSEL_ALGEBRA_EDGES,
    GSEL_ALGEBRA_VERTICES,
    GSEL_ALGEBRA_CHAINS,
} gsel_algebra_table;

typedef struct gsel_algebra {
    gsel_graph graph;
    const double *weights; /* [q][pairs], or NULL */
    gsel_reading reading;
    int max_size; /* of a connected set */
    gsel_table table;

    char *line; /* a cell under construction */
    size_t line_length;
    gsel_chain_graphs chains;
    uint8_t *circles; /* [p]; none at first */
    int *leaders;     /* [p] scratch */
} gsel_algebra;

/* Prepares the fields after `table`, for one of the calls below. */
gsel_status gsel_algebra_start(gsel_algebra *algebra, gsel_arena *arena, gsel_error *err);

gsel_status gsel_algebra_write(gsel_algebra *algebra, gsel_algebra_table which, gsel_error *err);

/* For each group, whether the graph separates A from B. */
void gsel_algebra_write_separation(gsel_algebra *algebra, const gsel_role *roles);

/* Whether arrows to the vertices in A make a compatible chain graph. */
void gsel_algebra_write_compatibility(gsel_algebra *algebra, const gsel_role *roles);

#endif
