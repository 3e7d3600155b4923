#include "categorical/log_linear.h"

#include <string.h>

#include "base/numeric.h"
#include "categorical/newton.h"

enum { MAX_STEPS = 200, NO_CELL = -1 };

static const double TOLERANCE = 1e-9, ROUGH_TOLERANCE = 1e-6; /* of the log likelihood */
static const double ROUNDING = 1e-14; /* of a moment, or of the log likelihood of one row */

struct gsel_log_linear {
    const gsel_grid *grid;
    int *cells;  /* [parameters]: the cell that each belongs to */
    int *unions; /* lower triangle: the cell that has both cells' codes, if they agree */
    double *parameters, *trial, *observed; /* [parameters]; the last are the data's moments */
    double *moments;                       /* [cells] */
    gsel_variable_set *supports;           /* [parameters] */
    bool has_unions; /* they are found when first needed, which may be never */
    gsel_newton newton;
};

static void find_unions(gsel_log_linear *self)
{
    gsel_variable_set *supports = self->supports;
    for (int s = 0; s < self->newton.size; s++)
        supports[s] = gsel_grid_support(self->grid, self->cells[s]);
    self->has_unions = true;
    int *next = self->unions;
    for (int s = 0; s < self->newton.size; s++)
        for (int t = 0; t <= s; t++) {
            gsel_variable_set common = supports[s] & supports[t];
            int part = common ? gsel_grid_part(self->grid, self->cells[s], common) : 0;
            bool agree = !common || part == gsel_grid_part(self->grid, self->cells[t], common);
            *next++ = agree ? self->cells[s] + self->cells[t] - part : NO_CELL;
        }
}

gsel_log_linear *gsel_log_linear_new(const gsel_pieces *graph, const gsel_piece *piece,
                                     gsel_arena *arena)
{
    int size = piece->parameters;
    gsel_log_linear *self = GSEL_NEW(arena, gsel_log_linear, 1);
    gsel_log_linear made = {.grid = &piece->grid,
                            .cells = GSEL_NEW(arena, int, size),
                            .unions = GSEL_NEW(arena, int, gsel_pairs(size + 1)),
                            .supports = GSEL_NEW(arena, gsel_variable_set, size),
                            .parameters = GSEL_NEW(arena, double, size),
                            .trial = GSEL_NEW(arena, double, size),
                            .observed = GSEL_NEW(arena, double, size),
                            .moments = GSEL_NEW(arena, double, piece->grid.cells),
                            .newton = gsel_newton_new(size, 1, arena)};
    if (arena->failed)
        return NULL;
    *self = made;
    gsel_pieces_list_parameters(graph, piece, self->cells);
    return self;
}

/* Fills the probabilities that these parameters give, and returns the log likelihood of a row. */
static double evaluate(const gsel_log_linear *self, const double *parameters, double *table)
{
    int cells = self->grid->cells;
    double linear = 0, largest = 0, sum = 0;
    memset(table, 0, cells * sizeof *table);
    for (int s = 0; s < self->newton.size; s++) {
        table[self->cells[s]] = parameters[s];
        linear += parameters[s] * self->observed[s];
    }
    gsel_grid_sum_below(self->grid, table, 1, 1);
    for (int cell = 0; cell < cells; cell++)
        largest = GSEL_MAX(largest, table[cell]);
    for (int cell = 0; cell < cells; cell++) {
        table[cell] = exp(table[cell] - largest);
        sum += table[cell];
    }
    double share = 1 / sum;
    for (int cell = 0; cell < cells; cell++)
        table[cell] *= share;
    return linear - largest - log(sum);
}

static void find_moments(gsel_log_linear *self, const double *table)
{
    memcpy(self->moments, table, self->grid->cells * sizeof *table);
    gsel_grid_sum_above(self->grid, self->moments, 1, 1);
}

/* (6) */
static void differentiate(gsel_log_linear *self, const double *probabilities)
{
    find_moments(self, probabilities);
    const double *moments = self->moments;
    const int *both = self->unions;
    for (size_t s = 0, size = self->newton.size; s < size; s++) {
        double own = moments[self->cells[s]], *row = self->newton.information + s * size;
        self->newton.gradient[s] = self->observed[s] - own;
        for (size_t t = 0; t <= s; t++, both++)
            row[t] = (*both == NO_CELL ? 0 : moments[*both]) - own * moments[self->cells[t]];
    }
}

/* Halves the step until it gains enough, and updates the log likelihood. */
static bool search_line(gsel_log_linear *self, double *height, double *probabilities)
{
    int size = self->newton.size;
    double noise = ROUNDING;
    for (int s = 0; s < size; s++)
        noise += ROUNDING * fabs(self->parameters[s]);
    for (int halvings = 0; halvings < GSEL_MAX_STEP_HALVINGS; halvings++) {
        double length = ldexp(1, -halvings);
        for (int s = 0; s < size; s++)
            self->trial[s] = self->parameters[s] + length * self->newton.step[s];
        double reached = evaluate(self, self->trial, probabilities);
        if (gsel_newton_gained(&self->newton, length, reached - *height, noise)) {
            memcpy(self->parameters, self->trial, size * sizeof(double));
            *height = reached;
            return true;
        }
    }
    return false;
}

bool gsel_log_linear_fit(gsel_log_linear *self, const double *counts, double total,
                         gsel_search search, double *probabilities)
{
    if (!self->has_unions)
        find_unions(self);
    find_moments(self, counts);
    for (int s = 0; s < self->newton.size; s++) {
        self->observed[s] = self->moments[self->cells[s]] / total;
        self->parameters[s] = search == GSEL_RESUMED_SEARCH ? self->parameters[s] : 0;
    }
    double height = evaluate(self, self->parameters, probabilities);
    double tolerance =
        fmax((search == GSEL_ROUGH_SEARCH ? ROUGH_TOLERANCE : TOLERANCE) / total, ROUNDING);
    for (int step = 0; step < MAX_STEPS; step++) {
        differentiate(self, probabilities);
        if (!gsel_newton_solve(&self->newton, ROUNDING) ||
            !search_line(self, &height, probabilities))
            break;
        if (self->newton.decrement < tolerance)
            return true;
    }
    evaluate(self, self->parameters, probabilities);
    return false;
}
