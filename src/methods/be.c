/* `be` and `bel`: the exact Ising likelihood, with independent or linked priors on the edges. */
#include "ising/exact_fit.h"
#include "mcmc/sampler.h"
#include "prior/settings.h"

static const gsel_setting exact_settings[] = {
    {"prior_count", GSEL_REAL, "4", 0.001, 1e6,
     .help = "imaginary rows in the prior on the weights, in which the variables are independent"},
    {0},
};

const gsel_method gsel_be = {
    .name = "be",
    .summary = "exact Ising likelihood with independent edges, for up to 25 variables",
    .revision = 2,
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .settings = {gsel_independent_settings, exact_settings, gsel_chain_settings},
    .check = gsel_exact_check,
    .cost = gsel_exact_cost,
    .fit = gsel_exact_fit,
};

const gsel_method gsel_bel = {
    .name = "bel",
    .summary = "exact Ising likelihood with edges linked across groups, for up to 25 variables",
    .revision = 2,
    .kind = GSEL_BINARY,
    .weight_scale = GSEL_LOG_ODDS_RATIO,
    .takes_groups = true,
    .settings = {exact_settings, gsel_linking_settings, gsel_chain_settings},
    .check = gsel_exact_check,
    .cost = gsel_exact_cost,
    .fit = gsel_exact_fit,
};
