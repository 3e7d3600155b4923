/* The tables, parameters and cliques of a graph's pieces, and the choice of how to fit each. */
#ifndef GSEL_CATEGORICAL_PLAN_H
#define GSEL_CATEGORICAL_PLAN_H

#include "categorical/pieces.h"

enum { GSEL_ROUGH_SWEEPS = 50 }; /* of proportional fitting, in a rough fit */

/* Refuses a graph that is past the limits. */
gsel_status gsel_pieces_plan(gsel_pieces *graph, gsel_error *err);

/* Fills cells[piece->parameters] with the cells that have a free parameter, by (3) or (4). */
void gsel_pieces_list_parameters(const gsel_pieces *graph, const gsel_piece *piece, int *cells);

/* Fills cliques[piece->cliques] with the complete sets that no other holds. */
void gsel_pieces_list_cliques(const gsel_pieces *graph, const gsel_piece *piece,
                              gsel_variable_set *cliques);

#endif
