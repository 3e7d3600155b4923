/* The independence statements of a profile graph's Markov properties, one at a time. */
#ifndef GSEL_GRAPH_MARKOV_H
#define GSEL_GRAPH_MARKOV_H

#include "graph/profile.h"

typedef enum gsel_markov_property {
    GSEL_PAIRWISE,
    GSEL_LOCAL,
    GSEL_CONNECTED_SET,
} gsel_markov_property;

/* The parts are mutually independent: given all other vertices in the undirected reading, and
 * marginally in the bi-directed one. */
typedef struct gsel_statement {
    const int *part; /* [p]: from 1 to `parts`, or 0 for the other vertices */
    int parts;
    uint64_t groups; /* where the property states it */
} gsel_statement;

/* Returns false to end the list early. */
typedef bool gsel_statement_visitor(void *context, const gsel_statement *statement);

enum { GSEL_MAX_SET_VERTICES = 64, GSEL_MAX_LISTED = 1 << 30 };

/* Refuses more than GSEL_MAX_LISTED sets of up to `max_size` of the p vertices. */
gsel_status gsel_markov_check_sets(int p, int max_size, gsel_error *err);

/* Visits each statement once. The connected-set property goes through the sets of up to `max_size`
 * vertices, smallest first; they must pass the check above. */
gsel_status gsel_markov_list(const gsel_graph *graph, gsel_markov_property property, int max_size,
                             gsel_statement_visitor *visit, void *context, gsel_error *err);

#endif
