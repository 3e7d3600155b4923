#include "decomposable/regression.h"

#include <string.h>

#include "numeric/dot.h"

gsel_regression gsel_regression_place(const gsel_reduced_data *columns, int targets, int capacity,
                                      gsel_layout *layout)
{
    gsel_regression regression = {
        .columns = columns, .targets = targets, .width = columns->predictors + targets};
    size_t cells = (size_t)(targets + capacity + 1) * regression.width;
    regression.state = GSEL_PLACE(layout, gsel_regression_state, 1);
    regression.rows = GSEL_PLACE(layout, double, cells);
    regression.pivots = GSEL_PLACE(layout, double, columns->predictors);
    regression.members = GSEL_PLACE(layout, int, capacity);
    regression.is_member = GSEL_PLACE(layout, bool, columns->predictors);
    regression.products = GSEL_PLACE(layout, double, capacity);
    return regression;
}

/* Works out the row of a predictor outside the set. */
static void build_row(const gsel_regression *regression, int predictor, double *row)
{
    const gsel_reduced_data *columns = regression->columns;
    size_t predictors = columns->predictors;
    if (columns->predictor_products)
        memcpy(row, columns->predictor_products + predictor * predictors, predictors * sizeof *row);
    else
        gsel_reduced_project(columns, gsel_reduced_column(columns, predictor), row);
    for (int i = 0; i < regression->state->size; i++) {
        regression->products[i] = row[regression->members[i]];
        row[regression->members[i]] = 0;
    }
    for (int i = 0; i < regression->state->size; i++)
        GSEL_DISPATCH(columns->simd, gsel_axpy)
    (-regression->products[i], gsel_regression_row(regression, regression->targets + i), row,
     predictors);
    for (int target = 0; target < regression->targets; target++)
        row[predictors + target] = gsel_regression_row(regression, target)[predictor];
}

/* Takes a member out of the list, and leaves its row just after those of the others. */
static void retire_row(gsel_regression *regression, int predictor)
{
    int position = 0, last = --regression->state->size;
    while (regression->members[position] != predictor)
        position++;
    regression->members[position] = regression->members[last];
    double *own = gsel_regression_row(regression, regression->targets + position);
    double *other = gsel_regression_row(regression, regression->targets + last);
    for (int column = 0; column < regression->width; column++) {
        double kept = own[column];
        own[column] = other[column];
        other[column] = kept;
    }
}

void gsel_regression_flip(gsel_regression *regression, int predictor)
{
    gsel_regression_state *state = regression->state;
    bool joins = !regression->is_member[predictor];
    if (!joins)
        retire_row(regression, predictor);
    int others = regression->targets + state->size;
    double *row = gsel_regression_row(regression, others);
    if (joins)
        build_row(regression, predictor, row);

    double inverse = 1 / regression->pivots[predictor], scale = fabs(inverse);
    for (int i = 0; i < others; i++) {
        double *other = gsel_regression_row(regression, i), entry = other[predictor];
        GSEL_DISPATCH(regression->columns->simd, gsel_axpy)
        (-entry * inverse, row, other, regression->width);
        other[predictor] = entry * scale;
    }
#pragma omp simd
    for (int j = 0; j < regression->columns->predictors; j++)
        regression->pivots[j] -= row[j] * row[j] * inverse;
#pragma omp simd
    for (int column = 0; column < regression->width; column++)
        row[column] *= scale;
    row[predictor] = regression->pivots[predictor] = -inverse;

    regression->is_member[predictor] = joins;
    if (joins)
        regression->members[state->size++] = predictor;
    state->log_det -= log(scale);
    state->flips++;
}

void gsel_regression_start(gsel_regression *regression, int size, double ridge)
{
    const gsel_reduced_data *columns = regression->columns;
    *regression->state = (gsel_regression_state){.ridge = ridge};
    memset(regression->is_member, 0, columns->predictors * sizeof(bool));
    for (int j = 0; j < columns->predictors; j++)
        regression->pivots[j] = (double)(columns->n - 1) + ridge;
    for (int i = 0; i < size; i++)
        gsel_regression_flip(regression, regression->members[i]);
    regression->state->flips = 0;
}
