#include "categorical/plan.h"

#include "base/numeric.h"

/* Each Newton step factorises a matrix of the parameters, and a bi-directed one also holds the
 * derivative of every cell in each. */
enum { MAX_PARAMETERS = 2500, MAX_DERIVATIVES = 1 << 24 };

/* For proportional fitting, where Newton's method is past those limits. */
enum { MAX_SWEPT_CELLS = 1 << 26, MAX_SWEEPS = 100000, SWEEP_SECONDS = 20 };

enum { USUAL_ITERATIONS = 25 };

/* Adds a cell for each choice of codes, other than the baseline, on these axes. */
static int add_cells(const gsel_grid *grid, uint32_t axes, int *cells, int count)
{
    int first = count;
    if (cells)
        cells[count] = 0;
    count++;
    for (; axes; axes &= axes - 1) {
        int axis = __builtin_ctz(axes), made = count - first;
        count = first + made * (grid->levels[axis] - 1);
        for (int i = count - first - 1; cells && i >= 0; i--)
            cells[first + i] = cells[first + i % made] + (i / made + 1) * grid->strides[axis];
    }
    return count;
}

/* Returns their number; for a bi-directed graph, any number past the limit. `cells` may be NULL. */
static int list_parameters(const gsel_pieces *graph, const gsel_grid *grid, int *cells)
{
    int count = 0, most = graph->reading == GSEL_UNDIRECTED ? grid->cells : MAX_PARAMETERS;
    gsel_variable_set set = 0;
    for (uint32_t step = 1; step < 1U << grid->axes && count <= most; step++) {
        /* In the Gray code each set of axes differs from the last in one. */
        set ^= gsel_set_of(grid->variables[__builtin_ctz(step)]);
        if (graph->reading == GSEL_UNDIRECTED
                ? gsel_pieces_is_complete(graph, set)
                : gsel_pieces_component(graph, set, gsel_set_first(set)) == set)
            count = add_cells(grid, step ^ step >> 1, cells, count);
    }
    return count;
}

void gsel_pieces_list_parameters(const gsel_pieces *graph, const gsel_piece *piece, int *cells)
{
    list_parameters(graph, &piece->grid, cells);
}

/* Bron and Kerbosch (1973): adds the cliques that extend `held` by some of `open`, and could not be
 * extended by any of `done`. Returns the new count. `cliques` may be NULL. */
static int add_cliques(const gsel_pieces *graph, gsel_variable_set held, gsel_variable_set open,
                       gsel_variable_set done, gsel_variable_set *cliques, int count)
{
    if (!(open | done)) {
        if (cliques)
            cliques[count] = held;
        return count + 1;
    }
    gsel_variable_set tried = open & ~graph->neighbours[gsel_set_first(open | done)];
    for (; tried; tried &= tried - 1) {
        int v = gsel_set_first(tried);
        count = add_cliques(graph, held | gsel_set_of(v), open & graph->neighbours[v],
                            done & graph->neighbours[v], cliques, count);
        open &= ~gsel_set_of(v);
        done |= gsel_set_of(v);
    }
    return count;
}

void gsel_pieces_list_cliques(const gsel_pieces *graph, const gsel_piece *piece,
                              gsel_variable_set *cliques)
{
    add_cliques(graph, 0, gsel_piece_variables(piece), 0, cliques, 0);
}

static double seconds_of_newton(const gsel_piece *piece, gsel_reading reading)
{
    double cells = piece->grid.cells, axes = piece->grid.axes, size = piece->parameters;
    double step = cells * (8 + axes) + size * size * (2 + size / 60);
    if (reading == GSEL_BIDIRECTED)
        step += cells * size * (1 + axes / 6 + size / 40);
    return 1e-9 * USUAL_ITERATIONS * step;
}

static gsel_status plan_bidirected(gsel_piece *piece, gsel_error *err)
{
    int cells = piece->grid.cells, most = GSEL_MIN(MAX_PARAMETERS, MAX_DERIVATIVES / cells);
    if (piece->parameters > most)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%d variables must be fitted together in a table of %d cells, and their "
                         "model has more parameters than the %d that so large a table allows; use "
                         "fewer edges, variables or levels",
                         piece->grid.axes, cells, most);
    piece->takes_newton = true;
    piece->seconds = seconds_of_newton(piece, GSEL_BIDIRECTED);
    return GSEL_OK;
}

/* Proportional fitting is tried if it is usually much the cheaper, and for no longer than Newton's
 * method would take. */
static gsel_status plan_undirected(const gsel_pieces *graph, gsel_piece *piece, gsel_error *err)
{
    piece->cliques = add_cliques(graph, 0, gsel_piece_variables(piece), 0, NULL, 0);
    piece->takes_newton = piece->parameters <= MAX_PARAMETERS;
    double work = (double)piece->cliques * piece->grid.cells, sweep = 3e-9 * work;
    if (!piece->takes_newton && work > MAX_SWEPT_CELLS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%d cliques must be fitted together in a table of %d cells, and the limit "
                         "on the product of the two is %d; use fewer edges, variables or levels",
                         piece->cliques, piece->grid.cells, MAX_SWEPT_CELLS);
    double allowed =
        piece->takes_newton ? seconds_of_newton(piece, GSEL_UNDIRECTED) : SWEEP_SECONDS;
    double sweeps = fmin(allowed / sweep, MAX_SWEEPS);
    piece->sweeps = piece->takes_newton && sweeps < GSEL_ROUGH_SWEEPS ? 0 : (int)sweeps;
    piece->seconds = piece->sweeps > 0 ? GSEL_ROUGH_SWEEPS * sweep : allowed;
    return GSEL_OK;
}

static gsel_status plan_piece(const gsel_pieces *graph, gsel_piece *piece, gsel_error *err)
{
    piece->grid = gsel_grid_of(graph->levels, piece->own, piece->separator);
    piece->is_complete = gsel_pieces_is_complete(graph, gsel_piece_variables(piece));
    if (piece->is_complete) {
        piece->parameters = piece->grid.cells - 1;
        return GSEL_OK;
    }
    piece->parameters = list_parameters(graph, &piece->grid, NULL);
    return graph->reading == GSEL_UNDIRECTED ? plan_undirected(graph, piece, err)
                                             : plan_bidirected(piece, err);
}

gsel_status gsel_pieces_plan(gsel_pieces *graph, gsel_error *err)
{
    double cells = 0;
    for (int i = 0; i < graph->count; i++)
        cells += gsel_cells_of(graph->levels, gsel_piece_variables(&graph->pieces[i]));
    if (cells > GSEL_MAX_GRID_CELLS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the graph needs tables of %.3g cells, and the limit is %d; use fewer "
                         "edges, variables or levels",
                         cells, GSEL_MAX_GRID_CELLS);
    for (int i = 0; i < graph->count; i++) {
        gsel_piece *piece = &graph->pieces[i];
        if (plan_piece(graph, piece, err) != GSEL_OK)
            return err->code;
        graph->parameters +=
            piece->parameters - (gsel_cells_of(graph->levels, piece->separator) - 1);
    }
    return GSEL_OK;
}
