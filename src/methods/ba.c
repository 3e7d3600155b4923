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

static gsel_status fit_under(const char *prior, const gsel_job *job, gsel_estimate *estimate,
                             gsel_error *err)
{
    gsel_nodewise_model model = {&gsel_uncentred_logistic, gsel_prior_named(prior, job->simd),
                                 .prior_plan.slab_variance =
                                     gsel_settings_number(job->settings, "slab_variance")};
    return gsel_nodewise_fit(job, model, estimate, err);
}

static gsel_status fit_independent(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    return fit_under("independent", job, estimate, err);
}

static gsel_status fit_linked(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    return fit_under("linking", job, estimate, err);
}

static gsel_status check_linked(const gsel_shape *shape, const gsel_settings *settings,
                                gsel_error *err)
{
    (void)settings;
    return gsel_prior_check("linking", shape, err);
}

const gsel_method gsel_ba = {
    .name = "ba",
    .summary = "Bayesian node-conditional regressions, with independent edges",
    .revision = 2,
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .takes_missing = true,
    .spans_ranks = true,
    .settings = {gsel_independent_settings, slab_settings, gsel_chain_settings},
    .likelihood = &gsel_uncentred_logistic,
    .cost = gsel_nodewise_cost,
    .fit = fit_independent,
};

const gsel_method gsel_bal = {
    .name = "bal",
    .summary = "Bayesian node-conditional regressions, with a prior that links the groups",
    .revision = 2,
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .takes_missing = true,
    .spans_ranks = true,
    .settings = {gsel_linking_settings, slab_settings, gsel_chain_settings},
    .likelihood = &gsel_uncentred_logistic,
    .check = check_linked,
    .cost = gsel_nodewise_cost,
    .fit = fit_linked,
};
