/* Posterior draws of edge weights in bounded memory, and the intervals and differences that they
 * give. Only nonzero weights are stored; when a store fills, every other draw is dropped
 * and it keeps half as many from then on. */
#ifndef GSEL_MCMC_DRAWS_H
#define GSEL_MCMC_DRAWS_H

#include "mcmc/sampler.h"

typedef struct gsel_draws {
    const gsel_team *team;         /* borrowed */
    const gsel_grouping *grouping; /* borrowed */
    int p, q, chains;
    int nodes_per_block; /* 0 for a whole graph; otherwise both of its nodes draw a weight */
    bool allows_ties;    /* set if the model lets groups share a weight exactly */
    bool keeps_graphs;   /* whether the estimate gets draws of whole graphs */
    size_t capacity;     /* entries per store; 0 if the job wants no weights */
    size_t store_size;
    gsel_state stores;
} gsel_draws;

/* Adds the stores to the sampler's states. Check the arena before use. */
gsel_draws gsel_draws_new(gsel_sampler *sampler, int nodes_per_block, gsel_arena *arena);

typedef struct gsel_draw_store gsel_draw;

/* A new draw of the node that has this place in the step's block, or of the whole graph; NULL if
 * this sweep's weights are not wanted. Add the nonzero ones. Any random numbers spent on them must
 * come from a generator of their own, or wanting weights would change the chain. */
gsel_draw *gsel_draws_begin(const gsel_draws *draws, const gsel_step *step, int place);
void gsel_draws_add(const gsel_draws *draws, gsel_draw *draw, int group, size_t pair, float weight);

/* Fills the estimates and 95% intervals of weights and, with several groups, the differences;
 * with crossed factors, also the probability that a weight depends on each; and for a job that
 * wants the posterior, the estimate's draws. Two weights differ in a draw unless they are the same
 * float. A model without ties holds that all nonzero weights differ, whatever the data, so it gets
 * no probabilities of a difference. */
gsel_status gsel_draws_report(const gsel_draws *draws, gsel_estimate *estimate, gsel_error *err);

#endif
