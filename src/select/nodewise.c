#include "select/nodewise.h"

#include "mcmc/chains.h"
#include "mcmc/draws.h"
#include "select/swap.h"
#include "select/sweep.h"

typedef struct nodewise {
    const gsel_likelihood *likelihood;
    void *context; /* the likelihood's */
    size_t missing;
    gsel_selection selection;
    gsel_correlated_pairs correlated;
    gsel_draws draws;
} nodewise;

/* An end with several terms has their root sum of squares. */
static void record_siblings(const nodewise *self, const gsel_block *block, gsel_term ends,
                            gsel_draw *draw)
{
    const gsel_selection *selection = &self->selection;
    gsel_edge_end edge = gsel_edge_end_of(selection, block->step->block, ends);
    uint64_t groups = 0;
    GSEL_FOR_SIBLINGS (index, edge, selection)
        groups |= block->states.pattern[index];
    GSEL_FOR_GROUPS (x, groups) {
        const float *weights = block->states.weights + x;
        float squares = 0;
        GSEL_FOR_SIBLINGS (index, edge, selection)
            squares += weights[index * selection->q] * weights[index * selection->q];
        gsel_draws_add(
            &self->draws, draw, x, gsel_pair_index(selection->p, ends.response, ends.source),
            block->siblings[edge.first] ? sqrtf(squares) : weights[edge.first * selection->q]);
    }
}

/* For a graph in which every end is one term. */
static void record_terms(const nodewise *self, gsel_term_state terms, int node, gsel_draw *draw)
{
    int p = self->selection.p, q = self->selection.q;
    const float *signs = self->likelihood->signs ? self->likelihood->signs(self->context) : NULL;
    GSEL_FOR_OCCUPIED (source, terms, p) {
        float sign = signs ? signs[node] * signs[source] : 1;
        size_t pair = gsel_pair_index(p, node, (int)source);
        GSEL_FOR_GROUPS (x, terms.pattern[source])
            gsel_draws_add(&self->draws, draw, x, pair, sign * terms.weights[source * q + x]);
    }
}

static void record_weights(const nodewise *self, const gsel_block *block, int node)
{
    const gsel_selection *selection = &self->selection;
    int p = selection->p, place = node - gsel_block_start(selection, block->step->block);
    gsel_draw *draw = gsel_draws_begin(&self->draws, block->step, place);
    if (draw && !block->siblings)
        record_terms(self, gsel_term_at(block->states, selection->q, (size_t)place * p), node,
                     draw);
    for (int source = 0; draw && block->siblings && source < p; source++)
        record_siblings(self, block, (gsel_term){(uint16_t)node, (uint16_t)source}, draw);
}

static void update_block(void *model, const gsel_step *step, int64_t *counts)
{
    const nodewise *self = model;
    const gsel_selection *selection = &self->selection;
    int first = gsel_block_start(selection, step->block);
    int end = gsel_block_start(selection, step->block + 1);
    gsel_block block = gsel_selection_block(selection, step);
    block.regressions = self->likelihood->open(self->context, &block);
    gsel_selection_sweep(selection, &block);
    if (self->likelihood->move_terms && step->phase != GSEL_START)
        self->likelihood->move_terms(self->context, &block);
    if (gsel_selection_pauses(selection, step)) {
        int responses = selection->first_columns[end] - selection->first_columns[first];
        for (int place = 0; place < responses; place++)
            gsel_swap_sources(&self->correlated, selection, &block, place);
        if (self->likelihood->update_nuisance)
            self->likelihood->update_nuisance(self->context, &block);
    }
    gsel_selection_count(selection, &block, counts);
    for (int node = first; node < end; node++)
        record_weights(self, &block, node);
}

static void update_shared(void *model, const gsel_step *step, const int64_t *counts)
{
    const nodewise *self = model;
    gsel_selection_update_prior(&self->selection, step, counts);
    if (self->missing)
        self->likelihood->impute(self->context, step);
}

static void collect(void *model, const gsel_step *step, int64_t *sums)
{
    gsel_selection_collect(&((nodewise *)model)->selection, step, sums);
}

static double sweep_seconds(const gsel_shape *shape)
{
    return shape->p * (6 + shape->p / 16.0) * (1.5e-7 * shape->q + 5e-11 * (double)shape->n);
}

/* A block's nodes fill the lanes of a visit, and since some have more visits than others, it takes
 * more nodes than lanes. Long columns gain nothing from that, and each node in
 * hand takes memory in proportion to them. */
static int count_blocks(const gsel_shape *shape, size_t rows_in_hand)
{
    enum { MOST_NODES = 2 * GSEL_MAX_LANES };
    int most =
        (int)GSEL_MIN(1 + (rows_in_hand ? rows_in_hand : SIZE_MAX) / (shape->n + 1), MOST_NODES);
    return (shape->p + most - 1) / most;
}

static void set_up(nodewise *self, gsel_nodewise_model model, gsel_sampler *sampler,
                   gsel_arena *arena)
{
    const gsel_shape *shape = &sampler->job->data->shape;
    int nodes = (shape->p + sampler->blocks - 1) / sampler->blocks;
    self->selection = gsel_selection_new((gsel_selection_plan){model.prior, model.prior_plan, nodes,
                                                               .splits_nominal = true,
                                                               .gathered = self->missing > 0},
                                         sampler, arena);
    self->draws = gsel_draws_new(sampler, nodes, arena);
    self->draws.allows_ties = model.prior->learns;
    float *correlations = GSEL_NEW(arena, float, gsel_pairs(self->selection.columns));
    if (!arena->failed)
        self->context = self->likelihood->create(&self->selection, sampler, arena);
    if (arena->failed)
        return;
    if (self->likelihood->correlate)
        self->likelihood->correlate(self->context, correlations);
    self->correlated = gsel_correlated_pairs_find(self->selection.columns, correlations, arena);
    sampler->model = self;
    sampler->sweep_seconds = sweep_seconds(shape);
    sampler->update_block = update_block;
    sampler->update_shared = sampler->counts > 0 || self->missing ? update_shared : NULL;
    sampler->collect = collect;
}

static gsel_status report(const nodewise *self, gsel_estimate *estimate, gsel_error *err)
{
    gsel_report_link_prior(self->selection.prior, estimate);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "values_imputed", (double)self->missing);
    if (gsel_draws_report(&self->draws, estimate, err))
        return err->code;
    return self->likelihood->report ? self->likelihood->report(self->context, estimate, err)
                                    : GSEL_OK;
}

gsel_status gsel_nodewise_fit(const gsel_job *job, gsel_nodewise_model model,
                              gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    nodewise self = {model.likelihood, .missing = gsel_data_missing(job->data)};
    gsel_sampler sampler =
        gsel_sampler_new(job, count_blocks(&job->data->shape, model.likelihood->rows_in_hand));
    set_up(&self, model, &sampler, &arena);
    gsel_status status = gsel_chains_run(&sampler, gsel_arena_check(&arena, err), estimate, err);
    if (status == GSEL_OK && job->team.rank == 0)
        status = report(&self, estimate, err);
    gsel_arena_free(&arena);
    return status;
}

gsel_cost gsel_nodewise_cost(const gsel_shape *shape, const gsel_settings *settings)
{
    double terms = (double)shape->p * shape->p, chains = gsel_chains_count(settings);
    return (gsel_cost){sweep_seconds(shape) * gsel_chains_expected_sweeps(settings, 64, 400),
                       terms * (chains * (28 + 13 * shape->q) + 38 * shape->q) +
                           (double)shape->n * (40 + 0.25 * shape->p)};
}
