/* Separate logistic lassos (Ravikumar, Wainwright and Lafferty 2010), one per node and group. */
#include "lasso/nodewise.h"
#include "lasso/tuning.h"

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    return gsel_nodewise_lasso_fit(job, false, 1, estimate, err);
}

const gsel_method gsel_sl = {
    .name = "sl",
    .summary = "a logistic lasso for each node, in each group apart",
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .settings = {gsel_tuning_settings, gsel_nodewise_lasso_settings},
    .cost = gsel_nodewise_lasso_cost,
    .fit = fit,
};
