#include "categorical/model.h"

#include <string.h>

gsel_table_model gsel_table_model_new(const gsel_pieces *graph, size_t rows, gsel_arena *arena)
{
    gsel_table_model model = {.graph = graph, .converged = true};
    if (!graph) {
        model.strata = gsel_row_strata_new(rows, arena);
        return model;
    }
    model.fits = GSEL_NEW(arena, gsel_piece_fit, graph->count);
    model.cells = GSEL_NEW(arena, int, rows);
    for (int i = 0; !arena->failed && i < graph->count; i++) {
        const gsel_piece *piece = &graph->pieces[i];
        gsel_piece_fit *fit = &model.fits[i];
        fit->counts = GSEL_NEW(arena, double, piece->grid.cells);
        fit->probabilities = GSEL_NEW(arena, double, piece->grid.cells);
        fit->log_conditional = GSEL_NEW(arena, double, piece->grid.cells);
        if (piece->sweeps > 0)
            fit->proportional = gsel_proportional_new(graph, piece, arena);
        if (piece->takes_newton && graph->reading == GSEL_UNDIRECTED)
            fit->log_linear = gsel_log_linear_new(graph, piece, arena);
        else if (piece->takes_newton)
            fit->log_mean_linear = gsel_log_mean_linear_new(graph, piece, arena);
    }
    return model;
}

static double fit_saturated(gsel_row_strata *strata, const gsel_coded_rows *rows,
                            const double *weights)
{
    gsel_row_strata_find(strata, rows, weights, gsel_set_of_all(rows->p));
    double sum = 0, total = 0;
    for (int i = 0; i < strata->count; i++) {
        double count = strata->totals[i];
        sum += count > 0 && count != 1 ? count * log(count) : 0;
        total += count;
    }
    return sum - total * log(total);
}

/* Returns the piece's term of the log likelihood. */
static double condition(const gsel_pieces *graph, const gsel_piece *piece, gsel_piece_fit *fit)
{
    int run = (int)gsel_cells_of(graph->levels, piece->own);
    double sum = 0;
    for (int first = 0; first < piece->grid.cells; first += run) {
        double margin = 0;
        for (int cell = first; cell < first + run; cell++)
            margin += fit->probabilities[cell];
        for (int cell = first; cell < first + run; cell++) {
            double probability = fit->probabilities[cell];
            fit->log_conditional[cell] = probability > 0 ? log(probability / margin) : -INFINITY;
            sum += fit->counts[cell] > 0 ? fit->counts[cell] * fit->log_conditional[cell] : 0;
        }
    }
    return sum;
}

static bool fit_piece(const gsel_piece *piece, gsel_piece_fit *fit, gsel_search search)
{
    double total = 0;
    for (int cell = 0; cell < piece->grid.cells; cell++)
        total += fit->counts[cell];
    if (piece->sweeps > 0) {
        bool is_rough = search == GSEL_ROUGH_SEARCH;
        bool converged = gsel_proportional_fit(&fit->proportional, fit->counts, total, is_rough,
                                               fit->probabilities);
        if (converged || is_rough || !piece->takes_newton)
            return converged;
    }
    if (fit->log_linear)
        return gsel_log_linear_fit(fit->log_linear, fit->counts, total, search, fit->probabilities);
    if (fit->log_mean_linear)
        return gsel_log_mean_linear_fit(fit->log_mean_linear, fit->counts, total, search,
                                        fit->probabilities);
    for (int cell = 0; cell < piece->grid.cells; cell++)
        fit->probabilities[cell] = fit->counts[cell] / total;
    return true;
}

double gsel_table_model_fit(gsel_table_model *model, const gsel_coded_rows *rows,
                            const double *weights, gsel_search search)
{
    if (!model->graph)
        return fit_saturated(&model->strata, rows, weights);
    double log_likelihood = 0;
    model->converged = true;
    for (int i = 0; i < model->graph->count; i++) {
        const gsel_piece *piece = &model->graph->pieces[i];
        gsel_piece_fit *fit = &model->fits[i];
        gsel_grid_locate(&piece->grid, rows, model->cells);
        memset(fit->counts, 0, piece->grid.cells * sizeof *fit->counts);
        for (size_t row = 0; row < rows->count; row++)
            fit->counts[model->cells[row]] += weights ? weights[row] : 1;
        model->converged &= fit_piece(piece, fit, search);
        log_likelihood += condition(model->graph, piece, fit);
    }
    return log_likelihood;
}

void gsel_table_model_predict(gsel_table_model *model, const gsel_coded_rows *rows, double *logs)
{
    memset(logs, 0, rows->count * sizeof *logs);
    for (int i = 0; i < model->graph->count; i++) {
        gsel_grid_locate(&model->graph->pieces[i].grid, rows, model->cells);
        for (size_t row = 0; row < rows->count; row++)
            logs[row] += model->fits[i].log_conditional[model->cells[row]];
    }
}

double gsel_table_model_seconds(const gsel_pieces *graph, int p, size_t rows)
{
    double seconds = 1e-9 * (double)rows * (graph ? 3 * graph->count : p + 10);
    for (int i = 0; graph && i < graph->count; i++)
        seconds += 8e-9 * graph->pieces[i].grid.cells + graph->pieces[i].seconds;
    return seconds;
}
