/* `glasso`, the graphical lasso (Friedman, Hastie and Tibshirani 2008), and `lowrank`, which takes
 * a matrix of low rank from the sparse one (Chandrasekaran, Parrilo and Willsky 2012). */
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
    return gsel_precision_path_fit(job, false, estimate, err);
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

enum { MAX_LOWRANK_VARIABLES = 2500 }; /* every iteration is an eigendecomposition */

static const gsel_setting lowrank_settings[] = {
    {.name = "rank_penalty",
     .type = GSEL_REAL,
     .min = 1e-3,
     .max = 1e6,
     .help = "the penalty on the latent part's trace, in units of lambda * sqrt(variables); "
             "by default the criterion chooses among 0.25, 0.5 and 1"},
    {0},
};

static gsel_status lowrank_check(const gsel_shape *shape, const gsel_settings *settings,
                                 gsel_error *err)
{
    (void)settings;
    if (shape->p > MAX_LOWRANK_VARIABLES)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "takes at most %d variables, and these data have %d; glasso takes more",
                         MAX_LOWRANK_VARIABLES, shape->p);
    return GSEL_OK;
}

static gsel_cost lowrank_cost(const gsel_shape *shape, const gsel_settings *settings)
{
    (void)settings;
    double p = shape->p, n = (double)shape->n;
    return (gsel_cost){.seconds = p * p * (2e-5 + 2e-7 * p + 1e-10 * n),
                       .bytes = p * (230 * p + 8 * n)};
}

const gsel_method gsel_lowrank = {
    .name = "lowrank",
    .summary = "the graphical lasso with latent variables; ignores covariates",
    .revision = 1,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_covariates = true,
    .settings = {gsel_tuning_settings, lowrank_settings},
    .check = lowrank_check,
    .cost = lowrank_cost,
    .fit = fit,
};
