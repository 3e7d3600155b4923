#include "mixed/pilot.h"

#include "mixed/nuisance.h"
#include "numeric/cholesky.h"

/* The model: prior precisions of the pilot's weights, and of those that impute a covariate. */
static const double WEIGHT_PRECISION = 1, IMPUTING_PRECISION = 25;

/* Tuning: cycles of coordinate ascent before and after the pivots are renewed. */
enum { ROUGH_CYCLES = 2, FINE_CYCLES = 20 };
static const double NEGLIGIBLE_GAIN = 0.02;

typedef struct thread_scratch {
    gsel_workspace work;
    float *cells; /* [q][most_cells] */
    gsel_weight_index *places;
} thread_scratch;

typedef struct fitting {
    gsel_pilot pilot;
    const gsel_likely_neighbours *neighbours;
    thread_scratch *threads;
    size_t most_cells;
    double *gains; /* [nodes] */
} fitting;

double gsel_regressions_climb(gsel_mixed_regression *regressions, int groups,
                              const gsel_weight_index *places, int count, int first_covariate,
                              double precision, int most_cycles)
{
    double total = 0;
    for (int cycle = 0; cycle < most_cycles; cycle++) {
        double gain = 0;
        for (int i = 0; i < count; i++) {
            gsel_line lines[GSEL_MAX_GROUPS];
            for (int x = 0; x < groups; x++)
                lines[x] = gsel_line_of_weight(&regressions[x], places[i].part, places[i].source);
            gain += gsel_lines_climb(lines, groups, precision);
        }
        for (int x = 0; x < groups; x++)
            gain += gsel_nuisance_climb(&regressions[x], first_covariate);
        total += gain;
        if (fabs(gain) < NEGLIGIBLE_GAIN)
            break;
    }
    return total;
}

/* The Cholesky factor of the information on a discrete regression's free intercepts. */
typedef struct intercept_information {
    int size;
    double factor[GSEL_MOST_LEVELS * GSEL_MOST_LEVELS];
} intercept_information;

/* Also renews the guide's moves of the intercepts. */
static void inform_intercepts(gsel_mixed_regression *regression, intercept_information *information)
{
    const gsel_outcome *outcome = regression->outcome;
    int levels = outcome->levels, size = information->size = levels - 1;
    float unit[GSEL_MOST_LEVELS] = {0}, zeros[GSEL_MOST_LEVELS] = {0};
    double column[GSEL_MOST_LEVELS];
    gsel_direction to_level = {&regression->sources[regression->work->columns - 1], unit,
                               .pivots = zeros};
    gsel_mixed_load(regression);
    for (int k = 1; k < levels; k++) {
        unit[k - 1] = 0;
        unit[k] = 1;
        regression->work->kernels->level_covariances(outcome, regression->cells, &to_level, column);
        /* A little more on the diagonal outweighs the rounding of the sums. */
        column[k] = fmax(column[k], 0) * (1 + 1e-4);
        for (int l = 1; l <= k; l++)
            information->factor[(k - 1) * size + l - 1] =
                column[l] + GSEL_INTERCEPT_PRECISION * ((l == k) - 1.0 / levels);
    }
    if (!gsel_cholesky(information->factor, size, size))
        for (int i = 0; i < size * size; i++)
            information->factor[i] = i % (size + 1) == 0 ? sqrt(outcome->total + 1) : 0;
    for (int move = 0; move < size; move++) {
        for (int k = 0; k < size; k++)
            column[k] = k == move;
        gsel_cholesky_backward(information->factor, size, size, column);
        for (int k = 0; k < size; k++)
            regression->guide->intercept_moves[move * levels + 1 + k] = (float)column[k];
    }
}

/* (11): the move of the intercepts that keeps them at their mode as the weight changes. */
static void find_pivots(const gsel_mixed_regression *regression,
                        const intercept_information *information, gsel_weight_index place)
{
    const gsel_outcome *outcome = regression->outcome;
    static const float zeros[GSEL_MOST_LEVELS];
    gsel_direction unpivoted = {&regression->sources[place.source],
                                outcome->steps + place.part * outcome->levels, .pivots = zeros};
    double column[GSEL_MOST_LEVELS];
    regression->work->kernels->level_covariances(outcome, regression->cells, &unpivoted, column);
    gsel_cholesky_solve(information->factor, information->size, information->size, column + 1);
    size_t at = (size_t)place.part * regression->work->columns + place.source;
    for (int k = 1; k < outcome->levels; k++)
        regression->guide->pivots[at * outcome->levels + k] = (float)column[k];
}

/* Renews the guide for the listed weights, or for all if `places` is NULL, and for the covariates.
 */
static void renew_guide(gsel_mixed_regression *regression, const gsel_weight_index *places,
                        int count, int first_covariate)
{
    const gsel_outcome *outcome = regression->outcome;
    if (!gsel_outcome_varies(outcome))
        return;
    if (outcome->discrete) {
        intercept_information information;
        inform_intercepts(regression, &information);
        for (int i = 0; i < count; i++)
            find_pivots(regression, &information, places[i]);
        for (int part = 0; part < outcome->columns; part++)
            GSEL_FOR_COVARIATES (column, regression, places ? first_covariate : 0)
                find_pivots(regression, &information, (gsel_weight_index){part, column});
    }
    for (int part = 0; part < outcome->columns; part++)
        GSEL_FOR_COVARIATES (column, regression, first_covariate) {
            gsel_line line = gsel_line_of_weight(regression, part, column);
            regression->guide->spreads[part * regression->work->columns + column] =
                (float)(1 / sqrt(gsel_line_slopes_at(&line, 0).curvature + GSEL_EFFECT_PRECISION));
        }
}

/* Sets the guide's statistics, and the intercepts of the regression on nothing. */
static void start_alone(gsel_mixed_regression *regression)
{
    const gsel_outcome *outcome = regression->outcome;
    const gsel_workspace *work = regression->work;
    const float *ones = regression->sources[work->columns - 1].values;
    float *intercepts = regression->coefficients.intercepts,
          *statistics = regression->guide->statistics;
    for (int part = 0; part < outcome->columns; part++)
        for (int column = 0; column < work->columns; column++)
            statistics[part * work->columns + column] =
                work->kernels->product(outcome->responses + part * outcome->height,
                                       regression->sources[column].values, ones, outcome->height);
    for (int k = 1; k < outcome->levels; k++)
        intercepts[k] = (float)log((outcome->counts[k] + 0.01) / (outcome->counts[0] + 0.01));
    if (!outcome->discrete)
        intercepts[GSEL_KAPPA] =
            (float)((outcome->total + 1) / (statistics[outcome->first_column] + 1));
}

/* A variable's likely neighbours; for a covariate, every variable. */
static int list_places(const fitting *self, int index, gsel_weight_index *places)
{
    const gsel_ranked_data *ranked = self->pilot.scores.ranked;
    const gsel_ranked_node *node = &ranked->nodes[index];
    bool covariate = index >= ranked->data->shape.p;
    int count = 0;
    for (int part = 0; part < node->columns; part++) {
        int column = node->first_column + part;
        for (int i = 0; i < (covariate ? ranked->responses : self->neighbours->counts[column]); i++)
            places[count++] =
                (gsel_weight_index){part, covariate ? i : self->neighbours->of[column][i]};
    }
    return count;
}

static void open_node(const fitting *self, int node, int thread, gsel_mixed_regression *regressions)
{
    thread_scratch *scratch = &self->threads[thread];
    for (int x = 0; x < self->pilot.scores.q; x++) {
        regressions[x] = gsel_pilot_regression(&self->pilot, node, x, &scratch->work);
        regressions[x].cells = scratch->cells + x * self->most_cells;
    }
}

static void fit_node(void *context, size_t node, int thread)
{
    const fitting *self = context;
    const gsel_ranked_data *ranked = self->pilot.scores.ranked;
    int q = self->pilot.scores.q, first_covariate = ranked->responses;
    gsel_mixed_regression regressions[GSEL_MAX_GROUPS];
    gsel_weight_index *places = self->threads[thread].places;
    int count = list_places(self, (int)node, places);
    double precision = (int)node < ranked->data->shape.p ? WEIGHT_PRECISION : IMPUTING_PRECISION;
    open_node(self, (int)node, thread, regressions);
    for (int x = 0; x < q; x++)
        start_alone(&regressions[x]);
    for (int stage = 0; stage < 2; stage++) {
        for (int x = 0; x < q; x++)
            renew_guide(&regressions[x], places, count, first_covariate);
        self->gains[node] += gsel_regressions_climb(regressions, q, places, count, first_covariate,
                                                    precision, stage ? FINE_CYCLES : ROUGH_CYCLES);
    }
}

/* A variable gets pivots for every source. A covariate needs a regression only to impute it. */
static void finish_node(void *context, size_t node, int thread)
{
    const fitting *self = context;
    const gsel_ranked_data *ranked = self->pilot.scores.ranked;
    gsel_mixed_regression regressions[GSEL_MAX_GROUPS];
    open_node(self, (int)node, thread, regressions);
    bool has_gaps = false;
    for (int x = 0; x < self->pilot.scores.q; x++) {
        has_gaps |= regressions[x].outcome->gap_count > 0;
        if ((int)node < ranked->data->shape.p)
            renew_guide(&regressions[x], NULL, 0, ranked->responses);
    }
    if (has_gaps && (int)node >= ranked->data->shape.p)
        fit_node(context, node, thread);
}

static gsel_guide place_guide(const gsel_outcome *outcome, int columns, gsel_layout *layout)
{
    size_t weights = (size_t)outcome->columns * columns, levels = outcome->levels;
    gsel_guide guide = {.fitted = gsel_coefficients_place(outcome, columns, layout)};
    guide.statistics = GSEL_PLACE(layout, float, weights);
    guide.pivots = GSEL_PLACE(layout, float, weights *levels);
    guide.spreads = GSEL_PLACE(layout, float, weights);
    guide.intercept_moves = GSEL_PLACE(layout, float, levels *levels);
    return guide;
}

static void add_guides(gsel_pilot *pilot, gsel_arena *arena)
{
    const gsel_scored_data *scores = &pilot->scores;
    size_t count = (size_t)scores->ranked->count * scores->q;
    gsel_layout layout = {0};
    for (size_t i = 0; i < count && !arena->failed; i++)
        place_guide(&scores->outcomes[i], scores->columns, &layout);
    layout = (gsel_layout){.base = gsel_arena_alloc(arena, 1, layout.size)};
    pilot->guides = GSEL_NEW(arena, gsel_guide, count);
    for (size_t i = 0; i < count && !arena->failed; i++)
        pilot->guides[i] = place_guide(&scores->outcomes[i], scores->columns, &layout);
}

static void add_scratch(fitting *self, const gsel_job *job, gsel_arena *arena)
{
    const gsel_scored_data *scores = &self->pilot.scores;
    self->threads = GSEL_NEW(arena, thread_scratch, job->team.threads);
    for (int i = 0; i < scores->ranked->count * scores->q && !arena->failed; i++)
        self->most_cells = GSEL_MAX(self->most_cells, gsel_outcome_cells(&scores->outcomes[i]));
    size_t places = (size_t)GSEL_MOST_LEVELS * scores->columns;
    for (int thread = 0; thread < job->team.threads && !arena->failed; thread++)
        self->threads[thread] =
            (thread_scratch){gsel_workspace_new(scores, job->simd, arena),
                             GSEL_NEW(arena, float, scores->q * self->most_cells),
                             GSEL_NEW(arena, gsel_weight_index, places)};
}

/* Returns the variables' total gain in log likelihood over their regressions on nothing. */
static double fit_variables(fitting *self, const gsel_job *job, const gsel_ranked_data *ranked,
                            gsel_score_kind scoring, gsel_arena *arena)
{
    self->pilot.scores = gsel_scored_new(ranked, scoring, self->neighbours->spreads, arena);
    self->gains = GSEL_NEW(arena, double, ranked->count);
    add_guides(&self->pilot, arena);
    add_scratch(self, job, arena);
    if (arena->failed)
        return 0;
    gsel_team_for(&job->team, job->data->shape.p, fit_node, self);
    double total = 0;
    for (int node = 0; node < job->data->shape.p; node++)
        total += self->gains[node];
    return total;
}

static gsel_score_kind choose_scoring(const gsel_job *job, const gsel_ranked_data *ranked,
                                      const gsel_likely_neighbours *neighbours, gsel_arena *arena)
{
    gsel_score_kind best = GSEL_STEPS;
    double most = -INFINITY;
    /* One group's own scores are the pooled ones. */
    gsel_score_kind end = job->data->shape.q > 1 ? GSEL_SCORINGS : GSEL_WITHIN;
    for (gsel_score_kind scoring = GSEL_STEPS; scoring < end; scoring++) {
        gsel_arena scratch = {0};
        double gain =
            fit_variables(&(fitting){.neighbours = neighbours}, job, ranked, scoring, &scratch);
        if (gain > most + NEGLIGIBLE_GAIN * job->data->shape.p) {
            most = gain;
            best = scoring;
        }
        arena->failed |= scratch.failed;
        gsel_arena_free(&scratch);
    }
    return best;
}

gsel_pilot gsel_pilot_fit(const gsel_job *job, const gsel_ranked_data *ranked,
                          const gsel_likely_neighbours *neighbours, gsel_score_kind scoring,
                          gsel_arena *arena)
{
    if (scoring == GSEL_SCORINGS)
        scoring = choose_scoring(job, ranked, neighbours, arena);
    fitting self = {.neighbours = neighbours};
    fit_variables(&self, job, ranked, scoring, arena);
    if (!arena->failed)
        gsel_team_for(&job->team, ranked->count, finish_node, &self);
    return self.pilot;
}

void gsel_pilot_start(gsel_mixed_regression *regression, int first_covariate)
{
    const gsel_outcome *outcome = regression->outcome;
    gsel_coefficients own = regression->coefficients;
    int columns = regression->work->columns;
    gsel_coefficients_copy(outcome, columns, regression->guide->fitted, own);
    for (int part = 0; part < outcome->columns; part++)
        for (size_t at = (size_t)part * columns, end = at + first_covariate; at < end; at++) {
            for (int k = 1; k < outcome->levels; k++)
                own.intercepts[k] +=
                    own.weights[at] * regression->guide->pivots[at * outcome->levels + k];
            own.weights[at] = 0;
        }
    regression->loaded = false;
}
