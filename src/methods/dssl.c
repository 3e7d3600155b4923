/* The data-shared logistic lasso (Ballout and Viallon 2019), one per node over all groups. */
#include <math.h>

#include "lasso/nodewise.h"
#include "lasso/tuning.h"

static const gsel_setting settings[] = {
    {.name = "sharing",
     .type = GSEL_REAL,
     .min = 1e-3,
     .max = 1e3,
     .help = "the penalty on a group's own coefficients, relative to that on the shared ones; "
             "by default 1 / sqrt(groups)"},
    {0},
};

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    double prior = gsel_settings_number_or(job->settings, "sharing", 1 / sqrt(job->data->shape.q));
    return gsel_nodewise_lasso_fit(job, true, prior, estimate, err);
}

const gsel_method gsel_dssl = {
    .name = "dssl",
    .summary = "a logistic lasso for each node, with coefficients shared between groups",
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .settings = {gsel_tuning_settings, gsel_nodewise_lasso_settings, settings},
    .cost = gsel_nodewise_lasso_cost,
    .fit = fit,
};
