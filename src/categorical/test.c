#include "categorical/test.h"

#include "base/numeric.h"
#include "categorical/resample.h"

enum { LEAST_DENSE_COUNT = 10, RESAMPLES_PER_POLL = 8 };

/* The most that few rows may raise the statistic's mean, in its standard deviations. */
static const double LARGEST_BIAS = 0.07;

/* (11), on the rows that have all of these variables. */
static bool is_dense_on(const gsel_coded_rows *rows, gsel_variable_set variables, int groups,
                        gsel_row_strata *strata)
{
    double cells = gsel_cells_of(rows->levels, variables), bias = 0, filled = 0;
    if (cells * LEAST_DENSE_COUNT > (double)rows->count)
        return false;
    gsel_row_strata_find(strata, rows, NULL, variables);
    for (int i = 0; i < strata->count; i++) {
        bool is_cell = true;
        for (gsel_variable_set left = variables; left; left &= left - 1) {
            int v = gsel_set_first(left);
            is_cell &= gsel_coded_column(rows, v)[strata->firsts[i]] < rows->levels[v];
        }
        filled += is_cell && strata->totals[i] >= LEAST_DENSE_COUNT;
        bias += is_cell ? 1 / (6 * strata->totals[i]) : 0;
    }
    return filled == cells && bias <= LARGEST_BIAS * sqrt(2 * cells / groups);
}

bool gsel_table_test_is_dense(const gsel_table_test *test, int groups, gsel_arena *arena)
{
    gsel_arena scratch = {0};
    gsel_row_strata strata = gsel_row_strata_new(test->rows.count, &scratch);
    arena->failed |= scratch.failed;
    bool is_dense = !scratch.failed;
    if (is_dense && !test->larger)
        is_dense = is_dense_on(&test->rows, gsel_set_of_all(test->rows.p), groups, &strata);
    for (int i = 0; is_dense && test->larger && i < test->larger->count; i++)
        is_dense = is_dense_on(&test->rows, gsel_piece_variables(&test->larger->pieces[i]), groups,
                               &strata);
    gsel_arena_free(&scratch);
    return is_dense;
}

double gsel_table_test_seconds(const gsel_table_test *test)
{
    size_t rows = test->rows.count;
    bool is_exact = gsel_resampling_is_exact(test->graph);
    double statistic = gsel_table_model_seconds(test->larger, test->rows.p, rows) +
                       (is_exact ? 0 : gsel_table_model_seconds(test->graph, test->rows.p, rows));
    double resample = gsel_resampling_seconds(test->graph, rows);
    return (statistic + resample) * (1 + !is_exact + test->rows.has_gaps);
}

/* One thread's room. */
typedef struct worker {
    gsel_table_model model, larger;
    gsel_resampler resampler;
    gsel_coded_rows filled, first, second;
} worker;

typedef struct resampling {
    const gsel_table_test *test;
    const gsel_table_model *fit;
    const gsel_completions *completions;
    bool is_exact;
    gsel_stream stream;
    worker *workers;
    gsel_coded_rows origin; /* of all resamples, if the rows are complete */
    double observed;        /* their statistic, likewise */
    size_t done;
    gsel_null_draws *null;
    double *biases; /* by resample */
} resampling;

/* (10). Exact resampling leaves the graph's own term the same, so it is left out. */
static double statistic(const resampling *self, worker *own, const gsel_coded_rows *rows)
{
    double larger = gsel_table_model_fit(&own->larger, rows, NULL, GSEL_ROUGH_SEARCH);
    return 2 * (larger - (self->is_exact
                              ? 0
                              : gsel_table_model_fit(&own->model, rows, NULL, GSEL_ROUGH_SEARCH)));
}

static void resample_once(void *context, size_t index, int thread)
{
    resampling *self = context;
    worker *own = &self->workers[thread];
    size_t number = self->done + index;
    gsel_rng rng = gsel_rng_start(gsel_stream_numbered(self->stream, number));

    double observed = self->observed;
    if (self->completions) {
        gsel_completions_draw(self->completions, &rng, &own->filled);
        observed = statistic(self, own, &own->filled);
        gsel_resample(&own->resampler, &own->filled, &own->model, &rng, &own->first);
    } else {
        gsel_resample(&own->resampler, &self->origin, self->fit, &rng, &own->first);
    }
    double first = statistic(self, own, &own->first);
    self->null->excesses[number] += first - observed;
    if (self->is_exact)
        return;
    gsel_resample(&own->resampler, &own->first, &own->model, &rng, &own->second);
    self->biases[number] = first - statistic(self, own, &own->second);
}

static worker worker_new(const resampling *self, gsel_arena *arena)
{
    const gsel_table_test *test = self->test;
    size_t rows = test->rows.count;
    worker made = {.larger = gsel_table_model_new(test->larger, rows, arena),
                   .resampler = gsel_resampler_new(test->graph, &test->rows, arena),
                   .first = gsel_coded_rows_new(&test->rows, rows, arena)};
    if (self->completions)
        made.filled = gsel_coded_rows_new(&test->rows, rows, arena);
    if (!self->is_exact) {
        made.model = gsel_table_model_new(test->graph, rows, arena);
        made.second = gsel_coded_rows_new(&test->rows, rows, arena);
    }
    return made;
}

/* Besag and Clifford (1989): exact resamples all start from one that is drawn first. The rows and
 * their resamples are then exchangeable, however slowly the shuffles mix. */
static void choose_origin(resampling *self, gsel_coded_rows spare)
{
    self->origin = self->test->rows;
    self->observed = statistic(self, self->workers, &self->origin);
    if (!self->is_exact)
        return;
    gsel_rng rng = gsel_rng_start(gsel_stream_named(self->stream, "origin"));
    gsel_resample(&self->workers->resampler, &self->origin, NULL, &rng, &spare);
    self->origin = spare;
}

static gsel_status resample_all(resampling *self, const gsel_job *job, size_t count,
                                gsel_arena *arena, gsel_error *err)
{
    const gsel_coded_rows *rows = &self->test->rows;
    gsel_coded_rows spare = gsel_coded_rows_new(rows, rows->count, arena);
    self->biases = GSEL_NEW(arena, double, count);
    self->workers = GSEL_NEW(arena, worker, job->team.threads);
    for (int thread = 0; !arena->failed && thread < job->team.threads; thread++)
        self->workers[thread] = worker_new(self, arena);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    if (!self->completions)
        choose_origin(self, spare);

    size_t batch = (size_t)RESAMPLES_PER_POLL * job->team.threads;
    for (self->done = 0; self->done < count; self->done += batch) {
        if (gsel_job_poll(job, err) != GSEL_OK)
            return err->code;
        gsel_team_for(&job->team, GSEL_MIN(batch, count - self->done), resample_once, self);
    }
    for (size_t i = 0; i < count; i++)
        self->null->bias += self->biases[i] / (double)count;
    return GSEL_OK;
}

gsel_status gsel_table_test_resample(const gsel_table_test *test, const gsel_table_model *fit,
                                     const gsel_completions *completions, const gsel_job *job,
                                     gsel_stream stream, gsel_null_draws *null, gsel_error *err)
{
    gsel_arena arena = {0};
    resampling self = {test,
                       fit,
                       test->rows.has_gaps ? completions : NULL,
                       gsel_resampling_is_exact(test->graph),
                       stream,
                       .null = null};
    gsel_status status = resample_all(&self, job, null->count, &arena, err);
    gsel_arena_free(&arena);
    return status;
}
