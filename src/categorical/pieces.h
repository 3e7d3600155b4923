/* One group's graph, cut into pieces that can be fitted apart: (5) of docs/maths/categorical.md. */
#ifndef GSEL_CATEGORICAL_PIECES_H
#define GSEL_CATEGORICAL_PIECES_H

#include "categorical/grid.h"
#include "graph/profile.h"

typedef struct gsel_piece {
    /* The variables that no earlier piece has, and those that one has. The latter are all joined.
     */
    gsel_variable_set own, separator;
    bool is_complete;
    gsel_grid grid; /* its own variables change fastest */
    int parameters; /* of its table, not counting the total */
    /* How it is fitted, if it is not complete: by up to so many sweeps of proportional fitting over
     * its cliques, and then by Newton's method if they have not converged. */
    int cliques, sweeps;
    bool takes_newton;
    double seconds; /* about the time of a rough fit to a sparse table */
} gsel_piece;

typedef struct gsel_pieces {
    int p;
    const int *levels; /* borrowed */
    gsel_reading reading;
    gsel_variable_set neighbours[GSEL_MAX_CATEGORICAL_VARIABLES];
    int count;
    gsel_piece pieces[GSEL_MAX_CATEGORICAL_VARIABLES];
    double parameters; /* of the whole model */
} gsel_pieces;

static inline gsel_variable_set gsel_piece_variables(const gsel_piece *piece)
{
    return piece->own | piece->separator;
}

/* Fills only each piece's two sets; gsel_pieces_plan fills the rest. */
void gsel_pieces_find(gsel_pieces *found, const gsel_graph *graph, int group, gsel_reading reading,
                      const int *levels);

/* The variables that paths inside `within` join to `variable`, which is among them. */
gsel_variable_set gsel_pieces_component(const gsel_pieces *graph, gsel_variable_set within,
                                        int variable);

bool gsel_pieces_is_complete(const gsel_pieces *graph, gsel_variable_set variables);

#endif
