/* The graphical lasso (Friedman, Hastie and Tibshirani 2008). */
#include "lasso/precision_path.h"
#include "lasso/tuning.h"

static gsel_cost cost(const gsel_shape *shape, const gsel_settings *settings)
{
    (void)settings;
    double p = shape->p, n = (double)shape->n;
    return (gsel_cost){.seconds = p * p * (5e-7 + 5e-9 * p + 1e-10 * n),
                       .bytes = p * (48 * p + 8 * n)};
}

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    return gsel_precision_path_fit(job, GSEL_SPARSE, estimate, err);
}

const gsel_method gsel_glasso = {
    .name = "glasso",
    .summary = "the graphical lasso; ignores covariates",
    .revision = 1,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_covariates = true,
    .settings = {gsel_tuning_settings},
    .cost = cost,
    .fit = fit,
};
