/* The thesis's prior on a slot's pattern of indicators across groups, with each slot's sparsity
 * integrated out. Without linking settings it is independent Bernoulli(edge_prior). A pattern has
 * bit x set where group x has the edge. */
#ifndef GSEL_MCMC_LINKING_H
#define GSEL_MCMC_LINKING_H

#include "base/rng.h"
#include "mcmc/chains.h"

/* edge_prior; and nu_a, nu_b, theta_shape, theta_rate and link_prior. A method lists one of them.
 */
extern const gsel_setting gsel_independent_settings[], gsel_linking_settings[];

/* Updating the links takes sums over all 2^q patterns. */
enum { GSEL_MAX_LINKED_GROUPS = 12 };

typedef struct gsel_linking gsel_linking;

/* Whether the settings are the linking ones. */
bool gsel_linking_links_groups(const gsel_settings *settings);

/* A method's `check`. */
gsel_status gsel_linking_check(const gsel_shape *shape, const gsel_settings *settings,
                               gsel_error *err);

/* The prior of every chain, on `slots` slots. Sets sampler->counts, adds the links to
 * sampler->probabilities, and fills `state`. Check the arena before use. */
gsel_linking *gsel_linking_new(const gsel_job *job, size_t slots, gsel_sampler *sampler,
                               gsel_state *state, gsel_arena *arena);

/* Prior log odds of the edge in `group`, given the pattern's other bits. */
double gsel_linking_log_odds(const gsel_linking *linking, int chain, uint64_t pattern, int group);

/* The probability of each of the 2^q patterns; NULL if the groups are independent. */
const double *gsel_linking_patterns(const gsel_linking *linking, int chain);

/* Up to a constant. */
double gsel_linking_log_prior(const gsel_linking *linking, int chain, uint64_t pattern);

/* Call once a sweep for every slot whose pattern is not empty. */
void gsel_linking_count(const gsel_linking *linking, uint64_t pattern, int64_t *counts);

/* The parts of a sampler's update_shared and collect that concern the links. */
void gsel_linking_update(gsel_linking *linking, const gsel_step *step, const int64_t *counts);
void gsel_linking_collect(gsel_linking *linking, const gsel_step *step, int64_t *sums);

/* Adds the link fields and returns where gsel_chains_run should put its `rest`. */
double *gsel_linking_report(const gsel_linking *linking, gsel_estimate *estimate);

#endif
