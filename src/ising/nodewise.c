#include "ising/nodewise.h"

#include <string.h>

#include "base/bitset.h"
#include "base/numeric.h"
#include "ising/bayes_factors.h"
#include "ising/impute.h"
#include "mcmc/draws.h"
#include "mcmc/swap.h"

/* Single-precision odds hold the weights that wider slabs would allow only approximately. */
const gsel_setting gsel_nodewise_slab_settings[] = {
    {"slab_variance", GSEL_REAL, "2", 1e-4, 100,
     .help = "prior variance of the intercept and of each weight that is not zero"},
    {0},
};

enum { ROWS_IN_HAND = 1 << 19, MOST_NODES_PER_UNIT = 16 };
enum { FEWEST_MEMO_WORDS = 12, MOST_MEMO_BYTES = 128 << 20 }; /* per column; per thread */

/* A chain's completed data. */
typedef struct imputation {
    gsel_rng rng;
    uint64_t filled[];
} imputation;

typedef struct nodewise {
    gsel_nodewise_model model;
    gsel_simd simd;
    int p, q, chains, width; /* nodes in a unit */
    gsel_columns columns;
    gsel_response *responses; /* [p][q] */
    gsel_selection *selection;
    gsel_rivals rivals;
    gsel_draws draws;
    gsel_state intercepts;           /* float [width][q] per piece */
    gsel_state imputations;          /* empty if no value is missing */
    gsel_state inflations;           /* likewise; float [chains][q][p][p] */
    gsel_conditionals *conditionals; /* [threads] */
    gsel_memo *memos;                /* [threads][p][q], or NULL */
} nodewise;

static imputation *imputation_of(const nodewise *self, int chain)
{
    size_t size = self->imputations.item_size / self->chains;
    return (imputation *)((char *)self->imputations.bytes + chain * size);
}

static float *inflations_of(const nodewise *self, int chain, int group)
{
    return (float *)self->inflations.bytes + ((size_t)chain * self->q + group) * self->p * self->p;
}

static const uint64_t *completed_columns(const nodewise *self, int chain)
{
    return self->columns.missing ? imputation_of(self, chain)->filled : self->columns.ones;
}

static double smoothed_log_odds(const nodewise *self, int group, int node)
{
    double rows = (double)self->columns.groups[group].rows;
    double ones = self->columns.means[group * self->p + node] * rows;
    return log((ones + 0.5) / (rows - ones + 0.5));
}

/* Fills the thread's conditionals for a node with a chain's intercepts and neighbours. */
static gsel_conditional *list_neighbours(const nodewise *self, int node, int chain, int thread)
{
    size_t piece = (size_t)(node / self->width) * self->chains + chain, place = node % self->width;
    gsel_conditional *groups = self->conditionals[thread].of + place * self->q;
    gsel_conditionals_list(groups, self->p, self->q,
                           gsel_selection_slot(self->selection, piece, place * self->p),
                           (float *)gsel_state_item(&self->intercepts, piece) + place * self->q);
    return groups;
}

static void load_node(const nodewise *self, const gsel_step *step, int node)
{
    const gsel_columns *columns = &self->columns;
    const uint64_t *values = completed_columns(self, step->chain);
    gsel_conditional *groups = list_neighbours(self, node, step->chain, step->thread);
    for (int x = 0; x < self->q; x++) {
        if (step->age == 0)
            *groups[x].intercept = (float)smoothed_log_odds(self, x, node);
        groups[x].columns = values + columns->groups[x].first;
        groups[x].response = &self->responses[node * self->q + x];
        if (columns->missing)
            groups[x].inflations = inflations_of(self, step->chain, x) + (size_t)node * self->p;
        if (self->memos)
            groups[x].memo = &self->memos[((size_t)step->thread * self->p + node) * self->q + x];
    }
}

static void record_weights(nodewise *self, gsel_step step, int place)
{
    const gsel_conditional *groups = self->conditionals[step.thread].of + place * self->q;
    int node = step.unit * self->width + place;
    step.piece = step.piece * self->width + place;
    if (!gsel_draws_begin(&self->draws, &step))
        return;
    for (int x = 0; x < self->q; x++) {
        for (int i = 0; i < groups[x].count; i++) {
            gsel_neighbour neighbour = groups[x].neighbours[i];
            gsel_draws_add(&self->draws, &step, x, gsel_pair_index(self->p, node, neighbour.slot),
                           neighbour.weight);
        }
    }
}

static void update_nodes(void *model, const gsel_step *step, int64_t *counts)
{
    nodewise *self = model;
    int first = step->unit * self->width, count = GSEL_MIN(self->width, self->p - first);
    for (int place = 0; place < count; place++)
        load_node(self, step, first + place);
    gsel_regressions regressions =
        GSEL_DISPATCH(self->simd, gsel_conditional_regressions)(&self->conditionals[step->thread]);
    gsel_selection_sweep(self->selection, step, &regressions);
    if (gsel_selection_pauses(self->selection, step)) {
        for (int place = 0; place < count; place++)
            gsel_rivals_swap(&self->rivals, self->selection, step, first + place, place,
                             &regressions);
        gsel_conditionals_move_intercepts(&regressions, count, step->age < -step->sweep,
                                          gsel_selection_rng(self->selection, step->piece));
    }
    gsel_selection_count(self->selection, step, &regressions, counts);
    for (int place = 0; place < count; place++)
        record_weights(self, *step, place);
}

/* One node after another: values missing from the same row must see each other's new draws. */
static void impute(const nodewise *self, const gsel_step *step)
{
    imputation *chain = imputation_of(self, step->chain);
    memset(inflations_of(self, step->chain, 0), 0, self->inflations.item_size / self->chains);
    for (int node = 0; node < self->p; node++) {
        const gsel_conditional *groups = list_neighbours(self, node, step->chain, step->thread);
        for (int x = 0; x < self->q; x++) {
            gsel_impute_add_inflations(&self->columns, x, node, groups[x].neighbours,
                                       groups[x].count, inflations_of(self, step->chain, x));
            gsel_impute_column(&self->columns, x, node, gsel_conditional_offset(&groups[x]),
                               groups[x].neighbours, groups[x].count, chain->filled, &chain->rng);
        }
    }
}

static void update_shared(void *model, const gsel_step *step, const int64_t *counts)
{
    nodewise *self = model;
    gsel_selection_update_prior(self->selection, step, counts);
    if (self->columns.missing)
        impute(self, step);
}

static void collect(void *model, const gsel_step *step, int64_t *sums)
{
    gsel_selection_collect(((nodewise *)model)->selection, step, sums);
}

static void start_imputations(nodewise *self, const gsel_job *job, gsel_arena *arena)
{
    size_t size = gsel_round_up(sizeof(imputation) + self->columns.total_words * 8, 64);
    self->imputations =
        (gsel_state){gsel_arena_alloc(arena, self->chains, size), self->chains * size, GSEL_SHARED};
    size_t slots = (size_t)self->chains * self->q * self->p * self->p;
    self->inflations =
        (gsel_state){GSEL_NEW(arena, float, slots), slots * sizeof(float), GSEL_SHARED};
    for (int chain = 0; chain < self->chains && !arena->failed; chain++) {
        imputation *start = imputation_of(self, chain);
        start->rng =
            gsel_rng_start(gsel_stream_numbered(gsel_stream_named(job->stream, "missing"), chain));
        for (int x = 0; x < self->q; x++)
            for (int node = 0; node < self->p; node++)
                gsel_impute_column(&self->columns, x, node, smoothed_log_odds(self, x, node), NULL,
                                   0, start->filled, &start->rng);
    }
}

static double sweep_seconds(const gsel_shape *shape)
{
    return shape->p * (6 + shape->p / 16.0) * (1.5e-7 * shape->q + 5e-11 * (double)shape->n);
}

/* A unit's nodes fill the lanes of a visit. Long columns gain nothing from that, and each node in
 * hand takes memory in proportion to them. */
static int nodes_per_unit(const gsel_shape *shape)
{
    int most = (int)GSEL_MIN(1 + ROWS_IN_HAND / (shape->n + 1), MOST_NODES_PER_UNIT);
    int units = (shape->p + most - 1) / most;
    return (shape->p + units - 1) / units;
}

static void prepare_responses(nodewise *self, gsel_arena *arena)
{
    const gsel_columns *columns = &self->columns;
    size_t p = self->p, count = p * self->q;
    float *pivots = GSEL_NEW(arena, float, count *p);
    int32_t *positive_ones = GSEL_NEW(arena, int32_t, count * p);
    for (size_t i = 0; i < count && !arena->failed; i++) {
        int x = (int)i % self->q, node = (int)i / self->q;
        size_t at = gsel_column_at(columns, x, node), words = columns->groups[x].words;
        GSEL_DISPATCH(self->simd, gsel_columns_pivots)
        (columns, x, node, pivots + i * p, positive_ones + i * p);
        self->responses[i] = (gsel_response){columns->observed + at,
                                             columns->ones + at,
                                             gsel_bitset_count(columns->observed + at, words),
                                             gsel_bitset_count(columns->ones + at, words),
                                             pivots + i * p,
                                             columns->missing ? NULL : positive_ones + i * p};
    }
}

/* Memos need columns that stay as they are, and pay only where those are long. */
static void prepare_memos(nodewise *self, int threads, gsel_arena *arena)
{
    const gsel_conditional *groups = self->conditionals[0].of;
    size_t count = (size_t)self->p * self->q, bytes = 0;
    for (int x = 0; x < self->q; x++)
        bytes += self->p * gsel_memo_bytes(self->p, groups[x].most_split);
    if (self->columns.missing || self->columns.total_words < FEWEST_MEMO_WORDS * count ||
        bytes > MOST_MEMO_BYTES)
        return;
    self->memos = GSEL_NEW(arena, gsel_memo, threads * count);
    for (size_t i = 0; self->memos && i < threads * count; i++)
        self->memos[i] = gsel_memo_new(self->p, groups[i % self->q].most_split, arena);
}

static void prepare_conditionals(nodewise *self, int threads, gsel_arena *arena)
{
    const gsel_columns *columns = &self->columns;
    for (gsel_conditionals *all = self->conditionals; all < self->conditionals + threads; all++) {
        all->q = self->q;
        all->intercept_precision = (float)(1 / self->model.intercept_variance);
        all->of = GSEL_NEW(arena, gsel_conditional, self->width * self->q);
        for (int i = 0; all->of && i < self->width * self->q; i++) {
            int x = i % self->q;
            all->of[i] = gsel_conditional_new(
                self->p, columns->groups[x].rows,
                self->model.centred ? columns->means + x * self->p : NULL, arena);
        }
    }
}

static gsel_status set_up(nodewise *self, const gsel_job *job, gsel_sampler *sampler,
                          gsel_arena *arena, gsel_error *err)
{
    float *correlations = GSEL_NEW(arena, float, gsel_pairs(self->p));
    self->width = self->model.prior.nodes_per_unit = nodes_per_unit(&job->data->shape);
    self->columns = gsel_columns_pack(job->data, arena);
    self->responses = GSEL_NEW(arena, gsel_response, self->p * self->q);
    self->selection = gsel_selection_new(job, self->model.prior, sampler, arena);
    self->conditionals = GSEL_NEW(arena, gsel_conditionals, job->team.threads);
    self->intercepts = gsel_piece_state_new((size_t)sampler->units * self->chains,
                                            self->width * self->q * sizeof(float), arena);
    if (arena->failed)
        return gsel_arena_check(arena, err);

    prepare_responses(self, arena);
    prepare_conditionals(self, job->team.threads, arena);
    if (!arena->failed)
        prepare_memos(self, job->team.threads, arena);
    GSEL_DISPATCH(self->simd, gsel_columns_correlate)(&self->columns, correlations);
    self->rivals =
        gsel_rivals_find(&job->data->shape, correlations, self->model.prior.learned, arena);
    if (self->columns.missing) {
        start_imputations(self, job, arena);
        sampler->states[0].kind = self->intercepts.kind = GSEL_PER_PIECE_ALL;
    }
    gsel_state *states = sampler->states + GSEL_SELECTION_STATES;
    states[0] = self->intercepts;
    states[1] = self->imputations;
    states[2] = gsel_draws_init_by_node(&self->draws, job, self->width, arena);
    states[3] = self->inflations;
    self->draws.allows_ties = self->model.prior.learned;
    if (sampler->counts > 0 || self->columns.missing)
        sampler->update_shared = update_shared;
    return gsel_arena_check(arena, err);
}

static gsel_status report(const nodewise *self, const gsel_job *job, gsel_estimate *estimate,
                          gsel_error *err)
{
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "values_imputed",
                             (double)self->columns.missing);
    if (gsel_draws_report(&self->draws, estimate, err))
        return err->code;
    return gsel_ising_bayes_factors(job, &self->columns, completed_columns(self, 0), estimate, err);
}

gsel_status gsel_nodewise_fit(const gsel_job *job, gsel_nodewise_model model,
                              gsel_estimate *estimate, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    gsel_arena arena = {0};
    nodewise self = {model, job->simd, shape->p, shape->q,
                     .chains = gsel_chains_count(job->settings)};
    gsel_sampler sampler = {.model = &self,
                            .sweep_seconds = sweep_seconds(shape),
                            .update_unit = update_nodes,
                            .collect = collect};
    gsel_status status = set_up(&self, job, &sampler, &arena, err);
    double *links = status == GSEL_OK ? gsel_selection_links(self.selection, estimate) : NULL;
    status = gsel_chains_run(&sampler, job, status, estimate, links, err);
    if (status == GSEL_OK && job->team.rank == 0)
        status = report(&self, job, estimate, err);
    gsel_arena_free(&arena);
    return status;
}

gsel_status gsel_nodewise_fit_published(const gsel_job *job, gsel_estimate *estimate,
                                        gsel_error *err)
{
    double variance = gsel_settings_number(job->settings, "slab_variance");
    gsel_nodewise_model model = {.prior.slab_variance = variance, .intercept_variance = variance};
    return gsel_nodewise_fit(job, model, estimate, err);
}

gsel_cost gsel_nodewise_cost(const gsel_shape *shape, const gsel_settings *settings)
{
    double slots = (double)shape->p * shape->p, chains = gsel_chains_count(settings);
    return (gsel_cost){sweep_seconds(shape) * gsel_chains_expected_sweeps(settings, 64, 400),
                       slots * (chains * (20 + 13 * shape->q) + 38 * shape->q) +
                           (double)shape->n * (40 + 0.25 * shape->p)};
}
