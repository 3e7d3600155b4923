/* ba and bal: the thesis's node-conditional model, with independent or linked edges. */
#include "likelihood/logistic.h"
#include "prior/settings.h"
#include "prior/table.h"
#include "select/nodewise.h"

/* Single-precision odds hold the weights that wider slabs would allow only approximately. */
static const gsel_setting slab_settings[] = {
    {"slab_variance", GSEL_REAL, "2", 1e-4, 100,
     .help = "prior variance of the intercept and of each weight that is not zero"},
    {0},
};

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    const gsel_prior *prior = gsel_prior_named(gsel_prior_listed(job->settings), job->simd);
    gsel_nodewise_model model = {&gsel_uncentred_logistic, prior,
                                 .prior_plan.slab_variance =
                                     gsel_settings_number(job->settings, "slab_variance")};
    return gsel_nodewise_fit(job, model, estimate, err);
}

static gsel_status check(const gsel_shape *shape, const gsel_settings *settings, gsel_error *err)
{
    return gsel_prior_check(gsel_prior_listed(settings), shape, err);
}

const gsel_method gsel_ba = {
    .name = "ba",
    .summary = "Bayesian node-conditional regressions, with independent edges",
    .revision = 4,
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .takes_missing = true,
    .spans_ranks = true,
    .settings = {gsel_independent_settings, slab_settings, gsel_chain_settings},
    .likelihood = &gsel_uncentred_logistic,
    .cost = gsel_nodewise_cost,
    .fit = fit,
};

const gsel_method gsel_bal = {
    .name = "bal",
    .summary = "Bayesian node-conditional regressions, with a prior that links the groups",
    .revision = 4,
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .takes_missing = true,
    .spans_ranks = true,
    .settings = {gsel_linking_settings, slab_settings, gsel_chain_settings},
    .likelihood = &gsel_uncentred_logistic,
    .check = check,
    .cost = gsel_nodewise_cost,
    .fit = fit,
};
