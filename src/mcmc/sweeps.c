#include "mcmc/sweeps.h"

#include <string.h>

#include "base/numeric.h"

/* Threads that meet after every sweep lose more than they gain on sweeps shorter than this. */
static const double SHORTEST_SPLIT_SECONDS = 2e-4;

gsel_sweeper gsel_sweeper_new(const gsel_sampler *sampler, int64_t burn_in, gsel_arena *arena)
{
    const gsel_team *team = &sampler->job->team;
    int chains = sampler->chains;
    size_t chain_blocks = (size_t)sampler->blocks * chains;
    size_t stride = gsel_round_up(sampler->counts, 8); /* whole cache lines */
    return (gsel_sweeper){.sampler = sampler,
                          .team = team,
                          .chains = chains,
                          .burn_in = burn_in,
                          .chain_blocks = chain_blocks,
                          .first_owned = gsel_team_first(team, chain_blocks, team->rank),
                          .end_owned = gsel_team_first(team, chain_blocks, team->rank + 1),
                          .chain_stride = stride,
                          .counts = GSEL_NEW(arena, int64_t, stride * chains * team->threads)};
}

static gsel_step step_of(const gsel_sweeper *sweeper, size_t chain_block, int64_t age, int thread)
{
    gsel_step step = gsel_step_at(age, sweeper->burn_in);
    step.chain = (int)(chain_block % sweeper->chains);
    step.block = (int)(chain_block / sweeper->chains);
    step.chain_block = chain_block;
    step.thread = thread;
    return step;
}

static int64_t *counts_of(const gsel_sweeper *sweeper, int thread, int chain)
{
    return sweeper->counts + ((size_t)thread * sweeper->chains + chain) * sweeper->chain_stride;
}

static void run_chain(void *context, size_t chain, int thread)
{
    const gsel_sweeper *sweeper = context;
    const gsel_sampler *sampler = sweeper->sampler;
    int64_t *counts = counts_of(sweeper, 0, (int)chain);
    for (int64_t age = sweeper->age; age < sweeper->end_age; age++) {
        gsel_step step = step_of(sweeper, chain, age, thread);
        memset(counts, 0, sampler->counts * sizeof *counts);
        for (gsel_step part = step; part.block < sampler->blocks; part.block++) {
            sampler->update_block(sampler->model, &part, counts);
            part.chain_block += sweeper->chains;
        }
        sampler->update_shared(sampler->model, &step, counts);
    }
}

static void run_chain_block(void *context, size_t index, int thread)
{
    const gsel_sweeper *sweeper = context;
    for (int64_t age = sweeper->age; age < sweeper->end_age; age++) {
        gsel_step step = step_of(sweeper, sweeper->first_owned + index, age, thread);
        sweeper->sampler->update_block(sweeper->sampler->model, &step,
                                       counts_of(sweeper, thread, step.chain));
    }
}

static void run_shared(void *context, size_t chain, int thread)
{
    const gsel_sweeper *sweeper = context;
    gsel_step step = step_of(sweeper, chain, sweeper->age, thread);
    sweeper->sampler->update_shared(sweeper->sampler->model, &step,
                                    counts_of(sweeper, 0, step.chain));
}

static void gather_kind(const gsel_sweeper *sweeper, gsel_state_kind kind)
{
    for (int i = 0; i < sweeper->sampler->state_count; i++) {
        const gsel_state *state = &sweeper->sampler->states[i];
        if (state->kind == kind)
            gsel_team_gather(sweeper->team, state->bytes, state->item_size, state->items);
    }
}

static void run_one_sweep_together(gsel_sweeper *sweeper)
{
    const gsel_team *team = sweeper->team;
    size_t per_thread = sweeper->chains * sweeper->chain_stride;
    memset(sweeper->counts, 0, team->threads * per_thread * sizeof *sweeper->counts);
    gsel_team_for(team, sweeper->end_owned - sweeper->first_owned, run_chain_block, sweeper);
    for (int thread = 1; thread < team->threads; thread++)
        for (size_t i = 0; i < per_thread; i++)
            sweeper->counts[i] += sweeper->counts[thread * per_thread + i];
    gsel_team_sum(team, sweeper->counts, per_thread);
    gather_kind(sweeper, GSEL_PER_BLOCK_GATHERED);
    gsel_team_for(team, sweeper->chains, run_shared, sweeper);
}

void gsel_sweeper_run(gsel_sweeper *sweeper, int64_t age, int64_t end_age)
{
    const gsel_sampler *sampler = sweeper->sampler;
    const gsel_team *team = sweeper->team;
    bool chain_per_thread = sweeper->chains % team->threads == 0 || sampler->blocks == 1 ||
                            sampler->sweep_seconds < SHORTEST_SPLIT_SECONDS;
    sweeper->age = age;
    sweeper->end_age = end_age;
    if (!sampler->update_shared) {
        gsel_team_for(team, sweeper->end_owned - sweeper->first_owned, run_chain_block, sweeper);
    } else if (team->ranks == 1 && chain_per_thread) {
        gsel_team_for(team, sweeper->chains, run_chain, sweeper);
    } else {
        for (; sweeper->age < end_age; sweeper->age++) {
            sweeper->end_age = sweeper->age + 1;
            run_one_sweep_together(sweeper);
        }
    }
}

void gsel_sweeper_collect(const gsel_sweeper *sweeper, int chain, int64_t *sums)
{
    const gsel_sampler *sampler = sweeper->sampler;
    /* Block 0 is collected everywhere, so that each rank's copy of the shared sums is cleared; only
     * its owner's figures are kept. */
    memset(sums, 0, sampler->probabilities * sizeof *sums);
    for (size_t chain_block = chain; chain_block < sweeper->chain_blocks;
         chain_block += sweeper->chains) {
        gsel_step step = step_of(sweeper, chain_block, sweeper->end_age, 0);
        bool owned = chain_block >= sweeper->first_owned && chain_block < sweeper->end_owned;
        if (owned || step.block == 0)
            sampler->collect(sampler->model, &step, sums);
        if (!owned && step.block == 0)
            memset(sums, 0, sampler->probabilities * sizeof *sums);
    }
    gsel_team_sum(sweeper->team, sums, sampler->probabilities);
}

void gsel_sweeper_gather(const gsel_sweeper *sweeper)
{
    gather_kind(sweeper, GSEL_PER_BLOCK);
    gather_kind(sweeper, GSEL_PER_BLOCK_GATHERED);
}
