#include "compare/binary_fit.h"

#include "numeric/vector.h"

/* So that no product is subnormal. */
static const float LARGEST_LOG_ODDS = 30;

GSEL_INLINE void find_odds_against(float intercept, const float *predictors, size_t lanes,
                                   float *against)
{
    vfloat values = {0};
    memcpy(&values, predictors, lanes * sizeof *predictors);
    values = vexp(vlimit(-intercept - values, LARGEST_LOG_ODDS));
    memcpy(against, &values, lanes * sizeof *against);
}

void GSEL_KERNEL(gsel_binary_fit_update)(const gsel_binary_fit *fit)
{
    const float *ranks = fit->ranks, *weights = fit->weights;
    float *residuals = fit->residuals, *variances = fit->variances, *against = variances;
    float intercept = (float)(fit->intercepts[1] - fit->intercepts[0]), zeros = 0, ones = 0;
    size_t rows = fit->rows, row = 0;
    for (; row + GSEL_LANES <= rows; row += GSEL_LANES)
        find_odds_against(intercept, fit->predictors + row, GSEL_LANES, against + row);
    find_odds_against(intercept, fit->predictors + row, rows - row, against + row);
#pragma omp simd reduction(+ : zeros, ones)
    for (size_t i = 0; i < rows; i++) {
        float expected = weights[i] / (1 + against[i]);
        ones += expected;
        zeros += expected * against[i];
    }
    double rises[2] = {fit->counts[0] / zeros, fit->counts[1] / ones};
    for (int level = 0; level < 2; level++)
        fit->intercepts[level] += log(rises[level]);
    float factor = (float)(rises[0] / rises[1]);
#pragma omp simd
    for (size_t i = 0; i < rows; i++) {
        float one = 1 / (1 + factor * against[i]), zero = factor * against[i] * one;
        residuals[i] = weights[i] * (ranks[i] * zero - (1 - ranks[i]) * one);
        variances[i] = weights[i] * one * zero;
    }
}
