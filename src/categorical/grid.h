/* The cells of a contingency table, and the transforms (2) of docs/maths/categorical.md. A cell's
 * number is the sum of each variable's code times its stride. Code 0 is the baseline. */
#ifndef GSEL_CATEGORICAL_GRID_H
#define GSEL_CATEGORICAL_GRID_H

#include "categorical/rows.h"

enum { GSEL_MAX_GRID_AXES = 22, GSEL_MAX_GRID_CELLS = 1 << GSEL_MAX_GRID_AXES };

typedef struct gsel_grid {
    int axes, cells;
    int variables[GSEL_MAX_GRID_AXES], levels[GSEL_MAX_GRID_AXES], strides[GSEL_MAX_GRID_AXES];
} gsel_grid;

/* The size of the table of these variables, however large. */
double gsel_cells_of(const int *levels, gsel_variable_set variables);

/* The variables of `inner` change fastest. The table must have at most GSEL_MAX_GRID_CELLS. */
gsel_grid gsel_grid_of(const int *levels, gsel_variable_set inner, gsel_variable_set outer);

static inline int gsel_grid_code(const gsel_grid *grid, int cell, int axis)
{
    return cell / grid->strides[axis] % grid->levels[axis];
}

/* The variables that are not at their baseline. */
gsel_variable_set gsel_grid_support(const gsel_grid *grid, int cell);

/* The cell that has these variables' codes, and the baseline of all others. */
int gsel_grid_part(const gsel_grid *grid, int cell, gsel_variable_set variables);

/* Fills cells[rows] with the cell of each row. The grid's variables must have no gaps. */
void gsel_grid_locate(const gsel_grid *grid, const gsel_coded_rows *rows, int *cells);

/* Both work in place on table[cells][width]. With `sign` 1 the first turns probabilities into
 * moments, and the second turns log-linear parameters into log probabilities. With -1 each undoes
 * that. Each is the other's transpose. */
void gsel_grid_sum_above(const gsel_grid *grid, double *table, size_t width, double sign);
void gsel_grid_sum_below(const gsel_grid *grid, double *table, size_t width, double sign);

#endif
