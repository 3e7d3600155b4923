/* Spreads a sampler's sweeps over a team. Every arrangement gives the same bits.
 *
 * If the chains divide evenly among the ranks, or have one block each, they are dealt out whole,
 * and ranks exchange nothing during a batch. Otherwise each rank takes a run of blocks, and all of
 * them meet after every sweep to repeat every chain's shared update. */
#ifndef GSEL_MCMC_SWEEPS_H
#define GSEL_MCMC_SWEEPS_H

#include "mcmc/sampler.h"

/* Borrows the sampler and the team. */
typedef struct gsel_sweeper {
    const gsel_sampler *sampler;
    const gsel_team *team;
    bool escalated;
    int64_t burn_in;
    bool whole_chains;
    int chain_step, own_chains; /* this rank works on every chain_step'th chain */
    size_t *owned, owned_count; /* its chain blocks */
    size_t chain_stride;
    int64_t *counts; /* [threads][chains][chain_stride] */
    int collectors;  /* chains that are collected at once */
    int64_t *sums;   /* [collectors][probabilities] */
    int64_t *received;
    int64_t age, end_age;
} gsel_sweeper;

/* Check the arena before use. */
gsel_sweeper gsel_sweeper_new(const gsel_sampler *sampler, int64_t burn_in, gsel_arena *arena);

/* Makes the sweeps of every chain from `age` up to `end_age`. */
void gsel_sweeper_run(gsel_sweeper *sweeper, int64_t age, int64_t end_age);

/* Takes this rank's share, by gsel_team_first, of one chain's sums of probabilities. */
typedef void gsel_sums_taker(void *context, int chain, const int64_t *sums);

/* Hands `take` each chain's sums since the last call, in order of chain. */
void gsel_sweeper_collect(const gsel_sweeper *sweeper, gsel_sums_taker *take, void *context);

/* The lowest rank on which an item of a state is current. */
int gsel_sweeper_holder(const gsel_sweeper *sweeper, const gsel_state *state, size_t item);

/* Copies from their holders the items that other ranks need in order to sweep. */
void gsel_sweeper_share(const gsel_sweeper *sweeper);

/* Brings rank 0 every state that is not private. */
void gsel_sweeper_bring_to_root(const gsel_sweeper *sweeper);

#endif
