#include "gaussian/sampler.h"

#include "gaussian/repeats.h"
#include "gaussian/tallies.h"
#include "mcmc/chains.h"

/* Tuning. The cap on sweeps is this budget over the number of nodes in all groups, within limits.
 */
enum { BURN_IN = 40, LEAST_BATCH = 16, LONGEST_STAY = 8, USUAL_SWEEPS = 200 };
enum { SWEEP_BUDGET = 2000000, LOWEST_CAP = 2000, HIGHEST_CAP = 20000 };
/* Links and effects are drawn once a sweep, and are read only roughly. */
static const double LEEWAY = 4;

typedef struct run {
    gsel_gaussian_model model;
    gsel_sampler sampler;
    gsel_state chains, tallies;
    gsel_draws draws;
    size_t first_link, first_predictor, first_effect;
} run;

static gsel_gaussian_chain chain_of(const run *self, const gsel_step *step)
{
    gsel_layout layout = gsel_state_layout(&self->chains, step->chain_block);
    return gsel_gaussian_chain_place(&self->model, step->thread, &layout);
}

static gsel_tallies tallies_of(const run *self, size_t chain)
{
    gsel_layout layout = gsel_state_layout(&self->tallies, chain);
    return gsel_tallies_place(&self->model, &layout);
}

static void update_block(void *context, const gsel_step *step, int64_t *counts)
{
    (void)counts;
    const run *self = context;
    gsel_gaussian_chain chain = chain_of(self, step);
    gsel_tallies tallies = tallies_of(self, step->chain_block);
    if (step->age == 0) {
        gsel_stream stream = gsel_stream_numbered(self->sampler.job->stream, step->chain);
        gsel_gaussian_chain_start(&chain, stream);
        *tallies.rng = gsel_rng_start(gsel_stream_named(stream, "weights"));
    }
    gsel_weight_sink sink = {&self->draws, gsel_draws_begin(&self->draws, step, 0), tallies.rng};
    gsel_gaussian_sweep(&chain, step, sink);
    if (step->phase == GSEL_KEPT)
        gsel_tallies_add(&tallies, &chain);
}

static void collect_edges(const gsel_graph_chain *chain, int64_t *sums)
{
    const gsel_rates *rates = &chain->rates;
    gsel_rates_end_batch(rates, chain->marks);
    for (size_t pair = 0; pair < rates->pairs; pair++)
        for (int x = 0; x < rates->q; x++)
            sums[x * rates->pairs + pair] +=
                gsel_fixed(rates->sums[pair * rates->q + x] / GSEL_PASSES_PER_SWEEP);
    double passes = (double)rates->totals->passes;
    gsel_repeats_plan(rates);
    gsel_rates_begin_batch(rates, passes / (passes + (double)rates->totals->earlier_passes));
}

static void collect(void *context, const gsel_step *step, int64_t *sums)
{
    const run *self = context;
    const gsel_graph_model *model = &self->model.graph;
    gsel_gaussian_chain chain = chain_of(self, step);
    collect_edges(&chain.graph, sums);
    if (model->learned)
        gsel_move_sums(chain.graph.link_sums, gsel_pairs(model->q), sums + self->first_link);
    size_t covariates = self->model.residuals.design.covariates;
    gsel_move_sums(chain.residuals.effects.predictor_sums, covariates,
                   sums + self->first_predictor);
    gsel_move_sums(chain.residuals.effects.effect_sums, covariates * model->p,
                   sums + self->first_effect);
}

/* A rough time for one sweep of one chain. */
static double sweep_seconds(const gsel_shape *shape)
{
    double p = shape->p, q = shape->q;
    return 2e-5 + 4e-6 * p * (q + 1) + 1e-9 * p * p + 1e-7 * p * shape->covariates;
}

gsel_cost gsel_gaussian_cost(const gsel_shape *shape, const gsel_settings *settings)
{
    double p = shape->p, sites = p * p / 2 * gsel_site_count(shape->q);
    double chains = gsel_chains_count(settings), effects = p * shape->covariates;
    double grams = fmin((double)shape->q * shape->covariates * shape->covariates, 1 << 25);
    return (gsel_cost){sweep_seconds(shape) *
                               gsel_chains_expected_sweeps(settings, BURN_IN, USUAL_SWEEPS) +
                           2e-6 * sites * chains,
                       8 * p * p * gsel_cell_width(shape->q) + sites * (4 + 38 * chains) +
                           effects * (40 + 12 * chains) + 8 * grams};
}

static void track_fields(run *self)
{
    gsel_sampler *sampler = &self->sampler;
    if (self->model.graph.learned && self->model.graph.q > 1)
        self->first_link = gsel_sampler_track(sampler, GSEL_LINK_PROBABILITY);
    if (self->model.residuals.design.covariates > 0) {
        self->first_predictor = gsel_sampler_track(sampler, GSEL_PREDICTOR_PROBABILITY);
        self->first_effect = gsel_sampler_track(sampler, GSEL_EFFECT_PROBABILITY);
    }
}

static gsel_status prepare(run *self, const gsel_sample *sample, const gsel_candidates *candidates,
                           gsel_arena *arena, gsel_error *err)
{
    gsel_sampler *sampler = &self->sampler;
    const gsel_graph_model *graph = &self->model.graph;
    gsel_gaussian_model_init(&self->model, sample, candidates, arena);
    if (gsel_arena_check(arena, err))
        return err->code;
    track_fields(self);
    sampler->leeway = LEEWAY;
    sampler->burn_in = BURN_IN;
    sampler->least_batch = LEAST_BATCH;
    sampler->longest_stay = LONGEST_STAY;
    sampler->max_sweeps =
        GSEL_MIN(GSEL_MAX(SWEEP_BUDGET / (graph->p * graph->q), LOWEST_CAP), HIGHEST_CAP);
    sampler->sweep_seconds = sweep_seconds(&sampler->job->data->shape);

    gsel_layout layout = {0};
    gsel_gaussian_chain_place(&self->model, 0, &layout);
    self->chains = gsel_sampler_add_state(sampler, layout.size, GSEL_PER_BLOCK_PRIVATE, arena);
    layout = (gsel_layout){0};
    gsel_tallies_place(&self->model, &layout);
    self->tallies = gsel_sampler_add_state(sampler, layout.size, GSEL_PER_BLOCK, arena);
    self->draws = gsel_draws_new(sampler, 0, arena);
    self->draws.allows_ties = graph->learned;
    if (gsel_arena_check(arena, err))
        return err->code;
    return gsel_gaussian_model_set_units(&self->model, err);
}

static gsel_status report(const run *self, gsel_estimate *estimate, gsel_error *err)
{
    const gsel_graph_model *model = &self->model.graph;
    if (estimate->fields[GSEL_LINK_PROBABILITY]) {
        double *field = gsel_estimate_add(estimate, GSEL_LINK_PRIOR);
        double probability = gsel_learned_link_prior(model->p, model->q, model->pairs, 0);
        for (size_t link = 0; field && link < gsel_pairs(model->q); link++)
            field[link] = probability;
    }
    if (estimate->fields[GSEL_PREDICTOR_PROBABILITY])
        gsel_estimate_select(estimate, GSEL_PREDICTOR_PROBABILITY, GSEL_PREDICTOR_SELECTED);
    if (gsel_arena_check(&estimate->arena, err) || gsel_draws_report(&self->draws, estimate, err))
        return err->code;
    gsel_tallies total = tallies_of(self, 0);
    for (int chain = 1; chain < self->sampler.chains; chain++)
        gsel_tallies_merge(&total, tallies_of(self, chain));
    return gsel_tallies_report(&total, estimate, err);
}

gsel_status gsel_gaussian_sample(const gsel_job *job, gsel_sample *sample,
                                 const gsel_candidates *candidates, gsel_status ready,
                                 gsel_estimate *estimate, gsel_error *err)
{
    if (gsel_team_agree(&job->team, ready, err))
        return err->code;
    gsel_arena arena = {0};
    run self = {.sampler = gsel_sampler_new(job, 1)};
    self.sampler.model = &self;
    self.sampler.update_block = update_block;
    self.sampler.collect = collect;
    gsel_status status = prepare(&self, sample, candidates, &arena, err);
    status = gsel_chains_run(&self.sampler, status, estimate, err);
    gsel_error release_error = {0};
    if (gsel_gaussian_model_release(&self.model, &release_error) && status == GSEL_OK) {
        *err = release_error;
        status = err->code;
    }
    status = gsel_team_agree(&job->team, status, err);
    if (status == GSEL_OK && job->team.rank == 0)
        status = report(&self, estimate, err);
    if (status == GSEL_OK && job->team.rank == 0 && self.model.residuals.subtracts)
        status = gsel_design_remove_effects(&self.model.residuals.design,
                                            estimate->fields[GSEL_EFFECT_PROBABILITY], sample, err);
    gsel_arena_free(&arena);
    return status;
}
