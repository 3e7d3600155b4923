#include "prior/learned_chains.h"

#include "base/bitset.h"
#include "prior/membership.h"

/* Tuning. A link is counted, not averaged, and is read only roughly; at full precision it alone
 * would set the length of a run. */
static const double LINK_LEEWAY = 4;
enum { TRIAL_PERIOD = 2 };

typedef struct chain_state {
    gsel_learned prior;
    gsel_rng rng;
    double link_sums[];
} chain_state;

typedef struct learned_chains {
    gsel_prior_plan plan;
    size_t first_link, links;
    gsel_state chains, changes;
    uint32_t *on_trial; /* [threads][block_terms] */
} learned_chains;

static chain_state *state_of(const void *context, int chain)
{
    return gsel_state_item(&((const learned_chains *)context)->chains, chain);
}

gsel_learned *gsel_learned_of(const void *context, int chain)
{
    return &state_of(context, chain)->prior;
}

void *gsel_learned_chains_create(gsel_prior_plan plan, gsel_sampler *sampler, gsel_arena *arena)
{
    const gsel_job *job = sampler->job;
    const gsel_shape *shape = &job->data->shape;
    learned_chains *self = GSEL_NEW(arena, learned_chains, 1);
    if (!self)
        return NULL;
    self->plan = plan;
    self->links = gsel_pairs(shape->q);
    self->first_link = self->links ? gsel_sampler_track(sampler, GSEL_LINK_PROBABILITY) : 0;
    self->chains = gsel_sampler_add_state(
        sampler, sizeof(chain_state) + self->links * sizeof(double), GSEL_PER_CHAIN, arena);
    self->changes = gsel_sampler_add_state(
        sampler, gsel_bitset_words(plan.block_terms) * sizeof(uint64_t), GSEL_PER_BLOCK, arena);
    self->on_trial = GSEL_NEW(arena, uint32_t, job->team.threads * plan.block_terms);
    for (int chain = 0; chain < sampler->chains && !arena->failed; chain++) {
        chain_state *state = state_of(self, chain);
        state->rng =
            gsel_rng_start(gsel_stream_numbered(gsel_stream_named(job->stream, "prior"), chain));
        state->prior = gsel_learned_draw(shape->p, shape->q, plan.slab_variance, &state->rng);
        state->prior.empty_extra = plan.empty_extra;
        state->prior.slab_limit = plan.slab_limit;
        state->prior.lean_limit = plan.lean_limit;
        gsel_learned_start(&state->prior, &state->rng);
        sampler->counts = gsel_learned_counts(&state->prior);
    }
    sampler->leeway = LINK_LEEWAY;
    return self;
}

gsel_term_prior gsel_learned_chains_present(const void *context, int chain)
{
    const gsel_learned *prior = gsel_learned_of(context, chain);
    return (gsel_term_prior){prior->slab, prior->shared_weights, gsel_learned_empty_chance(prior),
                             prior->all_empty};
}

double gsel_learned_chains_log_density(const void *context, int chain, gsel_term_state term)
{
    return gsel_learned_log_density(gsel_learned_of(context, chain), term);
}

static gsel_trial trial_of(const learned_chains *self, const gsel_block *block)
{
    return (gsel_trial){gsel_learned_of(self, block->step->chain), block,
                        gsel_state_item(&self->changes, block->step->chain_block)};
}

void gsel_learned_chains_begin_block(void *context, const gsel_block *block)
{
    gsel_membership_settle(trial_of(context, block));
}

/* Draws which terms with siblings are eligible, (7) of docs/maths/mixed.md. Returns how many more
 * that is than one for each end of an edge. */
static int64_t count_eligible(const gsel_block *block, double empty_chance)
{
    double excess = 0;
    for (size_t index = 0; index < block->count; index++) {
        double siblings = block->siblings[index];
        if (siblings == 0)
            continue;
        excess += block->states.pattern[index] ||
                  gsel_rng_uniform(block->rng) * (empty_chance + siblings) < empty_chance;
        excess -= 1 / (1 + siblings);
    }
    return llround(excess);
}

void gsel_learned_chains_count(void *context, const gsel_block *block, int64_t *counts)
{
    const learned_chains *self = context;
    const gsel_learned *prior = gsel_learned_of(self, block->step->chain);
    uint32_t *on_trial = self->on_trial + block->step->thread * self->plan.block_terms;
    size_t count = 0;
    GSEL_FOR_OCCUPIED (index, block->states, block->count) {
        gsel_term_state term = gsel_term_at(block->states, prior->q, index);
        int set = gsel_learned_draw_set(prior, term, block->rng);
        gsel_learned_redraw_lone_labels(prior, term, set, block->rng);
        gsel_learned_count(term, set, counts);
        if (set == prior->trial_set)
            on_trial[count++] = (uint32_t)index;
    }
    if (block->siblings)
        ((gsel_term_counts *)counts)->extra_terms +=
            count_eligible(block, gsel_learned_empty_chance(prior));
    if (count > 0)
        gsel_membership_weigh(trial_of(self, block), on_trial, count, (gsel_term_counts *)counts);
}

void gsel_learned_chains_update(void *context, const gsel_step *step, const int64_t *counts)
{
    const learned_chains *self = context;
    chain_state *state = state_of(self, step->chain);
    gsel_learned_update(&state->prior, self->plan.terms, counts, step->phase < GSEL_LATE,
                        &state->rng);
    if (step->phase == GSEL_LATE || (step->phase == GSEL_KEPT && step->age % TRIAL_PERIOD == 0))
        gsel_learned_announce_trial(&state->prior, &state->rng);
    else if (step->phase == GSEL_KEPT)
        gsel_learned_announce_small_trial(&state->prior, self->plan.terms, &state->rng);
    if (step->phase == GSEL_KEPT)
        gsel_learned_add_links(&state->prior, state->link_sums);
}

void gsel_learned_chains_collect(void *context, int chain, int64_t *sums)
{
    const learned_chains *self = context;
    gsel_move_sums(state_of(self, chain)->link_sums, self->links, sums + self->first_link);
}

double gsel_learned_chains_link_prior(const void *context)
{
    const gsel_learned *prior = gsel_learned_of(context, 0);
    const learned_chains *self = context;
    return gsel_learned_link_prior(prior->p, prior->q, self->plan.terms, prior->empty_extra);
}
