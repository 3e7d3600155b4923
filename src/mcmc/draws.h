/* Posterior draws of edge weights in bounded memory, and the intervals and differences that they
 * give. Only nonzero weights are stored; when a store fills, every other draw is dropped
 * and it keeps half as many from then on. */
#ifndef GSEL_MCMC_DRAWS_H
#define GSEL_MCMC_DRAWS_H

#include "mcmc/chains.h"

typedef struct gsel_draws {
    const gsel_team *team; /* borrowed */
    int p, q, chains;
    int nodes_per_unit; /* 0 for a whole graph; otherwise both of its nodes draw a weight */
    bool allows_ties;   /* set if the model lets groups share a weight exactly */
    size_t capacity;    /* entries per store; 0 if the job wants no weights */
    gsel_state stores;
} gsel_draws;

/* Check the arena before use, and put the returned state in the sampler's. */
gsel_state gsel_draws_init(gsel_draws *draws, const gsel_job *job, gsel_arena *arena);

/* The same with a store for every node. A step then names one as piece * nodes_per_unit + the
 * node's place in its unit. */
gsel_state gsel_draws_init_by_node(gsel_draws *draws, const gsel_job *job, int nodes_per_unit,
                                   gsel_arena *arena);

/* Whether this sweep's weights are wanted. If so, add the nonzero ones. Any random numbers spent on
 * them must come from a generator of their own, or wanting weights would change the chain. */
bool gsel_draws_begin(gsel_draws *draws, const gsel_step *step);
void gsel_draws_add(gsel_draws *draws, const gsel_step *step, int group, size_t pair, float weight);

/* Fills the estimates and 95% intervals of weights and, with several groups, the differences.
 * Two weights differ in a draw unless they are the same float. A model without ties holds that all
 * nonzero weights differ, whatever the data, so it gets no probabilities of a difference. */
gsel_status gsel_draws_report(const gsel_draws *draws, gsel_estimate *estimate, gsel_error *err);

#endif
