#include "categorical/grid.h"

#include <string.h>

double gsel_cells_of(const int *levels, gsel_variable_set variables)
{
    double cells = 1;
    for (; variables; variables &= variables - 1)
        cells *= levels[gsel_set_first(variables)];
    return cells;
}

static void add_axes(gsel_grid *grid, const int *levels, gsel_variable_set variables)
{
    for (; variables; variables &= variables - 1) {
        int v = gsel_set_first(variables), axis = grid->axes++;
        grid->variables[axis] = v;
        grid->levels[axis] = levels[v];
        grid->strides[axis] = grid->cells;
        grid->cells *= levels[v];
    }
}

gsel_grid gsel_grid_of(const int *levels, gsel_variable_set inner, gsel_variable_set outer)
{
    gsel_grid grid = {.cells = 1};
    add_axes(&grid, levels, inner);
    add_axes(&grid, levels, outer);
    return grid;
}

gsel_variable_set gsel_grid_support(const gsel_grid *grid, int cell)
{
    gsel_variable_set support = 0;
    for (int axis = 0; cell > 0; cell /= grid->levels[axis++])
        if (cell % grid->levels[axis] != 0)
            support |= gsel_set_of(grid->variables[axis]);
    return support;
}

int gsel_grid_part(const gsel_grid *grid, int cell, gsel_variable_set variables)
{
    int part = 0;
    for (int axis = 0; axis < grid->axes; axis++)
        if (variables & gsel_set_of(grid->variables[axis]))
            part += gsel_grid_code(grid, cell, axis) * grid->strides[axis];
    return part;
}

void gsel_grid_locate(const gsel_grid *grid, const gsel_coded_rows *rows, int *cells)
{
    size_t count = rows->count;
    memset(cells, 0, count * sizeof *cells);
    for (int axis = 0; axis < grid->axes; axis++) {
        const uint8_t *codes = gsel_coded_column(rows, grid->variables[axis]);
        int stride = grid->strides[axis];
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            cells[i] += codes[i] * stride;
    }
}

/* Along each axis in turn, adds the other levels to the baseline, or the baseline to them. */
static void fold(const gsel_grid *grid, double *table, size_t width, double sign, bool to_baseline)
{
    for (int axis = 0; axis < grid->axes; axis++) {
        size_t run = grid->strides[axis] * width, span = run * grid->levels[axis];
        for (double *baseline = table; baseline < table + grid->cells * width; baseline += span)
            for (double *other = baseline + run; other < baseline + span; other += run) {
                double *to = to_baseline ? baseline : other;
                const double *from = to_baseline ? other : baseline;
#pragma omp simd
                for (size_t i = 0; i < run; i++)
                    to[i] += sign * from[i];
            }
    }
}

void gsel_grid_sum_above(const gsel_grid *grid, double *table, size_t width, double sign)
{
    fold(grid, table, width, sign, true);
}

void gsel_grid_sum_below(const gsel_grid *grid, double *table, size_t width, double sign)
{
    fold(grid, table, width, sign, false);
}
