/* Runs any sampler: several chains over a team, burn-in, Monte Carlo errors, the stopping rule,
 * traces and checkpoints. */
#ifndef GSEL_MCMC_CHAINS_H
#define GSEL_MCMC_CHAINS_H

#include "mcmc/sampler.h"

/* Burn-in plus kept sweeps over all chains, for a cost estimate, given how many kept sweeps per
 * chain usually reach the default tolerance. */
double gsel_chains_expected_sweeps(const gsel_settings *settings, double burn_in, double usual);

/* On rank 0, fills the tracked fields, the edges' errors and selection, and the trace; afterwards
 * that rank holds every state that is not private. Every rank gets the diagnostics that
 * docs/maths/errors-and-stopping.md lists. `ready` is the status of the sampler's set-up, so that a
 * failure on one rank ends them all. */
gsel_status gsel_chains_run(const gsel_sampler *sampler, gsel_status ready, gsel_estimate *estimate,
                            gsel_error *err);

#endif
