#include "likelihood/logistic.h"

#include <string.h>

#include "base/bitset.h"
#include "likelihood/logistic_impute.h"
#include "likelihood/packed_evidence.h"

/* The model: v in (2) of docs/maths/node-conditional.md. */
static const double CENTRED_INTERCEPT_VARIANCE = 25;

/* Tuning: memos are kept for columns of this many words, within so many bytes for each thread. */
enum { FEWEST_MEMO_WORDS = 12, MOST_MEMO_BYTES = 128 << 20 };
enum { ROWS_IN_HAND = 1 << 19 };

/* A chain's completed data. */
typedef struct imputation {
    gsel_rng *rng;
    uint64_t *filled;  /* like the packed ones */
    float *inflations; /* [q][p][p] */
} imputation;

typedef struct logistic {
    const gsel_job *job;
    const gsel_selection *selection;
    int p, q, chains, width; /* nodes in a block */
    gsel_packed columns;
    float *signs;                /* [p], of gsel_packed_orient; NULL if it was not used */
    gsel_response *responses;    /* [p][q] */
    gsel_state intercepts;       /* float [width][q] */
    imputation *imputations;     /* [chains]; NULL if no value is missing */
    gsel_logistic_block *blocks; /* [threads] */
    gsel_memo *memos;            /* [threads][p][q], or NULL */
} logistic;

static float *inflations_of(const logistic *self, int chain, int group)
{
    return self->imputations[chain].inflations + (size_t)group * self->p * self->p;
}

static const uint64_t *completed_columns(const logistic *self, int chain)
{
    return self->imputations ? self->imputations[chain].filled : self->columns.ones;
}

static double smoothed_log_odds(const logistic *self, int group, int node)
{
    double rows = (double)self->columns.groups[group].rows;
    double ones = self->columns.means[group * self->p + node] * rows;
    return log((ones + 0.5) / (rows - ones + 0.5));
}

/* Fills the thread's [q] regressions of a node with a chain's intercepts and neighbours. */
static gsel_logistic_node *list_neighbours(const logistic *self, int node, const gsel_step *step)
{
    size_t chain_block = (size_t)(node / self->width) * self->chains + step->chain;
    size_t place = node % self->width;
    float *intercepts = (float *)gsel_state_item(&self->intercepts, chain_block) + place * self->q;
    gsel_term_state terms = gsel_selection_term(self->selection, chain_block, place * self->p);
    gsel_logistic_node *groups = self->blocks[step->thread].of + place * self->q;
    for (int x = 0; x < self->q; x++) {
        groups[x].loaded = false;
        groups[x].count = 0;
        groups[x].intercept = &intercepts[x];
    }
    GSEL_FOR_OCCUPIED (source, terms, self->p)
        GSEL_FOR_GROUPS (x, terms.pattern[source])
            groups[x].neighbours[groups[x].count++] =
                (gsel_neighbour){(int)source, terms.weights[source * self->q + x]};
    return groups;
}

static void load_node(const logistic *self, const gsel_step *step, int node)
{
    const uint64_t *values = completed_columns(self, step->chain);
    gsel_logistic_node *groups = list_neighbours(self, node, step);
    for (int x = 0; x < self->q; x++) {
        if (step->age == 0)
            *groups[x].intercept = (float)smoothed_log_odds(self, x, node);
        groups[x].columns = values + self->columns.groups[x].first;
        groups[x].response = &self->responses[node * self->q + x];
        if (self->imputations)
            groups[x].inflations = inflations_of(self, step->chain, x) + (size_t)node * self->p;
        if (self->memos)
            groups[x].memo = &self->memos[((size_t)step->thread * self->p + node) * self->q + x];
    }
}

static gsel_regressions open_block(void *context, const gsel_block *block)
{
    const logistic *self = context;
    const gsel_step *step = block->step;
    int end = gsel_block_start(self->selection, step->block + 1);
    for (int node = gsel_block_start(self->selection, step->block); node < end; node++)
        load_node(self, step, node);
    return GSEL_DISPATCH(self->job->simd, gsel_logistic_regressions)(&self->blocks[step->thread]);
}

static void update_intercepts(void *context, const gsel_block *block)
{
    const gsel_selection *selection = ((const logistic *)context)->selection;
    int number = block->step->block;
    gsel_logistic_move_intercepts(block, gsel_block_start(selection, number + 1) -
                                             gsel_block_start(selection, number));
}

/* One node after another: values missing from the same row must see each other's new draws. */
static void impute(void *context, const gsel_step *step)
{
    const logistic *self = context;
    const imputation *chain = &self->imputations[step->chain];
    memset(chain->inflations, 0, (size_t)self->q * self->p * self->p * sizeof(float));
    for (int node = 0; node < self->p; node++) {
        const gsel_logistic_node *groups = list_neighbours(self, node, step);
        for (int x = 0; x < self->q; x++) {
            gsel_impute_add_inflations(&self->columns, x, node, groups[x].neighbours,
                                       groups[x].count, inflations_of(self, step->chain, x));
            GSEL_DISPATCH(self->job->simd, gsel_impute_column)
            (&self->columns, x, node, gsel_logistic_node_offset(&groups[x]), groups[x].neighbours,
             groups[x].count, chain->filled, chain->rng);
        }
    }
}

static imputation place_imputation(const logistic *self, gsel_layout *layout)
{
    imputation placed;
    placed.rng = GSEL_PLACE(layout, gsel_rng, 1);
    placed.filled = GSEL_PLACE(layout, uint64_t, self->columns.total_words);
    placed.inflations = GSEL_PLACE(layout, float, (size_t)self->q * self->p * self->p);
    return placed;
}

static void start_imputations(logistic *self, gsel_sampler *sampler, gsel_arena *arena)
{
    gsel_layout layout = {0};
    place_imputation(self, &layout);
    gsel_state state = gsel_sampler_add_state(sampler, layout.size, GSEL_PER_CHAIN, arena);
    gsel_stream stream = gsel_stream_named(self->job->stream, "missing");
    self->imputations = GSEL_NEW(arena, imputation, self->chains);
    for (int chain = 0; chain < self->chains && !arena->failed; chain++) {
        layout = gsel_state_layout(&state, chain);
        imputation start = self->imputations[chain] = place_imputation(self, &layout);
        *start.rng = gsel_rng_start(gsel_stream_numbered(stream, chain));
        for (int x = 0; x < self->q; x++)
            for (int node = 0; node < self->p; node++)
                GSEL_DISPATCH(self->job->simd, gsel_impute_column)
        (&self->columns, x, node, smoothed_log_odds(self, x, node), NULL, 0, start.filled,
         start.rng);
    }
}

static void prepare_responses(logistic *self, gsel_arena *arena)
{
    const gsel_packed *columns = &self->columns;
    size_t p = self->p, count = p * self->q;
    gsel_source_summary *sources = GSEL_NEW(arena, gsel_source_summary, (count * p));
    self->responses = GSEL_NEW(arena, gsel_response, count);
    for (size_t i = 0; i < count && !arena->failed; i++) {
        int x = (int)i % self->q, node = (int)i / self->q;
        size_t at = gsel_packed_at(columns, x, node), words = columns->groups[x].words;
        gsel_source_summary *own = sources + node * count;
        GSEL_DISPATCH(self->job->simd, gsel_packed_sources)(columns, x, node, own);
        self->responses[i] = (gsel_response){columns->observed + at,
                                             columns->ones + at,
                                             gsel_bitset_count(columns->observed + at, words),
                                             gsel_bitset_count(columns->ones + at, words),
                                             own + x,
                                             self->q,
                                             !columns->missing};
    }
}

/* Memos need columns that stay as they are, and pay only where those are long. */
static void prepare_memos(logistic *self, gsel_arena *arena)
{
    const gsel_logistic_node *groups = self->blocks[0].of;
    size_t count = (size_t)self->p * self->q, bytes = 0, threads = self->job->team.threads;
    for (int x = 0; x < self->q; x++)
        bytes += self->p * gsel_memo_bytes(self->p, groups[x].most_split);
    if (self->columns.missing || self->columns.total_words < FEWEST_MEMO_WORDS * count ||
        bytes > MOST_MEMO_BYTES)
        return;
    self->memos = GSEL_NEW(arena, gsel_memo, threads * count);
    for (size_t i = 0; self->memos && i < threads * count; i++)
        self->memos[i] = gsel_memo_new(self->p, groups[i % self->q].most_split, arena);
}

static void prepare_blocks(logistic *self, double variance, bool centred, gsel_arena *arena)
{
    self->blocks = GSEL_NEW(arena, gsel_logistic_block, self->job->team.threads);
    for (int thread = 0; thread < self->job->team.threads && !arena->failed; thread++) {
        gsel_logistic_block *block = &self->blocks[thread];
        block->q = self->q;
        block->intercept_precision = (float)(1 / variance);
        block->power = (float)(1 / gsel_job_design_effect(self->job));
        block->of = GSEL_NEW(arena, gsel_logistic_node, self->width * self->q);
        for (int x = 0; block->of && x < self->q; x++) {
            gsel_logistic_shape shape = {self->p, self->columns.groups[x].rows,
                                         centred ? self->columns.means + x * self->p : NULL};
            gsel_logistic_block_add_group(block, x, self->width, shape, arena);
        }
    }
}

static void *create(const gsel_selection *selection, double intercept_variance, bool centred,
                    gsel_sampler *sampler, gsel_arena *arena)
{
    logistic *self = GSEL_NEW(arena, logistic, 1);
    if (!self)
        return NULL;
    *self = (logistic){sampler->job,
                       selection,
                       selection->p,
                       selection->q,
                       sampler->chains,
                       selection->nodes_per_block,
                       .columns = gsel_pack(sampler->job->data, arena)};
    self->signs = centred ? GSEL_NEW(arena, float, self->p) : NULL;
    if (self->signs && !arena->failed)
        gsel_packed_orient(&self->columns, self->signs);
    self->intercepts = gsel_sampler_add_state(
        sampler, self->width * self->q * sizeof(float),
        self->columns.missing ? GSEL_PER_BLOCK_GATHERED : GSEL_PER_BLOCK, arena);
    prepare_responses(self, arena);
    prepare_blocks(self, intercept_variance, centred, arena);
    if (!arena->failed)
        prepare_memos(self, arena);
    if (self->columns.missing)
        start_imputations(self, sampler, arena);
    return self;
}

static void *create_centred(const gsel_selection *selection, gsel_sampler *sampler,
                            gsel_arena *arena)
{
    return create(selection, CENTRED_INTERCEPT_VARIANCE, true, sampler, arena);
}

static void *create_uncentred(const gsel_selection *selection, gsel_sampler *sampler,
                              gsel_arena *arena)
{
    double variance = gsel_settings_number(sampler->job->settings, "slab_variance");
    return create(selection, variance, false, sampler, arena);
}

static void correlate(const void *context, float *correlations)
{
    const logistic *self = context;
    GSEL_DISPATCH(self->job->simd, gsel_packed_correlate)(&self->columns, correlations);
}

static const float *signs(const void *context)
{
    return ((const logistic *)context)->signs;
}

static gsel_status report(const void *context, gsel_estimate *estimate, gsel_error *err)
{
    const logistic *self = context;
    return gsel_packed_bayes_factors(self->job, &self->columns, completed_columns(self, 0),
                                     estimate, err);
}

const gsel_likelihood gsel_centred_logistic = {
    .create = create_centred,
    .signs = signs,
    .open = open_block,
    .update_nuisance = update_intercepts,
    .impute = impute,
    .correlate = correlate,
    .report = report,
    .rows_in_hand = ROWS_IN_HAND,
};

const gsel_likelihood gsel_uncentred_logistic = {
    .create = create_uncentred,
    .open = open_block,
    .update_nuisance = update_intercepts,
    .impute = impute,
    .correlate = correlate,
    .report = report,
    .rows_in_hand = ROWS_IN_HAND,
};
