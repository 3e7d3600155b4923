#include "categorical/resample.h"

#include <string.h>

#include "base/numeric.h"

/* Over a piece that is not complete. Any number keeps the test's size, and more add power. */
enum { SWEEPS = 4 };

static bool is_drawn(const gsel_pieces *graph, const gsel_piece *piece)
{
    return graph->reading == GSEL_BIDIRECTED && !piece->is_complete;
}

bool gsel_resampling_is_exact(const gsel_pieces *graph)
{
    for (int i = 0; i < graph->count; i++)
        if (is_drawn(graph, &graph->pieces[i]))
            return false;
    return true;
}

double gsel_resampling_seconds(const gsel_pieces *graph, size_t rows)
{
    const double seconds_per_shuffled_value = 6e-9;
    double shuffles = 0, keys = 0;
    for (int i = 0; i < graph->count; i++) {
        const gsel_piece *piece = &graph->pieces[i];
        shuffles += 1 + (piece->is_complete ? 0 : SWEEPS * piece->grid.axes);
        keys += gsel_cells_of(graph->levels, piece->separator);
    }
    return seconds_per_shuffled_value * (shuffles * (double)rows + keys);
}

gsel_resampler gsel_resampler_new(const gsel_pieces *graph, const gsel_coded_rows *like,
                                  gsel_arena *arena)
{
    size_t rows = like->count, cells = 0;
    for (int i = 0; i < graph->count; i++) {
        const gsel_piece *piece = &graph->pieces[i];
        double used =
            piece->is_complete ? gsel_cells_of(graph->levels, piece->separator) : piece->grid.cells;
        cells = GSEL_MAX(cells, (size_t)used);
    }
    return (gsel_resampler){
        .graph = graph,
        .shuffled = gsel_coded_rows_new(like, rows, arena),
        .keys = GSEL_NEW(arena, int, rows),
        .wanted = GSEL_NEW(arena, int, rows),
        .sorted = GSEL_NEW(arena, int, rows),
        .partners = GSEL_NEW(arena, int, rows),
        .starts = GSEL_NEW(arena, int, cells),
        .left = GSEL_NEW(arena, int, cells),
        .cumulative = GSEL_NEW(arena, double, gsel_resampling_is_exact(graph) ? 0 : cells),
        .column = GSEL_NEW(arena, uint8_t, rows)};
}

/* Gives each row of `to` a partner in `from` that agrees with it on `variables`, at random and
 * without replacement. Both must have the same table of those variables. */
static void match(gsel_resampler *self, const gsel_coded_rows *from, const gsel_coded_rows *to,
                  gsel_variable_set variables, gsel_rng *rng)
{
    gsel_grid grid = gsel_grid_of(from->levels, variables, 0);
    int rows = (int)from->count, *keys = self->keys, *starts = self->starts, *left = self->left;
    int *wanted = from == to ? keys : self->wanted;
    gsel_grid_locate(&grid, from, keys);
    if (from != to)
        gsel_grid_locate(&grid, to, wanted);

    memset(left, 0, grid.cells * sizeof *left);
    for (int row = 0; row < rows; row++)
        left[keys[row]]++;
    for (int key = 0, start = 0; key < grid.cells; key++) {
        starts[key] = start;
        start += left[key];
        left[key] = 0;
    }
    for (int row = 0; row < rows; row++)
        self->sorted[starts[keys[row]] + left[keys[row]]++] = row;

    for (int row = 0; row < rows; row++) {
        int *stratum = self->sorted + starts[wanted[row]], count = left[wanted[row]]--;
        size_t drawn = gsel_rng_below(rng, count);
        self->partners[row] = stratum[drawn];
        stratum[drawn] = stratum[count - 1];
    }
}

static void take_from_partners(const gsel_resampler *self, const uint8_t *from, uint8_t *to)
{
    const int *partners = self->partners;
    for (size_t row = 0, rows = self->shuffled.count; row < rows; row++)
        to[row] = from[partners[row]];
}

/* Permutes each variable among the rows that agree on its neighbours. The order of the variables is
 * random, which makes the chain reversible. */
static void shuffle_piece(gsel_resampler *self, const gsel_piece *piece,
                          const gsel_coded_rows *from, gsel_rng *rng)
{
    gsel_coded_rows *rows = &self->shuffled;
    int order[GSEL_MAX_GRID_AXES], axes = piece->grid.axes;
    for (int axis = 0; axis < axes; axis++) {
        int v = order[axis] = piece->grid.variables[axis];
        memcpy(gsel_coded_column(rows, v), gsel_coded_column(from, v), rows->count);
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        gsel_rng_shuffle(rng, order, axes);
        for (int place = 0; place < axes; place++) {
            int v = order[place];
            match(self, rows, rows, self->graph->neighbours[v] & gsel_piece_variables(piece), rng);
            memcpy(self->column, gsel_coded_column(rows, v), rows->count);
            take_from_partners(self, self->column, gsel_coded_column(rows, v));
        }
    }
}

static void draw_piece(gsel_resampler *self, const gsel_grid *grid, const double *probabilities,
                       gsel_rng *rng, gsel_coded_rows *to)
{
    double total = 0;
    for (int cell = 0; cell < grid->cells; cell++)
        self->cumulative[cell] = total += probabilities[cell];
    for (size_t row = 0; row < to->count; row++) {
        double point = gsel_rng_uniform(rng) * total;
        int cell = 0;
        for (int span = grid->cells; span > 1; span -= span / 2)
            cell += self->cumulative[cell + span / 2 - 1] <= point ? span / 2 : 0;
        for (int axis = 0; axis < grid->axes; cell /= grid->levels[axis++])
            gsel_coded_column(to, grid->variables[axis])[row] =
                (uint8_t)(cell % grid->levels[axis]);
    }
}

void gsel_resample(gsel_resampler *self, const gsel_coded_rows *from, const gsel_table_model *fit,
                   gsel_rng *rng, gsel_coded_rows *to)
{
    for (int i = 0; i < self->graph->count; i++) {
        const gsel_piece *piece = &self->graph->pieces[i];
        if (is_drawn(self->graph, piece)) {
            draw_piece(self, &piece->grid, fit->fits[i].probabilities, rng, to);
            continue;
        }
        if (!piece->is_complete)
            shuffle_piece(self, piece, from, rng);
        const gsel_coded_rows *source = piece->is_complete ? from : &self->shuffled;
        match(self, source, to, piece->separator, rng);
        for (gsel_variable_set own = piece->own; own; own &= own - 1)
            take_from_partners(self, gsel_coded_column(source, gsel_set_first(own)),
                               gsel_coded_column(to, gsel_set_first(own)));
    }
}
