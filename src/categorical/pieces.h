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

/* Refuses a graph whose tables are past the limits. */
gsel_status gsel_pieces_find(gsel_pieces *found, const gsel_graph *graph, int group,
                             gsel_reading reading, const int *levels, gsel_error *err);

/* The variables that paths inside `within` join to `variable`, which is among them. */
gsel_variable_set gsel_pieces_component(const gsel_pieces *graph, gsel_variable_set within,
                                        int variable);

/* Fills cells[piece->parameters] with the cells that have a free parameter, by (3) or (4). */
void gsel_pieces_list_parameters(const gsel_pieces *graph, const gsel_piece *piece, int *cells);

#endif
