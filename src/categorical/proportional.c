#include "categorical/proportional.h"

#include <string.h>

/* Of the log likelihood that one sweep gains, which is only a share of what is left to gain. */
static const double TOLERANCE = 1e-12, ROUGH_TOLERANCE = 1e-8;

/* A gain that falls no faster than this, from one look to the next, is left to Newton's method. */
static const double SLOW_FALL = 0.1;

gsel_proportional gsel_proportional_new(const gsel_pieces *graph, const gsel_piece *piece,
                                        gsel_arena *arena)
{
    int cells = piece->grid.cells;
    gsel_proportional self = {piece, GSEL_NEW(arena, gsel_variable_set, piece->cliques),
                              GSEL_NEW(arena, int, cells), GSEL_NEW(arena, double, cells),
                              GSEL_NEW(arena, double, cells)};
    if (self.cliques)
        gsel_pieces_list_cliques(graph, piece, self.cliques);
    return self;
}

/* Returns the size of the clique's table. */
static int find_places(const gsel_grid *grid, gsel_variable_set clique, int *places)
{
    int size = 1;
    places[0] = 0;
    for (int axis = 0; axis < grid->axes; axis++) {
        bool is_member = clique & gsel_set_of(grid->variables[axis]);
        for (int level = 1, run = grid->strides[axis]; level < grid->levels[axis]; level++) {
            int *next = places + (size_t)level * run, shift = is_member ? level * size : 0;
#pragma omp simd
            for (int i = 0; i < run; i++)
                next[i] = places[i] + shift;
        }
        size *= is_member ? grid->levels[axis] : 1;
    }
    return size;
}

/* Gives the clique its observed table. Returns about what that gains for each row. */
static double match_clique(gsel_proportional *self, gsel_variable_set clique, const double *counts,
                           double total, double *probabilities)
{
    int cells = self->piece->grid.cells, *places = self->places;
    int size = find_places(&self->piece->grid, clique, places);
    double *observed = self->observed, *ratios = self->ratios, gain = 0;
    memset(observed, 0, size * sizeof *observed);
    memset(ratios, 0, size * sizeof *ratios);
    for (int cell = 0; cell < cells; cell++) {
        observed[places[cell]] += counts[cell];
        ratios[places[cell]] += probabilities[cell];
    }
    for (int place = 0; place < size; place++) {
        double fitted = ratios[place];
        ratios[place] = fitted > 0 ? observed[place] / (total * fitted) : 0;
        gain += fitted * (ratios[place] - 1) * (ratios[place] - 1) / 2;
    }
    for (int cell = 0; cell < cells; cell++)
        probabilities[cell] *= ratios[places[cell]];
    return gain;
}

bool gsel_proportional_fit(gsel_proportional *self, const double *counts, double total,
                           bool is_rough, double *probabilities)
{
    const gsel_piece *piece = self->piece;
    for (int cell = 0; cell < piece->grid.cells; cell++)
        probabilities[cell] = 1.0 / piece->grid.cells;
    double earlier_gain = INFINITY;
    for (int sweep = 1; sweep <= (is_rough ? GSEL_ROUGH_SWEEPS : piece->sweeps); sweep++) {
        double gain = 0;
        for (int k = 0; k < piece->cliques; k++)
            gain += total * match_clique(self, self->cliques[k], counts, total, probabilities);
        if (gain < (is_rough ? ROUGH_TOLERANCE : TOLERANCE))
            return true;
        if (sweep % GSEL_ROUGH_SWEEPS != 0)
            continue;
        if (piece->takes_newton && gain > SLOW_FALL * earlier_gain)
            return false;
        earlier_gain = gain;
    }
    return false;
}
