/* Runs the chains and turns their sums into an estimate. */
#include "decomposable/fit.h"

#include "decomposable/bayes_factors.h"
#include "decomposable/sweep.h"
#include "decomposable/whole_dags.h"
#include "mcmc/chains.h"
#include "mcmc/draws.h"

/* Tuning: the lengths of runs. */
enum { BURN_IN = 200, OWN_BURN_IN = 600, USUAL_SWEEPS = 1000 };
enum { LEAST_CAP = 2000, MOST_CAP = 200000, MOST_NODE_SWEEPS = 4000000, EFFECTS_PER_NODE = 25 };
enum { TEMPERED_CAP_DIVISOR = 4 };

/* Cliques form and dissolve over tens of sweeps; shorter batches would understate the errors. */
enum { LEAST_BATCH = 64 };

static const double NOTABLE = 0.05; /* a predictor's probability */

typedef struct run {
    const gsel_job *job;
    gsel_reduced_data columns;
    gsel_covariate_model model;
    gsel_covariate_chain *chains;
    gsel_whole_dags *whole_dags; /* or NULL */
    gsel_draws draws;
} run;

/* The cap on kept sweeps, (17). */
static int64_t max_sweeps(const gsel_covariate_model *model)
{
    int64_t nodes = model->columns->responses;
    int64_t effects = model->own_predictors ? nodes * model->columns->predictors : 0;
    int64_t sweeps = MOST_NODE_SWEEPS / (nodes + effects / EFFECTS_PER_NODE);
    return GSEL_MIN(GSEL_MAX(sweeps, LEAST_CAP), MOST_CAP);
}

static double sweep_seconds(const gsel_shape *shape, bool own_predictors, bool directed)
{
    double per_effect = own_predictors ? 40e-9 : 1e-9, per_pair = directed ? 4e-9 : 2e-9;
    return shape->p * ((directed ? 2e-6 : 1e-6) + shape->covariates * per_effect) +
           (double)gsel_pairs(shape->p) * (per_pair + (own_predictors ? 10e-9 : 0));
}

gsel_cost gsel_covariate_cost(const gsel_shape *shape, const gsel_settings *settings)
{
    double width = shape->p + shape->covariates, rows = fmin((double)shape->n, width);
    double sweeps = gsel_chains_expected_sweeps(settings, BURN_IN, USUAL_SWEEPS);
    double usual_cap = 2 * sqrt((double)shape->n);
    double per_chain = (shape->p + usual_cap) * width + 8.0 * shape->p * shape->p;
    double replicas = shape->p <= GSEL_MOST_SET_NODES ? gsel_set_cache_bytes(shape->p) : 0;
    double sums = gsel_covariate_is_directed(settings) ? gsel_whole_dags_bytes(shape->p) : 0;
    return (gsel_cost){
        .seconds = sweeps * sweep_seconds(shape, false, false) + 2e-10 * shape->n * width * rows,
        .bytes = gsel_reduced_bytes(shape) + sizeof(double) * width * shape->n + sums +
                 gsel_chains_count(settings) * (sizeof(double) * per_chain + replicas)};
}

static void draw_weights(run *self, const gsel_step *step, gsel_draw *draw)
{
    gsel_covariate_chain *chain = &self->chains[step->chain];
    const gsel_adjacency *parents = gsel_covariate_chain_parents(chain);
    size_t nodes = parents->nodes;
    for (int v = 0; v < parents->nodes; v++) {
        double *row = chain->precision + v * nodes; /* only these cells are read */
        row[v] = 0;
        for (int i = gsel_adjacency_list(parents, v, chain->scorer.node_list); i-- > 0;)
            row[chain->scorer.node_list[i]] = 0;
    }
    if (!gsel_scorer_draw_precision(&chain->scorer, parents, &chain->state->weight_rng,
                                    chain->precision))
        return;
    for (int v = 0; v < parents->nodes; v++)
        for (int i = gsel_adjacency_list(parents, v, chain->scorer.node_list); i-- > 0;) {
            int u = chain->scorer.node_list[i];
            const double *of_u = chain->precision + u * nodes, *of_v = chain->precision + v * nodes;
            gsel_draws_add(&self->draws, draw, 0, gsel_pair_index(parents->nodes, u, v),
                           (float)(-of_v[u] / sqrt(of_u[u] * of_v[v])));
        }
}

static void update_chain(void *context, const gsel_step *step, int64_t *counts)
{
    (void)counts;
    run *self = context;
    gsel_covariate_chain *chain = &self->chains[step->chain];
    if (step->age == 0)
        gsel_covariate_chain_start(chain, gsel_stream_numbered(self->job->stream, step->chain),
                                   step->chain > 0);
    if (self->whole_dags)
        gsel_whole_dags_offer(self->whole_dags, chain, step);
    gsel_covariate_chain_sweep(chain, step);
    gsel_draw *draw = gsel_draws_begin(&self->draws, step, 0);
    if (draw)
        draw_weights(self, step, draw);
}

static void collect(void *context, const gsel_step *step, int64_t *sums)
{
    const gsel_covariate_chain *chain = &((run *)context)->chains[step->chain];
    gsel_move_sums(chain->sums, chain->at.end, sums);
}

static gsel_status prepare_sampler(run *self, gsel_sampler *sampler, gsel_arena *arena,
                                   gsel_error *err)
{
    const gsel_covariate_model *model = &self->model;
    gsel_layout layout = {0};
    gsel_covariate_chain_place(model, &layout);
    gsel_state state = gsel_sampler_add_state(sampler, layout.size, GSEL_PER_BLOCK, arena);
    self->chains = GSEL_NEW(arena, gsel_covariate_chain, sampler->chains);
    for (int chain = 0; chain < sampler->chains && !arena->failed; chain++) {
        layout = gsel_state_layout(&state, chain);
        self->chains[chain] = gsel_covariate_chain_place(model, &layout);
    }
    self->draws = gsel_draws_new(sampler, 0, arena);
    if (model->directed) {
        gsel_sampler_track(sampler, GSEL_DIRECTION_FORWARD);
        gsel_sampler_track(sampler, GSEL_DIRECTION_IDENTIFIED);
    }
    size_t graph_probabilities = sampler->probabilities;
    if (self->columns.predictors > 0)
        gsel_sampler_track(sampler, GSEL_PREDICTOR_PROBABILITY);
    if (model->own_predictors)
        gsel_sampler_track(sampler, GSEL_EFFECT_PROBABILITY);

    sampler->burn_in = model->own_predictors ? OWN_BURN_IN : BURN_IN;
    int64_t cap = max_sweeps(model), tempered_cap = cap / TEMPERED_CAP_DIVISOR;
    sampler->max_sweeps = model->tempering == GSEL_ALWAYS_TEMPERED ? tempered_cap : cap;
    if (model->tempering == GSEL_TEMPERED_IF_SLOW) /* it does nothing for the predictors */
        sampler->escalation = (gsel_escalation){graph_probabilities, tempered_cap};
    if (self->whole_dags)
        sampler->escalation = (gsel_escalation){graph_probabilities, cap};
    sampler->sweep_seconds =
        sweep_seconds(&self->job->data->shape, model->own_predictors, model->directed);
    sampler->least_batch = LEAST_BATCH;
    sampler->model = self;
    sampler->update_block = update_chain;
    sampler->collect = collect;
    return gsel_arena_check(arena, err);
}

static void report_directions(gsel_estimate *estimate)
{
    double *backward = gsel_estimate_add(estimate, GSEL_DIRECTION_BACKWARD);
    for (size_t pair = 0; backward && pair < gsel_pairs(estimate->shape.p); pair++) {
        double edge = estimate->fields[GSEL_EDGE_PROBABILITY][pair];
        double *identified = &estimate->fields[GSEL_DIRECTION_IDENTIFIED][pair];
        backward[pair] = fmax(edge - estimate->fields[GSEL_DIRECTION_FORWARD][pair], 0);
        *identified = fmin(*identified, edge); /* a plain count, so the noisier of the two */
    }
}

static void report_best(const run *self, gsel_estimate *estimate)
{
    const gsel_covariate_chain *best = self->chains;
    for (int chain = 1; chain < gsel_chains_count(self->job->settings); chain++)
        if (self->chains[chain].state->best_score > best->state->best_score)
            best = &self->chains[chain];
    int nodes = self->columns.responses, *list = best->scorer.node_list;
    double *edges = gsel_estimate_add(estimate, GSEL_EDGE_BEST);
    for (int v = 0; edges && v < nodes; v++)
        for (int i = gsel_adjacency_list(&best->best_parents, v, list); i-- > 0;)
            edges[gsel_pair_index(nodes, list[i], v)] = 1;
    double *predictors =
        self->columns.predictors > 0 ? gsel_estimate_add(estimate, GSEL_PREDICTOR_BEST) : NULL;
    for (int j = 0; predictors && j < self->columns.predictors; j++)
        predictors[j] = best->best_predictors[j];
}

static bool fills_cap(const run *self, const gsel_estimate *estimate)
{
    double size = 0;
    for (int j = 0; j < self->columns.predictors && !estimate->arena.failed; j++)
        size += estimate->fields[GSEL_PREDICTOR_PROBABILITY][j];
    return self->model.max_predictors < self->columns.varying_predictors &&
           size > self->model.max_predictors - 1;
}

/* Copies share a probability that one of them alone would have, so that none may be selected. */
static void note_copied_predictors(const run *self, gsel_estimate *estimate)
{
    const gsel_reduced_data *columns = &self->columns;
    const double *probability = estimate->fields[GSEL_PREDICTOR_PROBABILITY];
    const char **names = self->job->data->covariate_names;
    double total = (double)(columns->n - 1);
    for (int j = 0; j < columns->predictors && !estimate->arena.failed; j++)
        for (int k = 0; probability[j] > NOTABLE && k < j; k++) {
            if (probability[k] <= NOTABLE)
                continue;
            double product = gsel_reduced_dot(columns, gsel_reduced_column(columns, j),
                                              gsel_reduced_column(columns, k));
            if (total - fabs(product) > columns->negligible)
                continue;
            gsel_estimate_note(estimate,
                               gsel_arena_printf(&estimate->arena,
                                                 "Covariates '%s' and '%s' hold the same values, "
                                                 "up to their units: add up their probabilities.",
                                                 names[k], names[j]));
            break;
        }
}

static void report_model(const run *self, gsel_estimate *estimate)
{
    const gsel_reduced_data *columns = &self->columns;
    bool own = self->model.own_predictors;
    const gsel_ladder *ladder = self->chains->replicas.ladder;
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "tempered", ladder && ladder->started);
    if (self->model.directed)
        gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "whole_dags",
                                 self->chains->state->whole_dags > 0);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "own_predictors", own);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "max_predictors",
                             self->model.max_predictors);
    if (own && gsel_settings_is(self->job->settings, "predictors", "auto"))
        gsel_estimate_note(estimate,
                           "One set of predictors for all responses would leave some effects out, "
                           "and show them as edges. Each response was given its own predictors.");
    if (!own && fills_cap(self, estimate))
        gsel_estimate_note(estimate,
                           "The predictors fill max_predictors, so effects that were left "
                           "out may show as edges. Try the default settings.");
    int constant = columns->width - columns->varying_predictors - columns->varying_responses;
    if (constant > 0)
        gsel_estimate_note(
            estimate, gsel_arena_printf(&estimate->arena,
                                        "Columns that never vary (%d of them) took no part: their "
                                        "probabilities are 0.",
                                        constant));
}

gsel_status gsel_covariate_fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    run self = {.job = job};
    gsel_status status = gsel_reduced_init(&self.columns, job->data, job->simd, &arena, err);
    status = gsel_team_agree(&job->team, status, err);
    if (status != GSEL_OK)
        goto out;
    status = gsel_covariate_choose_model(job, &self.columns, &self.model, &arena, err);
    status = gsel_team_agree(&job->team, status, err);
    if (status != GSEL_OK)
        goto out;

    if (self.columns.responses <= GSEL_MOST_SET_NODES)
        self.model.tempering = (gsel_tempering_use)gsel_settings_number(job->settings, "tempering");
    if (self.model.tempering == GSEL_TEMPERED_IF_SLOW && gsel_whole_dags_suit(&self.model)) {
        self.model.tempering = GSEL_NEVER_TEMPERED;
        self.whole_dags = gsel_whole_dags_new(&self.model, job->team.threads, &arena);
    }
    gsel_sampler sampler = gsel_sampler_new(job, 1);
    status = prepare_sampler(&self, &sampler, &arena, err);
    status = gsel_chains_run(&sampler, status, estimate, err);
    if (status != GSEL_OK || job->team.rank > 0)
        goto out;
    if (self.model.directed)
        report_directions(estimate);
    if (self.columns.predictors > 0)
        gsel_estimate_select(estimate, GSEL_PREDICTOR_PROBABILITY, GSEL_PREDICTOR_SELECTED);
    if (!self.model.own_predictors)
        report_best(&self, estimate);
    report_model(&self, estimate);
    note_copied_predictors(&self, estimate);
    status = gsel_draws_report(&self.draws, estimate, err);
    if (status == GSEL_OK)
        status = gsel_covariate_bayes_factors(job, &self.columns, estimate, err);
out:
    gsel_arena_free(&arena);
    return status;
}
