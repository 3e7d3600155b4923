#include "categorical/counts.h"

gsel_status gsel_counts_add(const int *levels, gsel_estimate *estimate, gsel_error *err)
{
    double cells = gsel_cells_of(levels, gsel_set_of_all(estimate->shape.p));
    if (cells * estimate->shape.q > GSEL_MAX_GRID_CELLS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "counts=true lists at most %d cells, and the groups' tables have %.3g",
                         GSEL_MAX_GRID_CELLS, cells * estimate->shape.q);
    estimate->table_cells = (size_t)cells;
    gsel_estimate_add(estimate, GSEL_COUNT_OBSERVED);
    gsel_estimate_add(estimate, GSEL_COUNT_FITTED);
    return gsel_arena_check(&estimate->arena, err);
}

void gsel_counts_fill(const gsel_table_model *model, const gsel_coded_rows *rows,
                      const double *weights, int group, gsel_estimate *estimate, gsel_arena *arena)
{
    gsel_grid grid = gsel_grid_of(rows->levels, gsel_set_of_all(rows->p), 0);
    double *observed = estimate->fields[GSEL_COUNT_OBSERVED] + (size_t)group * grid.cells;
    double *fitted = estimate->fields[GSEL_COUNT_FITTED] + (size_t)group * grid.cells;
    gsel_coded_rows every = gsel_coded_rows_new(rows, grid.cells, arena);
    gsel_table_model wider = *model;
    wider.cells = GSEL_NEW(arena, int, grid.cells);
    if (arena->failed)
        return;

    double total = 0;
    gsel_grid_locate(&grid, rows, model->cells);
    for (size_t row = 0; row < rows->count; row++) {
        observed[model->cells[row]] += weights ? weights[row] : 1;
        total += weights ? weights[row] : 1;
    }
    for (int v = 0; v < rows->p; v++)
        for (int cell = 0; cell < grid.cells; cell++)
            gsel_coded_column(&every, v)[cell] = (uint8_t)gsel_grid_code(&grid, cell, v);
    gsel_table_model_predict(&wider, &every, fitted);
    for (int cell = 0; cell < grid.cells; cell++)
        fitted[cell] = total * exp(fitted[cell]);
}
