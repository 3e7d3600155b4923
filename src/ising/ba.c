#include "ising/nodewise.h"
#include "mcmc/linking.h"

const gsel_method gsel_ba = {
    .name = "ba",
    .summary = "Bayesian node-conditional regressions, with independent edges",
    .revision = 1,
    .kind = GSEL_BINARY,
    .takes_groups = true,
    .takes_missing = true,
    .spans_ranks = true,
    .settings = {gsel_independent_settings, gsel_nodewise_slab_settings, gsel_chain_settings},
    .cost = gsel_nodewise_cost,
    .fit = gsel_nodewise_fit_published,
};
