#include "categorical/weights.h"

#include <string.h>

#include "base/numeric.h"
#include "numeric/cholesky.h"

enum { MOST = GSEL_MAX_LEVELS };

/* A smaller variance is that of a level that the fit all but rules out. */
static const double LEAST_VARIANCE = 1e-10;

/* Of the indicators of the levels of two variables, a and b. */
typedef struct covariances {
    int levels[2];
    double within[2][MOST][MOST], between[MOST][MOST];
    double total;
} covariances;

/* Adds `count` times the covariances of a joint distribution, which is table[a's level][b's]. */
static void add_table(covariances *sums, double table[MOST][MOST], double count)
{
    double margins[2][MOST] = {0}, sum = 0;
    for (int i = 0; i < sums->levels[0]; i++)
        for (int j = 0; j < sums->levels[1]; j++)
            sum += table[i][j];
    if (!(sum > 0))
        return;
    for (int i = 0; i < sums->levels[0]; i++)
        for (int j = 0; j < sums->levels[1]; j++) {
            margins[0][i] += table[i][j] / sum;
            margins[1][j] += table[i][j] / sum;
        }
    for (int i = 0; i < sums->levels[0]; i++)
        for (int j = 0; j < sums->levels[1]; j++)
            sums->between[i][j] += count * (table[i][j] / sum - margins[0][i] * margins[1][j]);
    for (int end = 0; end < 2; end++)
        for (int i = 0; i < sums->levels[end]; i++)
            for (int j = 0; j <= i; j++)
                sums->within[end][i][j] += count * margins[end][i] * ((i == j) - margins[end][j]);
    sums->total += count;
}

/* Whitens the covariances between the two, leaving out each baseline, and takes their size. */
static double association(covariances *sums, bool has_sign)
{
    int sizes[2] = {sums->levels[0] - 1, sums->levels[1] - 1};
    const double *factors[2];
    for (int end = 0; end < 2; end++) {
        for (int i = 1; i <= sizes[end]; i++)
            sums->within[end][i][i] += LEAST_VARIANCE * sums->total;
        factors[end] = &sums->within[end][1][1];
        if (!gsel_cholesky(&sums->within[end][1][1], sizes[end], MOST))
            return 0;
    }
    for (int i = 1; i <= sizes[0]; i++)
        gsel_cholesky_forward(factors[1], sizes[1], MOST, &sums->between[i][1]);
    double squares = 0, column[MOST] = {0};
    for (int j = 1; j <= sizes[1]; j++) {
        for (int i = 0; i < sizes[0]; i++)
            column[i] = sums->between[i + 1][j];
        gsel_cholesky_forward(factors[0], sizes[0], MOST, column);
        for (int i = 0; i < sizes[0]; i++)
            squares += column[i] * column[i];
    }
    return has_sign ? column[0] : sqrt(squares / GSEL_MIN(sizes[0], sizes[1]));
}

/* 0 if the grid lacks the variable. */
static int stride_of(const gsel_grid *grid, int variable)
{
    for (int axis = 0; axis < grid->axes; axis++)
        if (grid->variables[axis] == variable)
            return grid->strides[axis];
    return 0;
}

/* The pair's own table. In a bi-directed graph, one piece has both. */
static void add_margin(const gsel_table_model *model, int a, int b, covariances *sums)
{
    int piece = 0;
    while (!(model->graph->pieces[piece].own & gsel_set_of(a)))
        piece++;
    const gsel_grid *grid = &model->graph->pieces[piece].grid;
    int strides[2] = {stride_of(grid, a), stride_of(grid, b)};
    double table[MOST][MOST] = {0};
    for (int cell = 0; cell < grid->cells; cell++)
        table[cell / strides[0] % sums->levels[0]][cell / strides[1] % sums->levels[1]] +=
            model->fits[piece].probabilities[cell];
    add_table(sums, table, 1);
}

/* Fills the pair's table given the other values of a row, up to a constant. */
static void condition_on_row(const gsel_table_model *model, const gsel_coded_rows *rows, int row,
                             int a, int b, double table[MOST][MOST])
{
    gsel_variable_set pair = gsel_set_of(a) | gsel_set_of(b);
    for (int i = 0; i < rows->levels[a]; i++)
        memset(table[i], 0, rows->levels[b] * sizeof(double));
    for (int k = 0; k < model->graph->count; k++) {
        const gsel_piece *piece = &model->graph->pieces[k];
        if (!(gsel_piece_variables(piece) & pair))
            continue;
        const gsel_grid *grid = &piece->grid;
        const double *logs = model->fits[k].log_conditional;
        for (int axis = 0; axis < grid->axes; axis++)
            if (!(gsel_set_of(grid->variables[axis]) & pair))
                logs += gsel_coded_column(rows, grid->variables[axis])[row] * grid->strides[axis];
        int strides[2] = {stride_of(grid, a), stride_of(grid, b)};
        for (int i = 0; i < rows->levels[a]; i++)
            for (int j = 0; j < rows->levels[b]; j++)
                table[i][j] += logs[i * strides[0] + j * strides[1]];
    }
    for (int i = 0; i < rows->levels[a]; i++)
        for (int j = 0; j < rows->levels[b]; j++)
            table[i][j] = exp(table[i][j]);
}

/* Rows that agree on the pair's neighbours give it the same table. */
static void add_conditionals(const gsel_table_model *model, const gsel_coded_rows *rows,
                             const double *counts, int a, int b, gsel_row_strata *strata,
                             covariances *sums)
{
    const gsel_variable_set *neighbours = model->graph->neighbours;
    gsel_row_strata_find(strata, rows, counts,
                         (neighbours[a] | neighbours[b]) & ~(gsel_set_of(a) | gsel_set_of(b)));
    double table[MOST][MOST];
    for (int i = 0; i < strata->count; i++) {
        condition_on_row(model, rows, strata->firsts[i], a, b, table);
        add_table(sums, table, strata->totals[i]);
    }
}

void gsel_table_weights(const gsel_table_model *model, const gsel_coded_rows *rows,
                        const double *counts, const gsel_variable *variables, double *weights,
                        gsel_arena *arena)
{
    gsel_row_strata strata = gsel_row_strata_new(rows->count, arena);
    covariances *sums = GSEL_NEW(arena, covariances, 1);
    for (int a = 0; !arena->failed && a < rows->p; a++)
        for (int b = a + 1; b < rows->p; b++) {
            if (!(model->graph->neighbours[a] & gsel_set_of(b)))
                continue;
            *sums = (covariances){.levels = {rows->levels[a], rows->levels[b]}};
            if (model->graph->reading == GSEL_BIDIRECTED)
                add_margin(model, a, b, sums);
            else
                add_conditionals(model, rows, counts, a, b, &strata, sums);
            bool has_sign =
                variables[a].type == GSEL_TYPE_BINARY && variables[b].type == GSEL_TYPE_BINARY;
            weights[gsel_pair_index(rows->p, a, b)] = association(sums, has_sign);
        }
}
