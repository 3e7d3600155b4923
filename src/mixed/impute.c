#include "mixed/impute.h"

#include <string.h>

#include "likelihood/inflation.h"

void gsel_imputations_place(const gsel_scored_data *scores, gsel_layout *layout,
                            gsel_score_column *sources)
{
    for (int i = 0; i < scores->q * scores->columns; i++) {
        size_t height = gsel_scored_outcome(scores, 0, i / scores->columns)->height;
        gsel_score_column *copy = &sources[i];
        *copy = scores->sources[i];
        if (copy->gap_count > 0)
            copy->values = GSEL_PLACE(layout, float, height);
        if (copy->gap_count > 0 && copy->table_length > 0)
            copy->codes = GSEL_PLACE(layout, int32_t, height);
    }
}

void gsel_imputations_start(const gsel_scored_data *scores, const gsel_score_column *sources)
{
    for (int i = 0; i < scores->q * scores->columns; i++) {
        size_t rows = gsel_scored_outcome(scores, 0, i / scores->columns)->rows;
        const gsel_score_column *copy = &sources[i];
        if (copy->gap_count == 0)
            continue;
        memcpy(copy->values, scores->sources[i].values, rows * sizeof *copy->values);
        for (size_t row = 0; copy->codes && row < rows; row++)
            for (int code = 0; code < copy->table_length; code++)
                if (copy->table[code] == copy->values[row])
                    copy->codes[row] = code;
    }
}

static float predictor_of(const gsel_predictors *list, int part, size_t row)
{
    float sum = 0;
    for (int i = part > 0 ? list->ends[part - 1] : 0; i < list->ends[part]; i++)
        sum += list->weights[i] * list->values[i][row];
    return sum;
}

static void draw_level(const gsel_mixed_regression *regression, const gsel_predictors *list,
                       size_t row, gsel_rng *rng)
{
    const gsel_outcome *outcome = regression->outcome;
    float log_odds[GSEL_MOST_LEVELS], highest = 0;
    double masses[GSEL_MOST_LEVELS];
    memcpy(log_odds, regression->coefficients.intercepts, outcome->levels * sizeof *log_odds);
    for (int part = 0; part < outcome->columns; part++) {
        float predictor = predictor_of(list, part, row);
        for (int k = 1; k < outcome->levels; k++)
            log_odds[k] += outcome->steps[part * outcome->levels + k] * predictor;
    }
    for (int k = 1; k < outcome->levels; k++)
        highest = GSEL_MAX(highest, log_odds[k]);
    for (int k = 0; k < outcome->levels; k++)
        masses[k] = expf(log_odds[k] - highest);
    int level = gsel_rng_choice(rng, masses, outcome->levels);
    for (int part = 0; part < outcome->columns; part++) {
        const gsel_score_column *own = &regression->sources[outcome->first_column + part];
        own->codes[row] = gsel_outcome_code(outcome, part, level);
        own->values[row] = own->table[own->codes[row]];
    }
}

static void draw_value(const gsel_mixed_regression *regression, const gsel_predictors *list,
                       size_t row, gsel_rng *rng)
{
    const float *own = regression->coefficients.intercepts;
    const gsel_score_column *column = &regression->sources[regression->outcome->first_column];
    float value = (own[GSEL_ALPHA] + predictor_of(list, 0, row)) / own[GSEL_KAPPA] +
                  (float)gsel_rng_normal(rng) / sqrtf(own[GSEL_KAPPA]);
    column->values[row] = fmaxf(fminf(value, column->largest), -column->largest);
}

/* A weight is on the scale of a partial correlation. */
static void inflate(const gsel_outcome *outcome, const gsel_predictors *list, float *inflations,
                    int responses)
{
    int count = list->ends[outcome->columns - 1];
    for (int i = 0; i < count; i++) {
        float inflation = gsel_inflation(list->weights[i] * list->weights[i], outcome->gap_count,
                                         outcome->rows - outcome->gap_count);
        for (int j = 0; j < count && list->columns[i] < responses; j++)
            if (list->columns[j] < responses)
                gsel_inflate(inflations, responses, list->columns[i], list->columns[j], inflation);
    }
}

void gsel_impute_node(const gsel_mixed_regression *regression, float *inflations, int responses,
                      gsel_rng *rng)
{
    const gsel_outcome *outcome = regression->outcome;
    if (outcome->gap_count == 0 || (outcome->discrete && outcome->levels == 0))
        return;
    const gsel_predictors *list = gsel_mixed_list(regression);
    for (size_t i = 0; i < outcome->gap_count; i++)
        (outcome->discrete ? draw_level : draw_value)(regression, list, outcome->gaps[i], rng);
    if (inflations)
        inflate(outcome, list, inflations, responses);
}
