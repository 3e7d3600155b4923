#include "mixed/regression.h"

#include <string.h>

/* A series serves a step if its next term should be under this, which is below the rounding of a
 * pass over many rows. */
static const float SERIES_ERROR = 1e-3f, LONGEST_SERIES_REACH = 4;

/* Tuning: a pass over this many rows costs about as much as looking up one. */
enum { ROWS_PER_GAP = 16 };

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

/* The sum of the responses times the source. `observed` is that sum without the source's imputed
 * rows, or NULL if it is not known. */
static double statistic_of(const gsel_line *line, int part, const float *observed)
{
    const gsel_mixed_regression *regression = line->regression;
    const gsel_outcome *outcome = regression->outcome;
    const gsel_score_column *source = line->direction.source;
    const float *responses = outcome->responses + part * outcome->height;
    if (!observed || source->gap_count * ROWS_PER_GAP > outcome->rows)
        return regression->work->kernels->product(
            responses, source->values, regression->sources[regression->work->columns - 1].values,
            outcome->height);
    double sum = *observed;
    for (size_t i = 0; i < source->gap_count; i++)
        sum += responses[source->gaps[i]] * source->values[source->gaps[i]];
    return sum;
}

/* Finishes a line that has its source and pivots. */
static void complete(gsel_line *line, int part, const float *statistic)
{
    gsel_mixed_regression *regression = line->regression;
    const gsel_outcome *outcome = regression->outcome;
    const gsel_row_kernels *kernels = regression->work->kernels;
    const float *values = line->direction.source->values, *weights = outcome->row_weights;
    size_t height = outcome->height;
    gsel_mixed_load(regression);
    line->linear = statistic_of(line, part, statistic);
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
        complete(&line, part, &guide->statistics[at]);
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
                                                no_steps, .pivots = move}};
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

/* The sixth cumulant is taken as large as if the moments went on growing as from the second to the
 * fourth, which they do for a rare level; for others it is smaller. */
void gsel_line_expand(gsel_line *line)
{
    const gsel_mixed_regression *regression = line->regression;
    if (line->direction.reach == 0)
        return;
    line->series =
        regression->work->kernels->series(regression->outcome, regression->cells, &line->direction);
    float fourth = line->series.fourth_moment, sixth = fourth * fourth / line->series.cumulants[1];
    line->series_limit = 720 * SERIES_ERROR / sixth;
}

/* A series says little of levels that are all but impossible now, so the reach is limited too. */
static bool is_short(const gsel_line *line, float t)
{
    float cube = t * t * t;
    return cube * cube < line->series_limit &&
           fabsf(t) * line->direction.reach < LONGEST_SERIES_REACH;
}

/* The series' derivative of this order, at t. */
static float series_at(const gsel_growth_series *series, int order, float t)
{
    static const float inverses[GSEL_SERIES_ORDER + 1] = {1, 1 / 2.0f, 1 / 3.0f, 1 / 4.0f,
                                                          1 / 5.0f};
    float sum = 0;
    for (int k = GSEL_SERIES_ORDER; k >= order; k--)
        sum = (k > 0 ? series->cumulants[k - 1] : 0) + sum * t * inverses[k - order];
    return sum;
}

gsel_line_slopes gsel_line_slopes_at(const gsel_line *line, float t)
{
    const gsel_mixed_regression *regression = line->regression;
    const gsel_row_kernels *kernels = regression->work->kernels;
    gsel_cumulants sums = {0};
    if (is_short(line, t)) {
        sums = (gsel_cumulants){series_at(&line->series, 1, t), series_at(&line->series, 2, t),
                                series_at(&line->series, 3, t)};
    } else if (!gsel_line_reaches(line, t)) {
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
    if (is_short(line, t))
        growth = series_at(&line->series, 0, t);
    else if (!gsel_line_reaches(line, t))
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
