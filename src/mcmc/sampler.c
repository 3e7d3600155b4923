#include "mcmc/sampler.h"

#include <assert.h>

enum { MAX_CHAINS = 64, START_SWEEPS = 8 };

const gsel_setting gsel_chain_settings[] = {
    {"chains", GSEL_INTEGER, "4", 1, MAX_CHAINS, .help = "chains, started apart"},
    {"burn_in", GSEL_INTEGER, NULL, 0, GSEL_MOST_SWEEPS,
     .help = "sweeps discarded from each chain; by default the method chooses"},
    {"sweeps", GSEL_INTEGER, NULL, 1, GSEL_MOST_SWEEPS,
     .help = "sweeps kept from each chain; by default as many as `tolerance` needs, up to a cap"},
    {"tolerance", GSEL_REAL, "0.01", 0, 1, true,
     .help = "the Monte Carlo error allowed in a probability"},
    {0},
};

gsel_step gsel_step_at(int64_t age, int64_t burn_in)
{
    gsel_phase phase = age >= burn_in             ? GSEL_KEPT
                       : age + age / 2 >= burn_in ? GSEL_LATE
                       : 2 * age >= burn_in       ? GSEL_MIDDLE
                       : age >= START_SWEEPS      ? GSEL_EARLY
                                                  : GSEL_START;
    return (gsel_step){.age = age, .sweep = age - burn_in, .phase = phase};
}

gsel_sampler gsel_sampler_new(const gsel_job *job, int blocks)
{
    gsel_sampler sampler = {job, gsel_chains_count(job->settings), .blocks = blocks};
    gsel_sampler_track(&sampler, GSEL_EDGE_PROBABILITY);
    return sampler;
}

gsel_state gsel_sampler_add_state(gsel_sampler *sampler, size_t item_size, gsel_state_kind kind,
                                  gsel_arena *arena)
{
    assert(sampler->state_count < GSEL_MAX_STATES);
    size_t items = (size_t)sampler->chains * (kind == GSEL_PER_CHAIN ? 1 : sampler->blocks);
    item_size = gsel_round_up(item_size, 64);
    return sampler->states[sampler->state_count++] =
               (gsel_state){gsel_arena_alloc(arena, items, item_size), items, item_size, kind};
}

size_t gsel_sampler_track(gsel_sampler *sampler, gsel_field field)
{
    assert(sampler->tracked_count < GSEL_MAX_TRACKED);
    size_t start = sampler->probabilities;
    sampler->tracked[sampler->tracked_count++] = field;
    sampler->probabilities +=
        gsel_estimate_field_length(&(gsel_estimate){.shape = sampler->job->data->shape}, field);
    return start;
}
