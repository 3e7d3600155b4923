/* Asymptotically normal estimation with thresholding after adjusting covariates (Chen, Ren, Zhao
 * and Zhou 2016). */
#include "lasso/antac.h"

static const gsel_setting own_settings[] = {
    {.name = "threshold",
     .type = GSEL_REAL,
     .preset = "2",
     .min = 0,
     .max = 1e6,
     .help = "an edge's statistic must exceed 2 * threshold * log(variables)"},
    {0},
};

static gsel_cost cost(const gsel_shape *shape, const gsel_settings *settings)
{
    (void)settings;
    double p = shape->p, n = (double)shape->n, covariates = shape->covariates;
    return (gsel_cost){.seconds = p * (1e-9 * n * covariates + p * (1e-7 + 1e-10 * n)),
                       .bytes = 36 * p * p + 8 * n * (p + covariates)};
}

const gsel_method gsel_antac = {
    .name = "antac",
    .summary = "scaled lassos that remove the covariates, then a test for each pair",
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_covariates = true,
    .settings = {own_settings},
    .cost = cost,
    .fit = gsel_antac_fit,
};
