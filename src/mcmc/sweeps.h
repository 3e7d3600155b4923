/* Spreads a sampler's sweeps over a team. Every arrangement gives the same bits. */
#ifndef GSEL_MCMC_SWEEPS_H
#define GSEL_MCMC_SWEEPS_H

#include "mcmc/sampler.h"

/* Borrows the sampler and the team. */
typedef struct gsel_sweeper {
    const gsel_sampler *sampler;
    const gsel_team *team;
    int chains;
    int64_t burn_in;
    size_t chain_blocks, first_owned, end_owned; /* this rank's are [first, end) */
    size_t chain_stride;
    int64_t *counts; /* [threads][chains][chain_stride] */
    int64_t age, end_age;
} gsel_sweeper;

gsel_sweeper gsel_sweeper_new(const gsel_sampler *sampler, int64_t burn_in, gsel_arena *arena);

/* Makes the sweeps of every chain from `age` up to `end_age`. */
void gsel_sweeper_run(gsel_sweeper *sweeper, int64_t age, int64_t end_age);

/* One chain's sums of probabilities over the team, since the last call. */
void gsel_sweeper_collect(const gsel_sweeper *sweeper, int chain, int64_t *sums);

/* Brings every chain block's states to every rank. */
void gsel_sweeper_gather(const gsel_sweeper *sweeper);

#endif
