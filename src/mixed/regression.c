#include "mixed/regression.h"

#include <string.h>

static size_t count_intercepts(const gsel_outcome *outcome)
{
    return outcome->discrete ? outcome->levels : GSEL_CONTINUOUS_INTERCEPTS;
}

gsel_coefficients gsel_coefficients_place(const gsel_outcome *outcome, int columns,
                                          gsel_layout *layout)
{
    gsel_coefficients placed;
    placed.intercepts = GSEL_PLACE(layout, float, count_intercepts(outcome));
    placed.weights = GSEL_PLACE(layout, float, (size_t)outcome->columns *columns);
    return placed;
}

void gsel_coefficients_copy(const gsel_outcome *outcome, int columns, gsel_coefficients from,
                            gsel_coefficients to)
{
    memcpy(to.intercepts, from.intercepts, count_intercepts(outcome) * sizeof(float));
    memcpy(to.weights, from.weights, (size_t)outcome->columns * columns * sizeof(float));
}

gsel_workspace gsel_workspace_new(const gsel_scored_data *scores, gsel_simd simd, gsel_arena *arena)
{
    size_t weights = 0, cells = 0;
    for (int i = 0; i < scores->ranked->count * scores->q; i++) {
        weights = GSEL_MAX(weights, (size_t)scores->outcomes[i].columns * scores->columns);
        cells = GSEL_MAX(cells, gsel_outcome_cells(&scores->outcomes[i]));
    }
    return (gsel_workspace){
        GSEL_DISPATCH(simd, &gsel_rows),
        scores->columns,
        scores->power,
        {.columns = GSEL_NEW(arena, int, weights),
         .values = GSEL_NEW(arena, const float *, weights),
         .weights = GSEL_NEW(arena, float, weights)},
        {GSEL_NEW(arena, float, GSEL_MOST_LEVELS), GSEL_NEW(arena, float, weights)},
        GSEL_NEW(arena, float, cells)};
}

const gsel_predictors *gsel_mixed_list(const gsel_mixed_regression *regression)
{
    gsel_predictors *list = &regression->work->predictors;
    const float *weight = regression->coefficients.weights;
    for (int part = 0, count = 0; part < regression->outcome->columns; part++) {
        for (int column = 0; column < regression->work->columns; column++, weight++) {
            if (*weight == 0)
                continue;
            list->columns[count] = column;
            list->values[count] = regression->sources[column].values;
            list->weights[count++] = *weight;
        }
        list->ends[part] = count;
    }
    return list;
}

static double fill_cells(const gsel_mixed_regression *regression, bool wants_sum)
{
    return regression->work->kernels->load(regression->outcome, regression->coefficients.intercepts,
                                           gsel_mixed_list(regression), wants_sum,
                                           regression->cells);
}

void gsel_mixed_load(gsel_mixed_regression *regression)
{
    if (!regression->loaded)
        fill_cells(regression, false);
    regression->loaded = true;
}

/* Adds what a step does through the intercepts: to the observed levels' log odds, and to the prior,
 * in which only differences between levels count. */
static void add_intercept_terms(gsel_line *line)
{
    const gsel_outcome *outcome = line->regression->outcome;
    const float *intercepts = line->regression->coefficients.intercepts;
    gsel_direction *direction = &line->direction;
    double sum = 0, pivot_sum = 0, product = 0, squares = 0;
    for (int k = 1; k < outcome->levels; k++) {
        double pivot = direction->pivots[k];
        line->linear -= outcome->counts[k] * pivot;
        sum += intercepts[k];
        pivot_sum += pivot;
        product += intercepts[k] * pivot;
        squares += pivot * pivot;
        float reach = fabsf(direction->steps[k]) * direction->source->largest + (float)fabs(pivot);
        direction->reach = GSEL_MAX(direction->reach, reach);
    }
    double mean_pivot = pivot_sum / outcome->levels;
    line->linear += GSEL_INTERCEPT_PRECISION * (product - sum * mean_pivot);
    line->quadratic = GSEL_INTERCEPT_PRECISION * (squares - pivot_sum * mean_pivot);
}

/* Finishes a line that has its source and pivots. `statistic` is NULL if it is not known. */
static void complete(gsel_line *line, int part, const float *statistic)
{
    gsel_mixed_regression *regression = line->regression;
    const gsel_outcome *outcome = regression->outcome;
    const gsel_row_kernels *kernels = regression->work->kernels;
    const float *values = line->direction.source->values, *weights = outcome->row_weights;
    const float *ones = regression->sources[regression->work->columns - 1].values;
    size_t height = outcome->height;
    gsel_mixed_load(regression);
    line->linear = statistic
                       ? *statistic
                       : kernels->product(outcome->responses + part * height, values, ones, height);
    if (outcome->discrete) {
        line->direction.steps = outcome->steps + part * outcome->levels;
        add_intercept_terms(line);
    } else {
        double kappa = regression->coefficients.intercepts[GSEL_KAPPA];
        line->linear -= kernels->product(weights, values, regression->cells, height) / kappa;
        line->quadratic = kernels->product(weights, values, values, height) / kappa;
    }
}

gsel_line gsel_line_of_weight(gsel_mixed_regression *regression, int part, int source)
{
    const gsel_guide *guide = regression->guide;
    const gsel_score_column *from = &regression->sources[source];
    size_t at = (size_t)part * regression->work->columns + source;
    gsel_line line = {
        regression, &regression->coefficients.weights[at],
        .direction = {from, .pivots = guide->pivots + at * regression->outcome->levels}};
    if (gsel_outcome_varies(regression->outcome))
        complete(&line, part, from->has_gaps ? NULL : &guide->statistics[at]);
    return line;
}

gsel_line gsel_line_of_weights(gsel_mixed_regression *regression, const int *columns,
                               const float *shares, int count, gsel_score_column *combined,
                               float *pivots)
{
    int levels = regression->outcome->levels;
    gsel_predictors *list = &regression->work->predictors;
    memset(pivots, 0, levels * sizeof *pivots);
    combined->largest = 0;
    list->ends[0] = count;
    for (int i = 0; i < count; i++) {
        const gsel_score_column *source = &regression->sources[columns[i]];
        list->values[i] = source->values;
        list->weights[i] = shares[i];
        combined->largest += fabsf(shares[i]) * source->largest;
        for (int k = 1; k < levels; k++)
            pivots[k] += shares[i] * regression->guide->pivots[columns[i] * levels + k];
    }
    regression->work->kernels->combine(list, 0, combined->values, regression->outcome->height);
    gsel_line line = {regression, .direction = {combined, .pivots = pivots}};
    if (gsel_outcome_varies(regression->outcome))
        complete(&line, 0, NULL);
    return line;
}

gsel_line gsel_line_of_intercepts(gsel_mixed_regression *regression, const float *move)
{
    static const float no_steps[GSEL_MOST_LEVELS];
    gsel_line line = {regression, .direction = {&regression->sources[regression->work->columns - 1],
                                                no_steps, move}};
    gsel_mixed_load(regression);
    add_intercept_terms(&line);
    return line;
}

static void lower_intercepts(const gsel_line *line, float t, float *intercepts)
{
    for (int k = 1; k < line->regression->outcome->levels; k++)
        intercepts[k] -= t * line->direction.pivots[k];
}

/* For a step too long for the stored probabilities: a copy of the regression, in the workspace. */
static gsel_mixed_regression copy_after(const gsel_line *line, float t)
{
    gsel_mixed_regression copy = *line->regression;
    gsel_coefficients own = copy.coefficients;
    copy.coefficients = copy.work->coefficients;
    copy.cells = copy.work->cells;
    gsel_coefficients_copy(copy.outcome, copy.work->columns, own, copy.coefficients);
    lower_intercepts(line, t, copy.coefficients.intercepts);
    if (line->weight)
        copy.coefficients.weights[line->weight - own.weights] += t;
    return copy;
}

static double log_normalisers_after(const gsel_line *line, float t)
{
    gsel_mixed_regression copy = copy_after(line, t);
    return fill_cells(&copy, true);
}

gsel_line_slopes gsel_line_slopes_at(const gsel_line *line, float t)
{
    const gsel_mixed_regression *regression = line->regression;
    const gsel_row_kernels *kernels = regression->work->kernels;
    gsel_cumulants sums = {0};
    if (!gsel_line_reaches(line, t)) {
        gsel_mixed_regression copy = copy_after(line, t);
        fill_cells(&copy, false);
        sums = kernels->cumulants(copy.outcome, copy.cells, &line->direction, 0);
    } else if (line->direction.reach > 0) {
        sums = kernels->cumulants(regression->outcome, regression->cells, &line->direction, t);
    }
    float power = regression->work->power;
    return (gsel_line_slopes){power * (float)(line->linear - t * line->quadratic - sums.mean),
                              power * (float)(line->quadratic + sums.variance), power * sums.third};
}

float gsel_line_log_ratio(const gsel_line *line, float t)
{
    const gsel_mixed_regression *regression = line->regression;
    double growth = 0;
    if (!gsel_line_reaches(line, t))
        growth = log_normalisers_after(line, t) - log_normalisers_after(line, 0);
    else if (line->direction.reach > 0)
        growth = regression->work->kernels->growth(regression->outcome, regression->cells,
                                                   &line->direction, t);
    return regression->work->power * (float)(t * (line->linear - t * line->quadratic / 2) - growth);
}

void gsel_line_move(const gsel_line *line, float t, float weight)
{
    gsel_mixed_regression *regression = line->regression;
    const gsel_outcome *outcome = regression->outcome;
    const gsel_row_kernels *kernels = regression->work->kernels;
    if (line->weight)
        *line->weight = weight;
    lower_intercepts(line, t, regression->coefficients.intercepts);
    if (!gsel_line_reaches(line, t) || !gsel_outcome_varies(outcome))
        regression->loaded = false;
    else if (!outcome->discrete)
        kernels->add(t, line->direction.source->values, regression->cells, outcome->height);
    else if (line->direction.reach > 0)
        kernels->step(outcome, regression->cells, &line->direction, t);
}
