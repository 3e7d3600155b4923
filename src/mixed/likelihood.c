#include "mixed/likelihood.h"

#include <string.h>

#include "mixed/bayes_factors.h"
#include "mixed/curves.h"
#include "mixed/dispersion.h"
#include "mixed/effects.h"
#include "mixed/floors.h"
#include "mixed/impute.h"
#include "mixed/joint_flips.h"
#include "mixed/nuisance.h"

const gsel_setting gsel_scoring_settings[] = {
    {"scores", GSEL_CHOICE, "auto", .choices = "auto, steps, pooled, within",
     .help = "a level's score: its own number, or its normal score in all groups or in its own; "
             "auto takes the one that fits best"},
    {0},
};

/* Tuning. A block's probabilities should stay in the processor's cache. */
enum { ROWS_IN_HAND = 1 << 14, IMPUTATION_PERIOD = 4 };
static const float WEIGHT_UNIT = 0.25f;

/* One chain's data, with its gaps filled. */
typedef struct completed {
    gsel_score_column *sources; /* [q][columns] */
    gsel_rng *rng;
    float *inflations; /* [q][responses][responses]; NULL if there are no gaps */
} completed;

/* One node's state in one chain. */
typedef struct node_state {
    gsel_coefficients *groups; /* [q] */
    gsel_effect_sums *effects; /* [covariates] */
} node_state;

/* One thread's hold on a block: the context of its gsel_regressions. */
typedef struct open_block {
    const struct mixed *model;
    gsel_workspace work;
    float *cells;
    gsel_mixed_regression *regressions; /* [nodes in a block][q] */
    const float *inflations;
    int first_node, first_column;
    gsel_line (*lines)[GSEL_MAX_LANES]; /* [q] */
    gsel_lanes *guesses, *powers;       /* [q] */
    gsel_flip_workspace flips;
} open_block;

typedef struct mixed {
    const gsel_job *job;
    const gsel_selection *selection;
    int chains;
    gsel_ranked_data ranked;
    gsel_likely_neighbours neighbours;
    gsel_pilot pilot;
    completed *data;    /* [chains] */
    node_state *states; /* [chains][p] */
    open_block *blocks; /* [threads] */
} mixed;

static void focus(void *context, const gsel_lane_terms *lanes, int first, int end,
                  const gsel_lanes *current)
{
    (void)current;
    open_block *self = context;
    const gsel_selection *selection = self->model->selection;
    size_t responses = selection->columns;
    for (int lane = 0; lane < lanes->count; lane++) {
        int column = self->first_column + lanes->terms[lane].response;
        int node = selection->variables[column], part = column - selection->first_columns[node];
        int source = lanes->terms[lane].source;
        for (int x = first; x < end; x++) {
            gsel_mixed_regression *own =
                &self->regressions[(node - self->first_node) * selection->q + x];
            self->lines[x][lane] = gsel_line_of_weight(own, part, source);
            self->guesses[x][lane] = own->guide->fitted.weights[part * self->work.columns + source];
            self->powers[x][lane] =
                self->inflations
                    ? 1 / (1 + self->inflations[(x * responses + column) * responses + source])
                    : 1;
        }
    }
}

static void slopes(void *context, int group, unsigned lanes, const float *weights, gsel_slopes *out)
{
    const open_block *self = context;
    GSEL_FOR_LANES (lane, lanes) {
        gsel_line *line = &self->lines[group][lane];
        if (line->series_limit == 0)
            gsel_line_expand(line);
        gsel_line_slopes own = gsel_line_slopes_at(line, weights[lane] - *line->weight);
        float power = self->powers[group][lane];
        out->gradient[lane] = power * own.gradient;
        out->curvature[lane] = power * own.curvature;
        out->skew[lane] = power * own.skew;
    }
}

static void log_ratios(void *context, int group, unsigned lanes, const float *weights,
                       float *ratios)
{
    const open_block *self = context;
    GSEL_FOR_LANES (lane, lanes) {
        const gsel_line *line = &self->lines[group][lane];
        ratios[lane] =
            self->powers[group][lane] * gsel_line_log_ratio(line, weights[lane] - *line->weight);
    }
}

static void assign(void *context, int group, unsigned lanes, const float *weights)
{
    GSEL_FOR_LANES (lane, lanes) {
        const gsel_line *line = &((const open_block *)context)->lines[group][lane];
        gsel_line_move(line, weights[lane] - *line->weight, weights[lane]);
    }
}

/* A covariate keeps the pilot's coefficients. */
static gsel_mixed_regression regression_of(const mixed *self, const gsel_step *step, int node,
                                           int group)
{
    gsel_mixed_regression regression =
        gsel_pilot_regression(&self->pilot, node, group, &self->blocks[step->thread].work);
    regression.sources = self->data[step->chain].sources + group * self->pilot.scores.columns;
    if (node < self->selection->p)
        regression.coefficients =
            self->states[step->chain * self->selection->p + node].groups[group];
    return regression;
}

static gsel_regressions open_nodes(void *context, const gsel_block *block)
{
    const mixed *self = context;
    const gsel_step *step = block->step;
    open_block *own = &self->blocks[step->thread];
    own->first_node = gsel_block_start(self->selection, step->block);
    own->first_column = gsel_block_column(self->selection, step->block);
    own->inflations = self->data[step->chain].inflations;
    gsel_mixed_regression *next = own->regressions;
    float *cells = own->cells;
    int end = gsel_block_start(self->selection, step->block + 1);
    for (int node = own->first_node; node < end; node++)
        for (int x = 0; x < self->selection->q; x++, next++) {
            *next = regression_of(self, step, node, x);
            next->cells = cells;
            cells += gsel_outcome_cells(next->outcome);
            if (step->age == 0)
                gsel_pilot_start(next, self->ranked.responses);
        }
    return (gsel_regressions){
        own, focus, slopes, log_ratios, assign, WEIGHT_UNIT, (const gsel_lanes *)own->guesses};
}

static void flip_jointly(void *context, const gsel_block *block)
{
    const gsel_selection *selection = ((const mixed *)context)->selection;
    open_block *own = block->regressions.context;
    int end = gsel_block_start(selection, block->step->block + 1);
    for (int node = own->first_node; node < end; node++)
        if (gsel_columns_of(selection, node) == 1)
            gsel_joint_flips(&(gsel_flip_node){
                selection, block, node, own->regressions + (node - own->first_node) * selection->q,
                own->inflations, &own->flips});
}

static void update_nuisance(void *context, const gsel_block *block)
{
    const mixed *self = context;
    const gsel_step *step = block->step;
    const open_block *own = block->regressions.context;
    int q = self->selection->q, end = gsel_block_start(self->selection, step->block + 1);
    for (int node = own->first_node; node < end; node++) {
        gsel_mixed_regression *groups = own->regressions + (node - own->first_node) * q;
        for (int x = 0; x < q; x++) {
            if (step->phase <= GSEL_EARLY)
                gsel_nuisance_climb(&groups[x], self->ranked.responses);
            else
                gsel_nuisance_draw(&groups[x], self->ranked.responses, block->rng);
        }
        if (step->phase == GSEL_KEPT)
            gsel_effects_add(&self->pilot.scores, groups,
                             self->states[step->chain * self->selection->p + node].effects);
    }
}

/* One node after another: values missing from the same row must see each other's new draws. */
static void redraw_gaps(const mixed *self, const gsel_step *step, bool from_pilot)
{
    const completed *data = &self->data[step->chain];
    size_t responses = self->ranked.responses, per_group = responses * responses;
    memset(data->inflations, 0, self->selection->q * per_group * sizeof *data->inflations);
    for (int node = 0; node < self->ranked.count; node++)
        for (int x = 0; x < self->selection->q; x++) {
            gsel_mixed_regression regression = regression_of(self, step, node, x);
            if (from_pilot)
                regression.coefficients = regression.guide->fitted;
            gsel_impute_node(&regression,
                             node < self->selection->p ? data->inflations + x * per_group : NULL,
                             (int)responses, data->rng);
        }
}

static void impute(void *context, const gsel_step *step)
{
    if (step->phase != GSEL_START && step->age % IMPUTATION_PERIOD == 0)
        redraw_gaps(context, step, false);
}

static void place_completed(const mixed *self, completed *data, gsel_layout *layout)
{
    size_t responses = self->ranked.responses;
    data->rng = GSEL_PLACE(layout, gsel_rng, 1);
    data->inflations = GSEL_PLACE(layout, float, self->selection->q *responses *responses);
    gsel_imputations_place(&self->pilot.scores, layout, data->sources);
}

static void start_imputations(mixed *self, gsel_sampler *sampler, gsel_arena *arena)
{
    const gsel_scored_data *scores = &self->pilot.scores;
    for (int chain = 0; chain < self->chains; chain++)
        self->data[chain].sources = GSEL_NEW(arena, gsel_score_column, scores->q * scores->columns);
    if (arena->failed)
        return;
    gsel_layout layout = {0};
    place_completed(self, self->data, &layout);
    gsel_state state = gsel_sampler_add_state(sampler, layout.size, GSEL_PER_CHAIN, arena);
    gsel_stream stream = gsel_stream_named(self->job->stream, "missing");
    for (int chain = 0; chain < self->chains && !arena->failed; chain++) {
        layout = gsel_state_layout(&state, chain);
        place_completed(self, &self->data[chain], &layout);
        *self->data[chain].rng = gsel_rng_start(gsel_stream_numbered(stream, chain));
        gsel_imputations_start(scores, self->data[chain].sources);
        redraw_gaps(self, &(gsel_step){.chain = chain}, true);
    }
}

/* Returns the cells that the block needs. */
static size_t place_block(const mixed *self, int block, int chain, gsel_layout *layout)
{
    const gsel_scored_data *scores = &self->pilot.scores;
    size_t cells = 0;
    int end = gsel_block_start(self->selection, block + 1);
    for (int node = gsel_block_start(self->selection, block); node < end; node++) {
        node_state *state = &self->states[chain * self->selection->p + node];
        state->effects = GSEL_PLACE(layout, gsel_effect_sums, self->job->data->shape.covariates);
        for (int x = 0; x < scores->q; x++) {
            const gsel_outcome *outcome = gsel_scored_outcome(scores, node, x);
            state->groups[x] = gsel_coefficients_place(outcome, scores->columns, layout);
            cells += gsel_outcome_cells(outcome);
        }
    }
    return cells;
}

/* Returns the most cells that a block needs. */
static size_t add_states(mixed *self, gsel_state_kind kind, gsel_sampler *sampler,
                         gsel_arena *arena)
{
    size_t nodes = (size_t)self->chains * self->selection->p, size = 0, cells = 0;
    gsel_coefficients *groups = GSEL_NEW(arena, gsel_coefficients, nodes * self->selection->q);
    self->states = GSEL_NEW(arena, node_state, nodes);
    for (size_t i = 0; i < nodes && !arena->failed; i++)
        self->states[i].groups = groups + i * self->selection->q;
    for (int block = 0; block < sampler->blocks && !arena->failed; block++) {
        gsel_layout layout = {0};
        size_t own_cells = place_block(self, block, 0, &layout);
        cells = GSEL_MAX(cells, own_cells);
        size = GSEL_MAX(size, layout.size);
    }
    gsel_state state = gsel_sampler_add_state(sampler, size, kind, arena);
    for (size_t item = 0; item < state.items && !arena->failed; item++) {
        gsel_layout layout = gsel_state_layout(&state, item);
        place_block(self, (int)item / self->chains, (int)item % self->chains, &layout);
    }
    return cells;
}

static double *pooled_products(const gsel_scored_data *scores, gsel_simd simd, gsel_arena *arena)
{
    size_t cells = (size_t)scores->ranked->columns * scores->ranked->columns;
    double *pooled = GSEL_NEW(arena, double, cells), *own = GSEL_NEW(arena, double, cells);
    for (int x = 0; x < scores->q && !arena->failed; x++) {
        gsel_sources_multiply(scores, gsel_scored_sources(scores, x), x, simd, own);
        for (size_t cell = 0; cell < cells; cell++)
            pooled[cell] += own[cell];
    }
    return pooled;
}

static void add_blocks(mixed *self, size_t cells, const double *cross, gsel_arena *arena)
{
    size_t q = self->selection->q;
    self->blocks = GSEL_NEW(arena, open_block, self->job->team.threads);
    for (int thread = 0; thread < self->job->team.threads && !arena->failed; thread++)
        self->blocks[thread] = (open_block){
            self,
            gsel_workspace_new(&self->pilot.scores, self->job->simd, arena),
            GSEL_NEW(arena, float, cells),
            GSEL_NEW(arena, gsel_mixed_regression, self->selection->nodes_per_block * q),
            .lines = gsel_arena_alloc(arena, q * GSEL_MAX_LANES, sizeof(gsel_line)),
            .guesses = GSEL_NEW(arena, gsel_lanes, q),
            .powers = GSEL_NEW(arena, gsel_lanes, q),
            .flips = gsel_flip_workspace_new(&self->pilot.scores, cross, arena)};
}

static void *create(const gsel_selection *selection, gsel_sampler *sampler, gsel_arena *arena)
{
    const gsel_job *job = sampler->job;
    mixed *self = GSEL_NEW(arena, mixed, 1);
    if (!self)
        return NULL;
    *self = (mixed){job, selection, sampler->chains, gsel_rank_data(job->data, arena),
                    .data = GSEL_NEW(arena, completed, sampler->chains)};
    gsel_add_curves(&self->ranked, arena);
    if (!arena->failed)
        self->neighbours = gsel_likely_neighbours_find(&self->ranked, job->simd, arena);
    int choice = (int)gsel_settings_number(job->settings, "scores");
    if (!arena->failed)
        self->pilot =
            gsel_pilot_fit(job, &self->ranked, &self->neighbours,
                           choice > 0 ? (gsel_score_kind)(choice - 1) : GSEL_SCORINGS, arena);
    if (arena->failed)
        return self;
    const double *cross = pooled_products(&self->pilot.scores, job->simd, arena);
    if (selection->prior.of->learns) {
        double dispersion =
            gsel_mixed_dispersion(&self->pilot, &self->neighbours, cross, job->simd, arena);
        double floors =
            gsel_floor_dispersion(&self->ranked, gsel_job_design_effect(job), job->simd, arena);
        dispersion = fmax(dispersion, floors);
        self->pilot.scores.power = (float)(1 / dispersion);
    }
    self->pilot.scores.power /= (float)gsel_job_design_effect(job);
    bool has_gaps = gsel_data_missing(job->data) > 0;
    size_t cells =
        add_states(self, has_gaps ? GSEL_PER_BLOCK_GATHERED : GSEL_PER_BLOCK, sampler, arena);
    add_blocks(self, cells, cross, arena);
    for (int chain = 0; chain < self->chains && !arena->failed; chain++)
        self->data[chain].sources = self->pilot.scores.sources;
    if (has_gaps && !arena->failed)
        start_imputations(self, sampler, arena);
    return self;
}

static void correlate(const void *context, float *correlations)
{
    const mixed *self = context;
    memcpy(correlations, self->neighbours.correlations,
           gsel_pairs(self->ranked.responses) * sizeof *correlations);
}

static void report_effects(const mixed *self, gsel_estimate *estimate)
{
    int p = estimate->shape.p, covariates = estimate->shape.covariates;
    for (gsel_field field = GSEL_EFFECT_ESTIMATE; covariates > 0 && field <= GSEL_EFFECT_UPPER;
         field++)
        gsel_estimate_add(estimate, field);
    for (int node = 0; node < p && !estimate->arena.failed; node++)
        for (int j = 0; j < covariates; j++) {
            gsel_effect_sums all = {0};
            for (int chain = 0; chain < self->chains; chain++) {
                gsel_effect_sums own = self->states[chain * p + node].effects[j];
                all = (gsel_effect_sums){all.draws + own.draws, all.sum + own.sum,
                                         all.squares + own.squares};
            }
            gsel_effects_report(all, j, node, estimate);
        }
}

/* (4); for a nominal variable, the largest of its columns'. */
static void report_spreads(const mixed *self, gsel_estimate *estimate)
{
    double *spreads = gsel_estimate_add(estimate, GSEL_SCORE_SPREAD);
    for (int a = 0; spreads && a < estimate->shape.p; a++)
        for (int part = 0; part < self->ranked.nodes[a].columns; part++)
            spreads[a] = fmax(spreads[a],
                              self->neighbours.spreads[self->ranked.nodes[a].first_column + part]);
}

static gsel_status report(const void *context, gsel_estimate *estimate, gsel_error *err)
{
    static const char *const notes[GSEL_SCORINGS] = {
        [GSEL_STEPS] = "Scores: steps. Levels count as their own numbers, and equal weights mean "
                       "equal odds ratios for a step in each.",
        [GSEL_POOLED] =
            "Scores: pooled. Levels have the same normal scores in every group, and equal "
            "weights mean equal odds ratios.",
        [GSEL_WITHIN] = "Scores: within. Levels have each group's own normal scores, and equal "
                        "weights mean about equal dependence behind the scales."};
    const mixed *self = context;
    gsel_estimate_note(estimate, notes[self->pilot.scores.scoring]);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "scoring", self->pilot.scores.scoring);
    gsel_estimate_set_scalar(
        estimate, GSEL_DIAGNOSTICS, "dispersion",
        1 / (self->pilot.scores.power * (float)gsel_job_design_effect(self->job)));
    report_effects(self, estimate);
    report_spreads(self, estimate);
    return gsel_mixed_bayes_factors(self->job, &self->pilot, self->data->sources, estimate, err);
}

const gsel_likelihood gsel_mixed_likelihood = {
    .create = create,
    .open = open_nodes,
    .move_terms = flip_jointly,
    .update_nuisance = update_nuisance,
    .impute = impute,
    .correlate = correlate,
    .report = report,
    .rows_in_hand = ROWS_IN_HAND,
};
