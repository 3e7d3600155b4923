/* Decomposable graphs and predictors under conjugate priors (Bhadra and Mallick 2013).
 * See docs/maths/obfbf.md. */
#include "decomposable/fit.h"
#include "mcmc/chains.h"

static const gsel_setting settings[] = {
    {"prior_df", GSEL_REAL, "3", 0, 1e6, true,
     .help = "degrees of freedom of the hyper-inverse Wishart prior"},
    {"prior_scale", GSEL_REAL, NULL, 0, 1e6, true,
     .help = "its scale, for standardised responses; 1, or less if predictors explain nearly all"},
    {"coefficient_scale", GSEL_REAL, NULL, 0, 1e6, true,
     .help = "prior variance of a standardised coefficient, over the residual variance; 1, or more "
             "if predictors explain nearly all"},
    {0},
};

const gsel_method gsel_hypert = {
    .name = "hypert",
    .summary = "a Gaussian graph and its predictors under a hyper-inverse Wishart prior",
    .revision = 3,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_covariates = true,
    .spans_ranks = true,
    .settings = {settings, gsel_covariate_settings, gsel_chain_settings},
    .check = gsel_covariate_check,
    .cost = gsel_covariate_cost,
    .fit = gsel_covariate_fit,
};
