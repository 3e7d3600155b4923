/* The sparse Gaussian conditional model (Wytock and Kolter 2013). */
#include "lasso/precision_path.h"
#include "lasso/tuning.h"

enum { MAX_COVARIATES = 10000 }; /* their correlations are held three times over */

static gsel_status check(const gsel_shape *shape, const gsel_settings *settings, gsel_error *err)
{
    (void)settings;
    if (shape->covariates > MAX_COVARIATES)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "takes at most %d covariates, and these data have %d; antac takes more",
                         MAX_COVARIATES, shape->covariates);
    return GSEL_OK;
}

static gsel_cost cost(const gsel_shape *shape, const gsel_settings *settings)
{
    (void)settings;
    double p = shape->p, size = p + shape->covariates, n = (double)shape->n;
    return (gsel_cost){.seconds = size * (p * (1e-6 + 2e-8 * p) + size * (1e-7 + 1e-10 * n)),
                       .bytes = size * (24 * size + 24 * p + 8 * n)};
}

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    return gsel_precision_path_fit(job, true, estimate, err);
}

const gsel_method gsel_condit = {
    .name = "condit",
    .summary = "a lasso on the conditional precision and the covariates' effects together",
    .revision = 1,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_covariates = true,
    .settings = {gsel_tuning_settings},
    .check = check,
    .cost = cost,
    .fit = fit,
};
