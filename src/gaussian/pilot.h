/* A quick guess at each variable's regression on its neighbours, and at the groups that share each
 * weight. It serves only to choose the units. */
#ifndef GSEL_GAUSSIAN_PILOT_H
#define GSEL_GAUSSIAN_PILOT_H

#include "gaussian/products.h"

enum { GSEL_MOST_PILOT_NEIGHBOURS = 64 };

typedef struct gsel_pilot_node {
    int neighbours, sources[GSEL_MOST_PILOT_NEIGHBOURS];
    double *variances; /* [q]: given the neighbours, by each group's own rows if they are enough */
    uint64_t *sharers; /* [neighbours][q]: the groups that have the same weight as this one */
} gsel_pilot_node;

/* Returns [p] nodes. Check the arena before use. */
gsel_pilot_node *gsel_pilot_graph_fit(const gsel_scatter *scatter, gsel_arena *arena);

#endif
