#include "ising/nodewise.h"
#include "mcmc/linking.h"

const gsel_method gsel_bal = {
    .name = "bal",
    .summary = "Bayesian node-conditional regressions, with a prior that links the groups",
    .revision = 1,
    .kind = GSEL_BINARY,
    .takes_groups = true,
    .takes_missing = true,
    .spans_ranks = true,
    .settings = {gsel_linking_settings, gsel_nodewise_slab_settings, gsel_chain_settings},
    .check = gsel_linking_check,
    .cost = gsel_nodewise_cost,
    .fit = gsel_nodewise_fit_published,
};
