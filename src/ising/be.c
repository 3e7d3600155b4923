/* `be` and `bel`: the exact Ising likelihood, with independent or linked priors on the edges. */
#include <stdatomic.h>

#include "base/cholesky.h"
#include "base/numeric.h"
#include "ising/bayes_factors.h"
#include "ising/exact_moves.h"
#include "mcmc/draws.h"

enum { BURN_IN = 15, USUAL_SWEEPS = 250, MAX_SWEEPS = 20000, LINK_ROUNDS = 6 };

static const gsel_setting exact_settings[] = {
    {"prior_count", GSEL_REAL, "4", 0.001, 1e6,
     .help = "imaginary rows in the prior on the weights, in which the variables are independent"},
    {0},
};

typedef struct exact_model {
    int p, q;
    char *chains;
    size_t chain_size, probabilities;
    gsel_exact_evidence *evidences; /* one for each thread */
    gsel_linking *linking;
    gsel_draws draws;
    atomic_int outcome; /* after a failure in any chain, all of them idle to the end */
} exact_model;

static gsel_exact_chain *chain_of(const exact_model *model, int chain)
{
    return (gsel_exact_chain *)(model->chains + chain * model->chain_size);
}

/* From the normal approximation at the mode, which is the one that gives the evidence. */
static void draw_weights(exact_model *model, const gsel_exact_walk *walk, int group)
{
    gsel_exact_evidence *evidence = walk->evidence;
    const gsel_exact_table *table = &evidence->tables[group];
    const gsel_junction *junction = &evidence->laplace.junction;
    evidence->outcome = gsel_laplace_fit(&evidence->laplace, table, &walk->chain->graphs[group],
                                         (1U << model->p) - 1);
    if (evidence->outcome)
        return;
    double noise[GSEL_EXACT_MAX_FEATURES], scale = 1 / sqrt(table->total);
    for (int i = 0; i < junction->feature_count; i++)
        noise[i] = scale * gsel_rng_normal(&walk->chain->weight_rng);
    gsel_cholesky_backward(junction->covariance, junction->feature_count, junction->stride, noise);
    for (int i = 0; i < junction->feature_count; i++) {
        gsel_feature edge = junction->features[i];
        if (edge.a != edge.b)
            gsel_draws_add(&model->draws, walk->step, group,
                           gsel_pair_index(model->p, edge.a, edge.b),
                           (float)(evidence->laplace.mode[i] + noise[i]));
    }
}

static void update_graphs(void *context, const gsel_step *step, int64_t *counts)
{
    exact_model *model = context;
    gsel_exact_evidence *evidence = &model->evidences[step->thread];
    gsel_exact_walk walk = {chain_of(model, step->chain), evidence, model->linking, step, model->q};
    if (model->outcome)
        return;
    gsel_exact_sweep(&walk);
    if (gsel_draws_begin(&model->draws, step))
        for (int group = 0; group < model->q && !evidence->outcome; group++)
            draw_weights(model, &walk, group);
    if (evidence->outcome)
        model->outcome = evidence->outcome;
    for (size_t pair = 0; pair < gsel_pairs(model->p); pair++)
        if (walk.chain->patterns[pair])
            gsel_linking_count(model->linking, walk.chain->patterns[pair], counts);
}

/* The links cost little beside the graphs, so they are updated several times a sweep. */
static void update_links(void *context, const gsel_step *step, const int64_t *counts)
{
    for (int round = 0; round < LINK_ROUNDS; round++)
        gsel_linking_update(((exact_model *)context)->linking, step, counts);
}

static void collect(void *context, const gsel_step *step, int64_t *sums)
{
    exact_model *model = context;
    gsel_exact_slot *slots = chain_of(model, step->chain)->slots;
    size_t edges = model->q * gsel_pairs(model->p);
    for (size_t i = 0; i < edges; i++) {
        sums[i] += gsel_fixed(slots[i].sum);
        slots[i].sum = 0;
    }
    gsel_linking_collect(model->linking, step, sums);
    for (size_t i = edges; i < model->probabilities; i++)
        sums[i] /= LINK_ROUNDS;
}

/* Fitted to timings on paths at the default prior. */
static double sweep_seconds(const gsel_shape *shape)
{
    return 3e-9 * shape->q * pow(shape->p, 4.6);
}

static void set_up(exact_model *model, const gsel_job *job, gsel_arena *arena)
{
    int chains = gsel_chains_count(job->settings);
    size_t slots = model->q * gsel_pairs(model->p);
    model->chain_size =
        gsel_round_up(sizeof(gsel_exact_chain) + slots * sizeof(gsel_exact_slot), 64);
    model->chains = gsel_arena_alloc(arena, chains, model->chain_size);
    model->evidences = GSEL_NEW(arena, gsel_exact_evidence, job->team.threads);
    gsel_exact_table *tables = GSEL_NEW(arena, gsel_exact_table, model->q);
    if (arena->failed)
        return;
    for (int group = 0; group < model->q; group++)
        gsel_exact_table_fill(&tables[group], job->data, group,
                              gsel_settings_number(job->settings, "prior_count"));
    for (int thread = 0; thread < job->team.threads; thread++)
        gsel_exact_evidence_init(&model->evidences[thread], model->p, tables, job->simd, arena);
    for (int chain = 0; chain < chains; chain++) {
        gsel_stream stream = gsel_stream_numbered(job->stream, chain);
        chain_of(model, chain)->rng = gsel_rng_start(stream);
        chain_of(model, chain)->weight_rng = gsel_rng_start(gsel_stream_named(stream, "weights"));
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
                          gsel_arena *arena, gsel_error *err)
{
    gsel_columns columns = gsel_columns_pack(job->data, arena);
    if (gsel_arena_check(arena, err) || gsel_draws_report(&model->draws, estimate, err))
        return err->code;
    return gsel_ising_bayes_factors(job, &columns, columns.ones, estimate, err);
}

static gsel_status exact_fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    gsel_arena arena = {0};
    exact_model model = {.p = shape->p, .q = shape->q};
    set_up(&model, job, &arena);
    gsel_sampler sampler = {
        .model = &model,
        .units = 1,
        .probabilities = shape->q * gsel_pairs(shape->p),
        .burn_in = BURN_IN,
        .max_sweeps = MAX_SWEEPS,
        .sweep_seconds = sweep_seconds(shape),
        .states = {{model.chains, model.chain_size, GSEL_PER_PIECE},
                   {&model.outcome, sizeof model.outcome, GSEL_SHARED},
                   gsel_draws_init(&model.draws, job, &arena)},
        .update_unit = update_graphs,
        .update_shared = update_links,
        .collect = collect,
    };
    model.linking =
        gsel_linking_new(job, gsel_pairs(shape->p), &sampler, &sampler.states[3], &arena);
    model.probabilities = sampler.probabilities;

    gsel_status status = gsel_chains_run(&sampler, job, gsel_arena_check(&arena, err), estimate,
                                         gsel_linking_report(model.linking, estimate), err);
    if (status == GSEL_OK)
        status = model.outcome ? explain(model.outcome, err)
                               : report(&model, job, estimate, &arena, err);
    gsel_arena_free(&arena);
    return status;
}

static gsel_status exact_check(const gsel_shape *shape, const gsel_settings *settings,
                               gsel_error *err)
{
    if (shape->p > GSEL_EXACT_MAX_P)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the exact likelihood takes at most %d variables, and there are %d; use "
                         "adaptive, ba or bal",
                         GSEL_EXACT_MAX_P, shape->p);
    return gsel_linking_check(shape, settings, err);
}

static gsel_cost exact_cost(const gsel_shape *shape, const gsel_settings *settings)
{
    double sweeps = gsel_chains_expected_sweeps(settings, BURN_IN, USUAL_SWEEPS);
    return (gsel_cost){.seconds = sweeps * sweep_seconds(shape), .bytes = 1e7};
}

const gsel_method gsel_be = {
    .name = "be",
    .summary = "exact Ising likelihood with independent edges, for up to 25 variables",
    .revision = 1,
    .kind = GSEL_BINARY,
    .takes_groups = true,
    .settings = {gsel_independent_settings, exact_settings, gsel_chain_settings},
    .check = exact_check,
    .cost = exact_cost,
    .fit = exact_fit,
};

const gsel_method gsel_bel = {
    .name = "bel",
    .summary = "exact Ising likelihood with edges linked across groups, for up to 25 variables",
    .revision = 1,
    .kind = GSEL_BINARY,
    .takes_groups = true,
    .settings = {exact_settings, gsel_linking_settings, gsel_chain_settings},
    .check = exact_check,
    .cost = exact_cost,
    .fit = exact_fit,
};
