/* `sl` and `dssl`: a logistic lasso for each node, in each group apart (Ravikumar, Wainwright and
 * Lafferty 2010) or data-shared over all groups (Ballout and Viallon 2019). `shared-lasso` is
 * the latter for continuous data (Ollier and Viallon 2017). */
#include "lasso/nodewise.h"
#include "lasso/tuning.h"
#include "profile/margins.h"

static const gsel_setting rule_settings[] = {
    {.name = "rule",
     .type = GSEL_CHOICE,
     .preset = "and",
     .choices = "and, or",
     .help = "whether an edge needs both of its regressions to select it, or either"},
    {0},
};

static const gsel_setting sharing_settings[] = {
    {.name = "sharing",
     .type = GSEL_REAL,
     .min = 1e-3,
     .max = 1e3,
     .help = "the penalty on a group's own coefficients, relative to that on the shared ones; "
             "by default 1 / sqrt(groups)"},
    {0},
};

static gsel_status fit_binary(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    return gsel_nodewise_lasso_fit(job, NULL, estimate, err);
}

static gsel_status fit_continuous(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_sample sample;
    gsel_status status = gsel_margins_sample(&sample, job, NULL, estimate, &arena, err);
    if (status == GSEL_OK) {
        gsel_linear_lasso_standardise(job->data, sample.cross);
        gsel_linear_moments moments = {sample.cross, sample.inflation};
        status = gsel_nodewise_lasso_fit(job, &moments, estimate, err);
    }
    gsel_arena_free(&arena);
    return status;
}

const gsel_method gsel_sl = {
    .name = "sl",
    .summary = "a logistic lasso for each node, in each group apart",
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .settings = {gsel_tuning_settings, rule_settings},
    .cost = gsel_nodewise_lasso_cost,
    .fit = fit_binary,
};

const gsel_method gsel_dssl = {
    .name = "dssl",
    .summary = "a logistic lasso for each node, with coefficients shared between groups",
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .settings = {gsel_tuning_settings, rule_settings, sharing_settings},
    .cost = gsel_nodewise_lasso_cost,
    .fit = fit_binary,
};

const gsel_method gsel_shared_lasso = {
    .name = "shared-lasso",
    .summary = "a linear lasso for each node, with coefficients shared between groups",
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_groups = true,
    .settings = {gsel_tuning_settings, rule_settings, sharing_settings, gsel_margin_settings},
    .cost = gsel_nodewise_lasso_cost,
    .fit = fit_continuous,
};
