#include "profile/sampler.h"

#include <string.h>

#include "base/bitset.h"
#include "base/numeric.h"
#include "mcmc/chains.h"
#include "mcmc/draws.h"
#include "mcmc/tempering.h"
#include "prior/table.h"
#include "profile/gaps.h"
#include "profile/jumps.h"
#include "profile/turns.h"

enum { BURN_IN = 128, EARLY_SWEEPS = 24, MOST_SWEEPS = 100000 };
/* Weights and scales remember their past for tens of sweeps, which shorter batches would hide. */
enum { LEAST_BATCH = 64 };
/* A weight that several groups have come to share can last this long. */
enum { LONGEST_STAY = 256 };
enum {
    SCALE_PERIOD = 2,
    EARLY_JUMP_PERIOD = 4,
    JUMP_PERIOD = 8,
    TURN_PERIOD = 8,
    LONGEST_IMPUTATION_PERIOD = 8
};
enum { SCALES, ADJACENT, IMPUTED, CROSS, STATES };

/* So much evidence for a weight of 0 keeps a term empty. */
static const double CERTAIN = 1e15;
/* Small models may run past the usual cap, for about this long. */
static const double SECONDS_PER_CHAIN = 2;
static const double LARGEST_CORRELATION = 1 - 1e-7;

typedef struct model {
    const gsel_sample *sample;
    int p, q;
    bool undirected;
    gsel_sampler sampler;
    gsel_state states[STATES];
    gsel_selection selection;
    gsel_draws draws;
    uint64_t *varies; /* [p]: the levels where a variable is not constant */
    double *cross;    /* [p][p][q], before any imputation */

    int *partners;

    gsel_gaps gaps;
    gsel_imputer *imputers; /* by thread */
    int imputation_period;
} model;

static void *state_of(const model *self, int state, size_t chain)
{
    return gsel_state_item(&self->states[state], chain);
}

/* One chain, turned to a batch of terms. */
typedef struct view {
    const model *model;
    gsel_partials chain;
    gsel_lane_terms batch;
    gsel_quadratic evidence[GSEL_MAX_LANES][GSEL_MAX_GROUPS];
} view;

static gsel_partials chain_of(const model *self, size_t chain)
{
    return (gsel_partials){
        .sample = self->sample,
        .p = self->p,
        .q = self->q,
        .words = gsel_bitset_words(self->p),
        .cross = self->gaps.count ? state_of(self, CROSS, chain) : self->cross,
        .terms = gsel_selection_term(&self->selection, chain, 0),
        .scales = state_of(self, SCALES, chain),
        .adjacent = state_of(self, ADJACENT, chain),
        .slab = self->selection.prior.of->present(self->selection.prior.context, (int)chain).slab,
        .rng = self->selection.states[chain].rng};
}

static void fisher_evidence(const gsel_partials *chain, size_t a, size_t b, size_t first,
                            size_t end, gsel_quadratic *evidence)
{
    for (size_t x = first, p = chain->p, q = chain->q; x < end; x++) {
        const double *cross = chain->cross + x;
        double squares = cross[(a * p + a) * q] * cross[(b * p + b) * q];
        double r = squares > 0 ? cross[(a * p + b) * q] / sqrt(squares) : 0;
        double rows = squares > 0 ? GSEL_MAX(gsel_sample_df(chain->sample, (int)x) - 2, 0) : 0;
        r = GSEL_MAX(GSEL_MIN(r, LARGEST_CORRELATION), -LARGEST_CORRELATION);
        evidence[x] = (gsel_quadratic){rows * log((1 + r) / (1 - r)) / 2, rows};
    }
}

static void focus(void *context, const gsel_lane_terms *batch, int first, int end,
                  const gsel_lanes *current)
{
    (void)current;
    view *self = context;
    self->batch = *batch;
    for (int lane = 0; lane < batch->count; lane++) {
        gsel_term pair = batch->terms[lane];
        gsel_quadratic *evidence = self->evidence[lane];
        if (!(self->model->varies[pair.response] & self->model->varies[pair.source]))
            for (int x = first; x < end; x++)
                evidence[x] = (gsel_quadratic){0, CERTAIN};
        else if (!self->model->undirected)
            fisher_evidence(&self->chain, pair.response, pair.source, first, end, evidence);
        else
            gsel_partials_evidence(&self->chain, pair.response, pair.source, first, end, evidence);
    }
}

static void slopes(void *context, int group, unsigned lanes, const float *weights, gsel_slopes *out)
{
    GSEL_FOR_LANES (lane, lanes) {
        gsel_quadratic evidence = ((view *)context)->evidence[lane][group];
        out->gradient[lane] = (float)(evidence.score - evidence.information * weights[lane]);
        out->curvature[lane] = (float)evidence.information;
    }
}

static void assign(void *context, int group, unsigned lanes, const float *weights)
{
    (void)group;
    view *self = context;
    GSEL_FOR_LANES (lane, lanes)
        if (weights[lane] != 0)
            gsel_partials_join(&self->chain, self->batch.terms[lane].response,
                               self->batch.terms[lane].source);
}

static void impute(const model *self, const gsel_step *step, const gsel_partials *chain)
{
    gsel_imputer *imputer = &self->imputers[step->thread];
    double *cross = state_of(self, CROSS, step->chain_block);
    size_t cells = (size_t)self->p * self->p;
    for (int x = 0; x < self->q; x++) {
        if (self->gaps.level_start[x] == self->gaps.level_start[x + 1])
            continue;
        if (self->undirected) {
            gsel_partials_concentration(chain, x, imputer->concentration);
        } else {
            for (size_t cell = 0; cell < cells; cell++)
                imputer->cross[cell] = cross[cell * self->q + x];
            gsel_imputer_draw_regressions(imputer, x, chain->rng);
        }
        gsel_imputer_draw_values(imputer, x, state_of(self, IMPUTED, step->chain_block),
                                 chain->rng);
        for (size_t cell = 0; cell < cells; cell++)
            cross[cell * self->q + x] = imputer->cross[cell];
    }
}

static void record(model *self, gsel_draw *draw, gsel_term_state terms)
{
    for (size_t pair = 0, pairs = gsel_pairs(self->p); pair < pairs; pair++)
        for (uint64_t rest = terms.pattern[pair]; rest; rest &= rest - 1) {
            int x = __builtin_ctzll(rest);
            float weight = terms.weights[pair * self->q + x];
            gsel_draws_add(&self->draws, draw, x, pair,
                           self->undirected ? GSEL_MAX(GSEL_MIN(weight, 1), -1) : tanhf(weight));
        }
}

static void update_partials(const model *self, const gsel_step *step, const gsel_partials *chain)
{
    if (step->age % (step->sweep < 0 ? EARLY_JUMP_PERIOD : JUMP_PERIOD) == 0 &&
        step->phase != GSEL_START)
        gsel_jumps_sweep(chain, &self->selection, step, self->partners);
    if (step->age % TURN_PERIOD == 1 && self->q > 1)
        gsel_turns_sweep(chain, &self->selection, step->chain);
    if (step->age % SCALE_PERIOD == 0 || step->sweep < 0)
        gsel_partials_draw_scales(chain);
}

static void update_block(void *context, const gsel_step *step, int64_t *counts)
{
    model *self = context;
    view turned; /* large, and filled as it is used */
    turned.model = self;
    turned.chain = chain_of(self, step->chain_block);
    gsel_block block = gsel_selection_block(&self->selection, step);
    block.regressions = (gsel_regressions){&turned, focus, slopes, .assign = assign};
    const gsel_partials *chain = &turned.chain;
    turned.chain.power = gsel_tempering_power(step, (double)self->sample->n / self->q);
    if (step->age == 0) {
        gsel_partials_start(chain);
        if (self->gaps.count)
            memcpy(state_of(self, CROSS, step->chain_block), self->cross,
                   (size_t)self->p * self->p * self->q * sizeof *self->cross);
    }
    gsel_selection_sweep(&self->selection, &block);
    if (self->undirected)
        update_partials(self, step, chain);
    if (self->gaps.count && (step->age < EARLY_SWEEPS || step->age % self->imputation_period == 0))
        impute(self, step, chain);
    gsel_selection_count(&self->selection, &block, counts);
    gsel_draw *draw = gsel_draws_begin(&self->draws, step, 0);
    if (draw)
        record(self, draw, chain->terms);
}

static void update_shared(void *context, const gsel_step *step, const int64_t *counts)
{
    gsel_selection_update_prior(&((model *)context)->selection, step, counts);
}

static void collect(void *context, const gsel_step *step, int64_t *sums)
{
    gsel_selection_collect(&((model *)context)->selection, step, sums);
}

double gsel_profile_sweep_seconds(const gsel_shape *shape)
{
    double p = shape->p;
    return 2e-9 * p * p + 1.5e-7 * (shape->q + 1) * p * (3 + p / 64);
}

static void add_state(model *self, int place, size_t size, gsel_arena *arena)
{
    self->states[place] = gsel_sampler_add_state(&self->sampler, size, GSEL_PER_BLOCK, arena);
}

/* Imputation is spaced out until it costs about as much as the rest of the chain. */
static void prepare_imputation(model *self, gsel_arena *arena)
{
    int threads = self->sample->job->team.threads;
    double p = self->p, rows = (double)self->gaps.level_start[self->q];
    add_state(self, IMPUTED, gsel_gaps_state_length(&self->gaps) * sizeof(double), arena);
    add_state(self, CROSS, (size_t)self->p * self->p * self->q * sizeof(double), arena);
    self->imputers = GSEL_NEW(arena, gsel_imputer, threads);
    for (int thread = 0; self->imputers && thread < threads; thread++)
        self->imputers[thread] = gsel_imputer_new(&self->gaps, arena);

    double seconds = 1e-10 * (rows * p * (p + 20) + self->gaps.count * (2 * p + 300) +
                              self->q * p * p * (self->undirected ? 30 : 200 + 10 * p));
    self->imputation_period =
        (int)fmin(ceil(seconds / self->sampler.sweep_seconds), LONGEST_IMPUTATION_PERIOD);
    self->sampler.sweep_seconds += seconds / self->imputation_period;
}

static gsel_status prepare(model *self, gsel_arena *arena, gsel_error *err)
{
    const gsel_job *job = self->sample->job;
    size_t p = self->p, q = self->q;
    gsel_selection_plan plan = {gsel_prior_named("learned", job->simd),
                                .prior_plan.slab_variance = GSEL_PROFILE_SLAB_CENTRE};
    self->selection = gsel_selection_new(plan, &self->sampler, arena);
    self->sampler.burn_in = BURN_IN;
    self->sampler.longest_stay = LONGEST_STAY;
    self->sampler.least_batch = GSEL_MAX(self->sampler.least_batch, LEAST_BATCH);
    self->sampler.sweep_seconds = gsel_profile_sweep_seconds(&job->data->shape);
    self->draws = gsel_draws_new(&self->sampler, 0, arena);
    self->draws.allows_ties = true;
    add_state(self, SCALES, p * q * sizeof(double), arena);
    add_state(self, ADJACENT, p * gsel_bitset_words(p) * sizeof(uint64_t), arena);
    self->varies = GSEL_NEW(arena, uint64_t, p);
    self->cross = GSEL_NEW(arena, double, p *p *q);
    self->partners = gsel_jumps_partners(self->sample, arena);

    self->gaps = gsel_gaps_new(self->sample, arena);
    if (self->gaps.count)
        prepare_imputation(self, arena);
    double affordable = fmin(SECONDS_PER_CHAIN / self->sampler.sweep_seconds, MOST_SWEEPS);
    self->sampler.max_sweeps =
        GSEL_MAX(self->sampler.max_sweeps, 1000 * (int64_t)(affordable / 1000));
    if (gsel_arena_check(arena, err))
        return err->code;

    for (size_t a = 0; a < p; a++) {
        for (size_t x = 0; x < q; x++) {
            const double *row = gsel_sample_cross(self->sample, (int)x) + a * p;
            self->varies[a] |= (uint64_t)(row[a] > 0) << x;
            for (size_t b = 0; b < p; b++)
                self->cross[(a * p + b) * q + x] = row[b];
        }
    }
    return GSEL_OK;
}

gsel_status gsel_profile_sample(const gsel_job *job, gsel_sample *sample, gsel_status ready,
                                gsel_estimate *estimate, gsel_error *err)
{
    if (gsel_team_agree(&job->team, ready, err))
        return err->code;
    gsel_arena arena = {0};
    model self = {.sample = sample,
                  .p = sample->p,
                  .q = sample->q,
                  .undirected = gsel_job_reading(job) == GSEL_UNDIRECTED,
                  .sampler = gsel_sampler_new(job, 1)};
    self.sampler.model = &self;
    self.sampler.update_block = update_block;
    self.sampler.update_shared = update_shared;
    self.sampler.collect = collect;
    gsel_status status = prepare(&self, &arena, err);
    status = gsel_chains_run(&self.sampler, status, estimate, err);
    if (status == GSEL_OK && job->team.rank == 0) {
        gsel_report_link_prior(self.selection.prior, estimate);
        gsel_gaps_fill(&self.gaps, state_of(&self, IMPUTED, 0), sample->values);
        status = gsel_draws_report(&self.draws, estimate, err);
    }
    gsel_arena_free(&arena);
    return status;
}
