/* Objective Bayes selection by fractional Bayes factors (Consonni, La Rocca and Peluso 2017).
 * See docs/maths/obfbf.md. */
#include "decomposable/fit.h"
#include "mcmc/chains.h"

static const gsel_setting settings[] = {
    {"graph", GSEL_CHOICE, "decomposable", .choices = "decomposable, dag",
     .help = "the graphs searched"},
    {"training", GSEL_CHOICE, "residual", .choices = "residual, common, literal",
     .help = "the prior's training sample: max_predictors + 2 rows, as a fraction of the residual "
             "degrees of freedom or of the rows; or, as published, the set's size + 2"},
    {0},
};

const gsel_method gsel_obfbf = {
    .name = "obfbf",
    .summary = "objective Bayes choice of a Gaussian graph and of the predictors to adjust for",
    .revision = 4,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_covariates = true,
    .spans_ranks = true,
    .settings = {settings, gsel_covariate_settings, gsel_chain_settings},
    .check = gsel_covariate_check,
    .cost = gsel_covariate_cost,
    .fit = gsel_covariate_fit,
};
