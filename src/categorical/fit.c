#include "categorical/fit.h"

#include <string.h>

#include "base/numeric.h"
#include "categorical/counts.h"
#include "categorical/resample.h"
#include "categorical/test.h"
#include "categorical/weights.h"
#include "numeric/distributions.h"
#include "profile/likelihood.h"

/* By default there are as many resamples as take USUAL_SECONDS, within these bounds. If the fewest
 * would take MOST_SECONDS, there are none. The times are estimates, and never read from a clock. */
enum { MOST_RESAMPLES = 999, FEWEST_RESAMPLES = 199, USUAL_SECONDS = 2, MOST_SECONDS = 60 };

static const double TIE = 1e-4; /* statistics that differ by less are equal */
static const double NEARLY_ALL = 0.9;

/* The bootstrap's estimate of its own bias falls short in turn, by about a third. An allowance of
 * more than a few standard deviations is too rough to trust. */
static const double BIAS_FACTOR = 1.5, LARGEST_ALLOWANCE = 2;

typedef struct analysis {
    const gsel_job *job;
    int levels[GSEL_MAX_CATEGORICAL_VARIABLES];
    gsel_table_test tests[GSEL_MAX_GROUPS];
    bool is_dense, is_exact; /* in every group that is tested */
    gsel_null_draws null;
    gsel_likelihood_summary summary;
    size_t distinct_rows; /* in the groups that are tested against the saturated model */
    bool converged, has_empty_cells;
} analysis;

gsel_status gsel_categorical_check(const gsel_shape *shape, gsel_error *err)
{
    if (shape->p > GSEL_MAX_CATEGORICAL_VARIABLES)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "takes at most %d categorical variables, and these data have %d",
                         GSEL_MAX_CATEGORICAL_VARIABLES, shape->p);
    return GSEL_OK;
}

gsel_cost gsel_categorical_cost(const gsel_shape *shape, const gsel_settings *settings)
{
    (void)settings;
    double values = (double)shape->n * shape->p;
    return (gsel_cost){fmin(2e-5 * values, USUAL_SECONDS) + 1e-8 * values,
                       6 * values + 120 * (double)shape->n + 1e4 * shape->q};
}

static gsel_status find_levels(analysis *self, gsel_error *err)
{
    const gsel_data *data = self->job->data;
    for (int v = 0; v < data->shape.p; v++) {
        self->levels[v] = data->variables[v].levels;
        if (self->levels[v] > GSEL_MAX_LEVELS)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "the variable '%s' has %d levels, and a table takes at most %d",
                             data->names[v], self->levels[v], GSEL_MAX_LEVELS);
    }
    return GSEL_OK;
}

/* Meets every limit on the graphs, and chooses the test, before any group is fitted. */
static gsel_status plan_group(analysis *self, const gsel_graph *graph, const gsel_graph *larger,
                              int group, gsel_arena *arena, gsel_error *err)
{
    gsel_reading reading = gsel_job_reading(self->job);
    size_t pairs = gsel_pairs(graph->p);
    bool is_saturated = !memchr(larger->edges + group * pairs, 0, pairs);
    gsel_pieces *pieces = GSEL_NEW(arena, gsel_pieces, 2);
    gsel_table_test *test = &self->tests[group];
    test->rows = gsel_coded_rows_of(self->job->data, group, self->levels, arena);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    gsel_pieces_find(&pieces[0], graph, group, reading, self->levels);
    gsel_pieces_find(&pieces[1], larger, group, reading, self->levels);
    if (gsel_pieces_plan(&pieces[0], err) != GSEL_OK)
        return err->code;
    if (!is_saturated && gsel_pieces_plan(&pieces[1], err))
        return gsel_fail_at(err, "against");
    if (test->rows.count == 0)
        return gsel_fail(err, GSEL_NO_FIT, "every value is missing");

    test->graph = &pieces[0];
    test->larger = is_saturated ? NULL : &pieces[1];
    double cells = gsel_cells_of(self->levels, gsel_set_of_all(graph->p));
    test->df = (is_saturated ? cells - 1 : test->larger->parameters) - test->graph->parameters;
    test->is_dense = test->df == 0 || gsel_table_test_is_dense(test, graph->q, arena);
    self->is_dense &= test->is_dense;
    self->is_exact &= test->df == 0 || gsel_resampling_is_exact(test->graph);
    self->summary.df += test->df;
    self->summary.parameters += test->graph->parameters;
    return gsel_arena_check(arena, err);
}

static int choose_resamples(analysis *self)
{
    int q = self->job->data->shape.q;
    double asked = gsel_settings_number(self->job->settings, "resamples"), seconds = 0;
    if (!self->job->wants_weights || self->summary.df == 0) /* a study keeps no p-values */
        return 0;
    if (!isnan(asked)) {
        self->is_dense = asked == 0;
        for (int x = 0; x < q; x++)
            self->tests[x].is_dense = asked == 0;
        return (int)asked;
    }
    for (int x = 0; x < q; x++)
        seconds += self->tests[x].is_dense ? 0 : gsel_table_test_seconds(&self->tests[x]);
    if (self->is_dense || seconds * FEWEST_RESAMPLES > MOST_SECONDS)
        return 0;
    int hundreds = (int)fmin(USUAL_SECONDS / seconds, MOST_RESAMPLES + 1) / 100;
    return GSEL_MAX(100 * hundreds - 1, FEWEST_RESAMPLES);
}

static gsel_status fit_model(analysis *self, const gsel_table_test *test, const gsel_pieces *graph,
                             gsel_completions *completions, gsel_table_model *model,
                             double *log_likelihood, gsel_arena *arena, gsel_error *err)
{
    bool has_gaps = test->rows.has_gaps;
    *model =
        gsel_table_model_new(graph, has_gaps ? completions->cells.count : test->rows.count, arena);
    if (gsel_arena_check(arena, err) || gsel_job_poll(self->job, err))
        return err->code;
    if (!has_gaps)
        *log_likelihood = gsel_table_model_fit(model, &test->rows, NULL, GSEL_FRESH_SEARCH);
    else if (gsel_completions_fit(completions, model, self->job, log_likelihood, err))
        return err->code;
    self->converged &= model->converged;
    return GSEL_OK;
}

static gsel_status add_resamples(analysis *self, int group, const gsel_table_model *model,
                                 const gsel_completions *completions, double statistic,
                                 gsel_error *err)
{
    const gsel_table_test *test = &self->tests[group];
    gsel_stream stream = gsel_stream_numbered(self->job->stream, group);
    if (self->null.count == 0 || test->df == 0)
        return GSEL_OK;
    if (!test->is_dense)
        return gsel_table_test_resample(test, model, completions, self->job, stream, &self->null,
                                        err);
    gsel_rng rng = gsel_rng_start(stream);
    for (int i = 0; i < self->null.count; i++)
        self->null.excesses[i] += gsel_rng_chi_square(&rng, test->df) - statistic;
    return GSEL_OK;
}

static gsel_status fit_group(analysis *self, int group, gsel_estimate *estimate, gsel_arena *arena,
                             gsel_error *err)
{
    const gsel_table_test *test = &self->tests[group];
    bool has_gaps = test->rows.has_gaps;
    gsel_completions completions = {0};
    gsel_table_model model, larger;
    double own = 0, above = 0;
    /* The graph is fitted last, so that the completions are left as it expects them. */
    if ((has_gaps && gsel_completions_init(&completions, &test->rows, arena, err)) ||
        (test->df > 0 &&
         fit_model(self, test, test->larger, &completions, &larger, &above, arena, err)) ||
        fit_model(self, test, test->graph, &completions, &model, &own, arena, err))
        return err->code;
    double statistic = test->df > 0 ? fmax(2 * (above - own), 0) : 0;
    self->summary.log_likelihood += own;
    self->summary.ratio += statistic;
    if (test->df > 0 && !test->larger)
        self->distinct_rows += has_gaps ? completions.patterns.count : larger.strata.count;
    const gsel_coded_rows *rows = has_gaps ? &completions.cells : &test->rows;
    gsel_table_weights(&model, rows, completions.expected, self->job->data->variables,
                       estimate->fields[GSEL_EDGE_ESTIMATE] + group * gsel_pairs(rows->p), arena);
    if (estimate->fields[GSEL_COUNT_FITTED])
        gsel_counts_fill(&model, rows, completions.expected, group, estimate, arena);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    return add_resamples(self, group, &model, &completions, statistic, err);
}

static double spread_of(const gsel_null_draws *null)
{
    double mean = 0, squares = 0;
    for (int i = 0; i < null->count; i++)
        mean += null->excesses[i] / null->count;
    for (int i = 0; i < null->count; i++)
        squares += (null->excesses[i] - mean) * (null->excesses[i] - mean);
    return sqrt(squares / null->count);
}

/* (12) */
static double p_value(const analysis *self)
{
    const gsel_null_draws *null = &self->null;
    if (self->is_dense)
        return gsel_chi_square_tail(self->summary.ratio, self->summary.df);
    double allowance = BIAS_FACTOR * fmax(null->bias, 0);
    if (null->count == 0 || allowance > LARGEST_ALLOWANCE * spread_of(null) + TIE)
        return NAN;
    int reached = 0;
    for (int i = 0; i < null->count; i++)
        reached += null->excesses[i] + allowance >= -TIE;
    return (reached + 1.0) / (null->count + 1);
}

static void explain(const analysis *self, gsel_estimate *estimate)
{
    gsel_estimate_note(estimate, gsel_job_reading(self->job) == GSEL_UNDIRECTED
                                     ? "The variables are categories, in a log-linear model."
                                     : "The variables are categories, in a log-mean linear model.");
    if (self->null.count > 0 && isnan(self->summary.p_value))
        gsel_estimate_note(estimate, "There is no p-value, because the rows are too few for "
                                     "samples from the fit to be like them.");
    else if (self->null.count > 0)
        gsel_estimate_note(
            estimate,
            gsel_arena_printf(&estimate->arena,
                              "The p-value comes from %d %s, and not from the chi-square "
                              "distribution, so it cannot be below %.2g.",
                              self->null.count,
                              self->is_exact ? "shuffles of the rows" : "samples from the fit",
                              1.0 / (self->null.count + 1)));
    else if (!self->is_dense)
        gsel_estimate_note(
            estimate, "There is no p-value. The table is too sparse for the chi-square "
                      "distribution, and resampling would take minutes; resamples=199 does it.");
    if ((double)self->distinct_rows > NEARLY_ALL * (double)estimate->shape.n)
        gsel_estimate_note(
            estimate, "Nearly every row is alone in its cell, so a large p-value says little. Test "
                      "the graph against a slightly larger one, with the setting against.");
    if (self->has_empty_cells)
        gsel_estimate_note(
            estimate, "Some cells have few rows or none. df, parameters, aic and bic count "
                      "every parameter of the model, even any that these rows cannot estimate.");
}

static gsel_status analyse(analysis *self, const gsel_graph *graph, const gsel_graph *larger,
                           gsel_estimate *estimate, gsel_arena *arena, gsel_error *err)
{
    const gsel_data *data = self->job->data;
    gsel_estimate_add(estimate, GSEL_EDGE_ESTIMATE);
    if (gsel_arena_check(&estimate->arena, err) || find_levels(self, err) ||
        (gsel_settings_number(self->job->settings, "counts") &&
         gsel_counts_add(self->levels, estimate, err)))
        return err->code;
    for (int x = 0; x < graph->q; x++)
        if (plan_group(self, graph, larger, x, arena, err) != GSEL_OK)
            return gsel_fail_at(err, "group %s", data->group_names[x]);
    self->has_empty_cells = !self->is_dense;
    self->null.count = choose_resamples(self);
    self->null.excesses = GSEL_NEW(arena, double, self->null.count);

    gsel_status status = gsel_arena_check(arena, err);
    for (int x = 0; status == GSEL_OK && x < graph->q; x++) {
        gsel_arena scratch = {0};
        status = fit_group(self, x, estimate, &scratch, err);
        gsel_arena_free(&scratch);
        if (status == GSEL_BAD_INPUT)
            gsel_fail_at(err, "group %s", data->group_names[x]);
        if (self->job->monitor.progress)
            self->job->monitor.progress(self->job->monitor.context, (x + 1.0) / graph->q);
    }
    if (status != GSEL_OK)
        return status;
    self->summary.p_value = p_value(self);
    explain(self, estimate);
    gsel_likelihood_report(&self->summary, self->converged, estimate);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "converged", self->converged);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "resamples", self->null.count);
    return GSEL_OK;
}

gsel_status gsel_categorical_fit(const gsel_job *job, const gsel_graph *graph,
                                 const gsel_graph *larger, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    analysis self = {.job = job, .is_dense = true, .is_exact = true, .converged = true};
    gsel_status status = analyse(&self, graph, larger, estimate, &arena, err);
    gsel_arena_free(&arena);
    return status;
}
