#include "ising/exact_fit.h"

#include <stdatomic.h>

#include "base/numeric.h"
#include "ising/exact_moves.h"
#include "likelihood/packed_evidence.h"
#include "mcmc/chains.h"
#include "mcmc/draws.h"
#include "numeric/cholesky.h"
#include "prior/settings.h"
#include "prior/table.h"

/* Tuning. */
enum { BURN_IN = 15, USUAL_SWEEPS = 250, MAX_SWEEPS = 20000, LINK_ROUNDS = 6 };

typedef struct exact_model {
    int p, q;
    gsel_exact_chain *chains;
    gsel_packed columns;
    gsel_correlated_pairs correlated;
    size_t probabilities;
    gsel_exact_evidence *evidences; /* one for each thread */
    gsel_bound_prior prior;
    gsel_draws draws;
    atomic_int *outcome; /* after a failure in any chain, all of them idle to the end */
} exact_model;

/* From the normal approximation at the mode, which is the one that gives the evidence. */
static void draw_weights(exact_model *model, const gsel_exact_update *update, int group,
                         gsel_draw *draw)
{
    gsel_exact_evidence *evidence = update->evidence;
    const gsel_exact_table *table = &evidence->tables[group];
    const gsel_junction *junction = &evidence->laplace.junction;
    evidence->outcome = gsel_laplace_fit(&evidence->laplace, table, &update->chain->graphs[group],
                                         (1U << model->p) - 1);
    if (evidence->outcome)
        return;
    double noise[GSEL_EXACT_MAX_FEATURES], scale = 1 / sqrt(table->total);
    for (int i = 0; i < junction->feature_count; i++)
        noise[i] = scale * gsel_rng_normal(&update->chain->rngs->weights);
    gsel_cholesky_backward(junction->covariance, junction->feature_count, junction->stride, noise);
    for (int i = 0; i < junction->feature_count; i++) {
        gsel_feature edge = junction->features[i];
        if (edge.a != edge.b)
            gsel_draws_add(&model->draws, draw, group, gsel_pair_index(model->p, edge.a, edge.b),
                           (float)(evidence->laplace.mode[i] + noise[i]));
    }
}

static void update_graphs(void *context, const gsel_step *step, int64_t *counts)
{
    exact_model *model = context;
    gsel_exact_evidence *evidence = &model->evidences[step->thread];
    gsel_exact_update update = {&model->chains[step->chain], evidence, model->prior,
                                &model->correlated,          step,     model->q};
    if (*model->outcome)
        return;
    gsel_exact_sweep(&update);
    gsel_draw *draw = gsel_draws_begin(&model->draws, step, 0);
    for (int group = 0; draw && group < model->q && !evidence->outcome; group++)
        draw_weights(model, &update, group, draw);
    if (evidence->outcome)
        *model->outcome = evidence->outcome;
    gsel_block block = {step, gsel_pairs(model->p), .states.pattern = update.chain->patterns};
    if (model->prior.of->count)
        model->prior.of->count(model->prior.context, &block, counts);
}

/* The links cost little beside the graphs, so they are updated several times a sweep. */
static void update_links(void *context, const gsel_step *step, const int64_t *counts)
{
    gsel_bound_prior prior = ((exact_model *)context)->prior;
    for (int round = 0; round < LINK_ROUNDS && prior.of->update; round++)
        prior.of->update(prior.context, step, counts);
}

static void collect(void *context, const gsel_step *step, int64_t *sums)
{
    exact_model *model = context;
    size_t edges = model->q * gsel_pairs(model->p);
    gsel_move_sums(model->chains[step->chain].sums, edges, sums);
    if (model->prior.of->collect)
        model->prior.of->collect(model->prior.context, step->chain, sums);
    for (size_t i = edges; i < model->probabilities; i++)
        sums[i] /= LINK_ROUNDS;
}

/* Fitted to timings on paths at the default prior. */
static double sweep_seconds(const gsel_shape *shape)
{
    return 3e-9 * shape->q * pow(shape->p, 4.6);
}

static void set_up(exact_model *model, gsel_sampler *sampler, gsel_arena *arena)
{
    const gsel_job *job = sampler->job;
    size_t pairs = gsel_pairs(model->p);
    gsel_layout layout = {0};
    gsel_exact_chain_place(model->p, model->q, &layout);
    gsel_state state = gsel_sampler_add_state(sampler, layout.size, GSEL_PER_BLOCK, arena);
    model->chains = GSEL_NEW(arena, gsel_exact_chain, sampler->chains);
    model->outcome =
        (atomic_int *)gsel_sampler_add_state(sampler, sizeof(atomic_int), GSEL_PER_CHAIN, arena)
            .bytes;
    model->draws = gsel_draws_new(sampler, 0, arena);
    model->prior.of = gsel_prior_named(gsel_prior_listed(job->settings), job->simd);
    model->prior.context =
        model->prior.of->create((gsel_prior_plan){.terms = pairs}, sampler, arena);
    model->probabilities = sampler->probabilities;
    model->evidences = GSEL_NEW(arena, gsel_exact_evidence, job->team.threads);
    gsel_exact_table *tables = GSEL_NEW(arena, gsel_exact_table, model->q);
    model->columns = gsel_pack(job->data, arena);
    float *correlations = GSEL_NEW(arena, float, pairs);
    if (arena->failed)
        return;
    GSEL_DISPATCH(job->simd, gsel_packed_correlate)(&model->columns, correlations);
    model->correlated = gsel_correlated_pairs_find(model->p, correlations, arena);
    for (int group = 0; group < model->q; group++)
        gsel_exact_table_fill(&tables[group], &model->columns, group,
                              gsel_settings_number(job->settings, "prior_count"));
    for (int thread = 0; thread < job->team.threads; thread++)
        gsel_exact_evidence_init(&model->evidences[thread], model->p, tables, job->simd, arena);
    for (int chain = 0; chain < sampler->chains; chain++) {
        gsel_stream stream = gsel_stream_numbered(job->stream, chain);
        layout = gsel_state_layout(&state, chain);
        model->chains[chain] = gsel_exact_chain_place(model->p, model->q, &layout);
        *model->chains[chain].rngs = (gsel_exact_rngs){
            gsel_rng_start(stream), gsel_rng_start(gsel_stream_named(stream, "weights"))};
    }
}

static gsel_status explain(gsel_laplace_outcome outcome, gsel_error *err)
{
    if (outcome == GSEL_LAPLACE_TOO_WIDE)
        return gsel_fail(err, GSEL_NO_FIT,
                         "these data call for a graph too dense for the exact likelihood, whose "
                         "sums may span at most %d variables at once; use adaptive",
                         GSEL_EXACT_MAX_WIDTH + 1);
    return gsel_fail(err, GSEL_NO_FIT,
                     "a graph's posterior mode lies too far out to find; raise prior_count");
}

static gsel_status report(const exact_model *model, const gsel_job *job, gsel_estimate *estimate,
                          gsel_error *err)
{
    gsel_report_link_prior(model->prior, estimate);
    if (gsel_draws_report(&model->draws, estimate, err))
        return err->code;
    return gsel_packed_bayes_factors(job, &model->columns, model->columns.ones, estimate, err);
}

gsel_status gsel_exact_fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    gsel_arena arena = {0};
    exact_model model = {.p = shape->p, .q = shape->q};
    gsel_sampler sampler = gsel_sampler_new(job, 1);
    set_up(&model, &sampler, &arena);
    sampler.burn_in = BURN_IN;
    sampler.max_sweeps = MAX_SWEEPS;
    sampler.sweep_seconds = sweep_seconds(shape);
    sampler.model = &model;
    sampler.update_block = update_graphs;
    sampler.update_shared = update_links;
    sampler.collect = collect;
    gsel_status status = gsel_chains_run(&sampler, gsel_arena_check(&arena, err), estimate, err);
    if (status == GSEL_OK)
        status = *model.outcome ? explain(*model.outcome, err) : report(&model, job, estimate, err);
    gsel_arena_free(&arena);
    return status;
}

gsel_status gsel_exact_check(const gsel_shape *shape, const gsel_settings *settings,
                             gsel_error *err)
{
    if (shape->p > GSEL_EXACT_MAX_P)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the exact likelihood takes at most %d variables, and there are %d; use "
                         "adaptive, ba or bal",
                         GSEL_EXACT_MAX_P, shape->p);
    return gsel_prior_check(gsel_prior_listed(settings), shape, err);
}

gsel_cost gsel_exact_cost(const gsel_shape *shape, const gsel_settings *settings)
{
    double sweeps = gsel_chains_expected_sweeps(settings, BURN_IN, USUAL_SWEEPS);
    return (gsel_cost){.seconds = sweeps * sweep_seconds(shape), .bytes = 1e7};
}
