#include "numeric/chances.h"

#include "numeric/vector.h"

typedef double vwide __attribute__((vector_size(8 * GSEL_LANES)));

GSEL_INLINE vfloat load_lanes(const double *from, size_t lanes)
{
    vwide values = {0};
    memcpy(&values, from, lanes * sizeof *from);
    return __builtin_convertvector(values, vfloat);
}

GSEL_INLINE void store_lanes(double *to, vfloat values, size_t lanes)
{
    vwide wide = __builtin_convertvector(values, vwide);
    memcpy(to, &wide, lanes * sizeof *to);
}

GSEL_INLINE vfloat log_odds(const gsel_level_model *model, int level, vfloat predictor)
{
    return (float)model->intercepts[level] + (float)model->scores[level] * predictor;
}

/* A level this far below the likeliest has no chance, so that no product is subnormal. */
static const float LEAST_LOG_ODDS = -40;

/* For `lanes` rows, of `rows` in all. */
GSEL_INLINE void find_chances(const gsel_level_model *model, const double *predictors, size_t lanes,
                              size_t rows, double *chances, double *means, double *variances)
{
    vfloat predictor = load_lanes(predictors, lanes), odds[GSEL_MOST_MODEL_LEVELS];
    vfloat highest = log_odds(model, 0, predictor), total = {0}, mean = {0}, variance = {0};
    for (int level = 1; level < model->levels; level++)
        highest = vmax(highest, log_odds(model, level, predictor));
    for (int level = 0; level < model->levels; level++) {
        vfloat relative = log_odds(model, level, predictor) - highest;
        total += odds[level] = vmasked(relative > LEAST_LOG_ODDS, vexp(relative));
        mean += odds[level] * (float)model->scores[level];
    }
    vfloat share = 1 / total;
    mean *= share;
    for (int level = 0; level < model->levels; level++) {
        vfloat chance = odds[level] * share, deviation = (float)model->scores[level] - mean;
        variance += chance * deviation * deviation;
        store_lanes(chances + level * rows, chance, lanes);
    }
    store_lanes(means, mean, lanes);
    store_lanes(variances, variance, lanes);
}

void GSEL_KERNEL(gsel_level_chances)(const gsel_level_model *model, const double *predictors,
                                     size_t rows, double *chances, double *means, double *variances)
{
    size_t row = 0;
    for (; row + GSEL_LANES <= rows; row += GSEL_LANES)
        find_chances(model, predictors + row, GSEL_LANES, rows, chances + row, means + row,
                     variances + row);
    if (row < rows)
        find_chances(model, predictors + row, rows - row, rows, chances + row, means + row,
                     variances + row);
}
