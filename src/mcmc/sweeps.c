#include "mcmc/sweeps.h"

#include <string.h>

#include "base/numeric.h"

/* Threads that meet after every sweep lose more than they gain on sweeps shorter than this. */
static const double SHORTEST_SPLIT_SECONDS = 2e-4;

static size_t count_chain_blocks(const gsel_sampler *sampler)
{
    return (size_t)sampler->blocks * sampler->chains;
}

static int owner_of(const gsel_sweeper *sweeper, size_t chain_block)
{
    const gsel_sampler *sampler = sweeper->sampler;
    size_t ranks = sweeper->team->ranks;
    if (sweeper->whole_chains)
        return (int)(chain_block % sampler->chains % ranks);
    /* The inverse of gsel_team_first. */
    return (int)(((chain_block + 1) * ranks - 1) / count_chain_blocks(sampler));
}

static int own_chain(const gsel_sweeper *sweeper, size_t place)
{
    return (int)place * sweeper->chain_step + sweeper->team->rank % sweeper->chain_step;
}

gsel_sweeper gsel_sweeper_new(const gsel_sampler *sampler, int64_t burn_in, gsel_arena *arena)
{
    const gsel_team *team = &sampler->job->team;
    int chains = sampler->chains;
    gsel_sweeper self = {.sampler = sampler, .team = team, .burn_in = burn_in};
    self.whole_chains = sampler->blocks == 1 || chains % team->ranks == 0;
    self.chain_step = self.whole_chains ? team->ranks : 1;
    while (own_chain(&self, self.own_chains) < chains)
        self.own_chains++;
    self.owned = GSEL_NEW(arena, size_t, count_chain_blocks(sampler));
    for (size_t i = 0; self.owned && i < count_chain_blocks(sampler); i++)
        if (owner_of(&self, i) == team->rank)
            self.owned[self.owned_count++] = i;

    self.chain_stride = gsel_round_up(sampler->counts, 8); /* whole cache lines */
    self.counts = gsel_arena_alloc(arena, (size_t)chains * team->threads,
                                   self.chain_stride * sizeof(int64_t));
    self.collectors = GSEL_MAX(GSEL_MIN(team->threads, self.own_chains), 1);
    self.sums = gsel_arena_alloc(arena, self.collectors, sampler->probabilities * sizeof(int64_t));
    if (self.chain_step > 1)
        self.received = GSEL_NEW(arena, int64_t, 1 + sampler->probabilities / team->ranks);
    return self;
}

static gsel_step step_of(const gsel_sweeper *sweeper, size_t chain_block, int64_t age, int thread)
{
    gsel_step step = gsel_step_at(age, sweeper->burn_in);
    step.chain = (int)(chain_block % sweeper->sampler->chains);
    step.block = (int)(chain_block / sweeper->sampler->chains);
    step.chain_block = chain_block;
    step.thread = thread;
    step.escalated = sweeper->escalated;
    return step;
}

static int64_t *counts_of(const gsel_sweeper *sweeper, int thread, int chain)
{
    size_t row = (size_t)thread * sweeper->sampler->chains + chain;
    return sweeper->counts + row * sweeper->chain_stride;
}

static void run_chain(void *context, size_t place, int thread)
{
    const gsel_sweeper *sweeper = context;
    const gsel_sampler *sampler = sweeper->sampler;
    int chain = own_chain(sweeper, place);
    int64_t *counts = counts_of(sweeper, 0, chain);
    for (int64_t age = sweeper->age; age < sweeper->end_age; age++) {
        gsel_step step = step_of(sweeper, chain, age, thread);
        memset(counts, 0, sampler->counts * sizeof *counts);
        for (gsel_step part = step; part.block < sampler->blocks; part.block++) {
            sampler->update_block(sampler->model, &part, counts);
            part.chain_block += sampler->chains;
        }
        sampler->update_shared(sampler->model, &step, counts);
    }
}

static void run_chain_block(void *context, size_t place, int thread)
{
    const gsel_sweeper *sweeper = context;
    for (int64_t age = sweeper->age; age < sweeper->end_age; age++) {
        gsel_step step = step_of(sweeper, sweeper->owned[place], age, thread);
        sweeper->sampler->update_block(sweeper->sampler->model, &step,
                                       counts_of(sweeper, thread, step.chain));
    }
}

static void run_shared(void *context, size_t place, int thread)
{
    const gsel_sweeper *sweeper = context;
    gsel_step step = step_of(sweeper, own_chain(sweeper, place), sweeper->age, thread);
    sweeper->sampler->update_shared(sweeper->sampler->model, &step,
                                    counts_of(sweeper, 0, step.chain));
}

static void gather_blocks(const gsel_sweeper *sweeper)
{
    for (int i = 0; i < sweeper->sampler->state_count; i++) {
        const gsel_state *state = &sweeper->sampler->states[i];
        if (state->kind == GSEL_PER_BLOCK_GATHERED)
            gsel_team_gather(sweeper->team, state->bytes, state->item_size, state->items);
    }
}

static void run_one_sweep_together(gsel_sweeper *sweeper)
{
    const gsel_team *team = sweeper->team;
    size_t per_thread = sweeper->sampler->chains * sweeper->chain_stride;
    memset(sweeper->counts, 0, team->threads * per_thread * sizeof *sweeper->counts);
    gsel_team_for(team, sweeper->owned_count, run_chain_block, sweeper);
    for (int thread = 1; thread < team->threads; thread++)
        for (size_t i = 0; i < per_thread; i++)
            sweeper->counts[i] += sweeper->counts[thread * per_thread + i];
    if (!sweeper->whole_chains) {
        gsel_team_sum(team, sweeper->counts, per_thread);
        gather_blocks(sweeper);
    }
    gsel_team_for(team, sweeper->own_chains, run_shared, sweeper);
}

void gsel_sweeper_run(gsel_sweeper *sweeper, int64_t age, int64_t end_age)
{
    const gsel_sampler *sampler = sweeper->sampler;
    const gsel_team *team = sweeper->team;
    bool chain_per_thread = sweeper->own_chains % team->threads == 0 || sampler->blocks == 1 ||
                            sampler->sweep_seconds < SHORTEST_SPLIT_SECONDS;
    sweeper->age = age;
    sweeper->end_age = end_age;
    if (!sampler->update_shared) {
        gsel_team_for(team, sweeper->owned_count, run_chain_block, sweeper);
    } else if (sweeper->whole_chains && chain_per_thread) {
        gsel_team_for(team, sweeper->own_chains, run_chain, sweeper);
    } else {
        for (; sweeper->age < end_age; sweeper->age++) {
            sweeper->end_age = sweeper->age + 1;
            run_one_sweep_together(sweeper);
        }
    }
}

/* Some of this rank's chains, from one place among them on. */
typedef struct collection {
    const gsel_sweeper *sweeper;
    int first_place;
} collection;

static void collect_chain(void *context, size_t collector, int thread)
{
    const collection *work = context;
    const gsel_sweeper *sweeper = work->sweeper;
    const gsel_sampler *sampler = sweeper->sampler;
    int64_t *sums = sweeper->sums + collector * sampler->probabilities;
    /* Every rank that works on the chain collects block 0, which clears its copy of the shared
     * sums; only the owner's figures are kept. */
    memset(sums, 0, sampler->probabilities * sizeof *sums);
    for (size_t chain_block = own_chain(sweeper, work->first_place + collector);
         chain_block < count_chain_blocks(sampler); chain_block += sampler->chains) {
        gsel_step step = step_of(sweeper, chain_block, sweeper->end_age, thread);
        bool owned = owner_of(sweeper, chain_block) == sweeper->team->rank;
        if (owned || step.block == 0)
            sampler->collect(sampler->model, &step, sums);
        if (!owned && step.block == 0)
            memset(sums, 0, sampler->probabilities * sizeof *sums);
    }
}

/* Gives every rank its share of a chain's sums, which its workers have in `sums`. */
static const int64_t *deal_sums(const gsel_sweeper *sweeper, int chain, int64_t *sums)
{
    const gsel_team *team = sweeper->team;
    size_t count = sweeper->sampler->probabilities;
    int64_t *share = sums + gsel_team_first(team, count, team->rank);
    if (!sweeper->whole_chains) {
        gsel_team_sum(team, sums, count);
        return share;
    }
    int owner = owner_of(sweeper, chain);
    for (int rank = 0; rank < team->ranks; rank++) {
        size_t first = gsel_team_first(team, count, rank);
        size_t size = (gsel_team_first(team, count, rank + 1) - first) * sizeof *sums;
        gsel_team_pass(team, owner, rank, team->rank == owner ? sums + first : sweeper->received,
                       size);
    }
    return team->rank == owner ? share : sweeper->received;
}

void gsel_sweeper_collect(const gsel_sweeper *sweeper, gsel_sums_taker *take, void *context)
{
    const gsel_sampler *sampler = sweeper->sampler;
    for (int chain = 0; chain < sampler->chains; chain++) {
        int place = chain / sweeper->chain_step, collector = place % sweeper->collectors;
        /* All ranks collect at the same time, before any of them waits for another's sums. */
        if (collector == 0 && chain % sweeper->chain_step == 0)
            gsel_team_for(sweeper->team, GSEL_MIN(sweeper->collectors, sweeper->own_chains - place),
                          collect_chain, &(collection){sweeper, place});
        take(context, chain,
             deal_sums(sweeper, chain, sweeper->sums + collector * sampler->probabilities));
    }
}

int gsel_sweeper_holder(const gsel_sweeper *sweeper, const gsel_state *state, size_t item)
{
    return state->kind == GSEL_PER_CHAIN && !sweeper->whole_chains ? 0 : owner_of(sweeper, item);
}

void gsel_sweeper_share(const gsel_sweeper *sweeper)
{
    if (sweeper->whole_chains)
        return;
    gather_blocks(sweeper);
    for (int i = 0; i < sweeper->sampler->state_count; i++) {
        const gsel_state *state = &sweeper->sampler->states[i];
        if (state->kind == GSEL_PER_CHAIN)
            gsel_team_broadcast(sweeper->team, 0, state->bytes, state->items * state->item_size);
    }
}

void gsel_sweeper_bring_to_root(const gsel_sweeper *sweeper)
{
    for (int i = 0; i < sweeper->sampler->state_count; i++) {
        const gsel_state *state = &sweeper->sampler->states[i];
        for (size_t item = 0; state->kind != GSEL_PER_BLOCK_PRIVATE && item < state->items; item++)
            gsel_team_pass(sweeper->team, gsel_sweeper_holder(sweeper, state, item), 0,
                           gsel_state_item(state, item), state->item_size);
    }
}
