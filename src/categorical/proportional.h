/* Iterative proportional fitting of one piece of an undirected graph. It needs no matrix of the
 * parameters, so it suits large cliques, but it is very slow to reach a maximum on the boundary. */
#ifndef GSEL_CATEGORICAL_PROPORTIONAL_H
#define GSEL_CATEGORICAL_PROPORTIONAL_H

#include "categorical/plan.h"

typedef struct gsel_proportional {
    const gsel_piece *piece; /* borrowed */
    gsel_variable_set *cliques;
    int *places;               /* [cells]: in a clique's table */
    double *observed, *ratios; /* by place */
} gsel_proportional;

/* Check the arena before use. */
gsel_proportional gsel_proportional_new(const gsel_pieces *graph, const gsel_piece *piece,
                                        gsel_arena *arena);

/* Fills probabilities[cells] from counts[cells], which sum to `total`. Returns whether it
 * converged. */
bool gsel_proportional_fit(gsel_proportional *self, const double *counts, double total,
                           bool is_rough, double *probabilities);

#endif
