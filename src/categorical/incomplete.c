#include "categorical/incomplete.h"

#include <string.h>

#include "base/numeric.h"

enum { MAX_COMPLETIONS = 1 << 21, LEAST_CYCLES = 30, MOST_CYCLES = 20000 };

static const double TOLERANCE = 1e-10;    /* of a cycle's gain in log likelihood */
static const double ROUNDING = 1e-14;     /* of the log likelihood, relative to its size */
static const double SECONDS = 20;         /* by estimate; after so long EM gives up */
static const double LEAST_SHARE = 0.1;    /* of a count, that an extrapolation must leave */
static const double LEAST_COUNT = 1e-100; /* keeps every probability a normal number */

static gsel_variable_set gaps_of(const gsel_coded_rows *rows, int row)
{
    gsel_variable_set gaps = 0;
    for (int v = 0; v < rows->p; v++)
        if (gsel_coded_column(rows, v)[row] == rows->levels[v])
            gaps |= gsel_set_of(v);
    return gaps;
}

static void list_completions(const gsel_completions *self, const gsel_coded_rows *rows,
                             gsel_coded_rows *listed)
{
    for (int pattern = 0; pattern < self->patterns.count; pattern++) {
        size_t first = self->starts[pattern], count = self->starts[pattern + 1] - first, stride = 1;
        for (int v = 0; v < rows->p; v++) {
            uint8_t code = gsel_coded_column(rows, v)[self->patterns.firsts[pattern]];
            uint8_t *to = gsel_coded_column(listed, v) + first;
            bool is_gap = code == rows->levels[v];
            for (size_t i = 0; i < count; i++)
                to[i] = is_gap ? (uint8_t)(i / stride % rows->levels[v]) : code;
            stride *= is_gap ? rows->levels[v] : 1;
        }
    }
}

gsel_status gsel_completions_init(gsel_completions *self, const gsel_coded_rows *rows,
                                  gsel_arena *arena, gsel_error *err)
{
    *self = (gsel_completions){.patterns = gsel_row_strata_new(rows->count, arena),
                               .starts = GSEL_NEW(arena, size_t, rows->count + 1)};
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    gsel_row_strata_find(&self->patterns, rows, NULL, gsel_set_of_all(rows->p));
    size_t count = 0;
    for (int pattern = 0; pattern < self->patterns.count; pattern++) {
        double ways = gsel_cells_of(rows->levels, gaps_of(rows, self->patterns.firsts[pattern]));
        if ((double)count + ways > MAX_COMPLETIONS)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "the missing values can be filled in more ways than the limit of %d; "
                             "leave out the rows or variables that have most of them, or give "
                             "--complete-rows",
                             MAX_COMPLETIONS);
        count += (size_t)ways;
        self->starts[pattern + 1] = count;
    }

    gsel_arena scratch = {0};
    gsel_coded_rows listed = gsel_coded_rows_new(rows, count, &scratch);
    gsel_row_strata distinct = gsel_row_strata_new(count, &scratch);
    self->cell_of = GSEL_NEW(arena, int, count);
    self->chances = GSEL_NEW(arena, double, count);
    arena->failed |= scratch.failed;
    if (!arena->failed) {
        list_completions(self, rows, &listed);
        gsel_row_strata_find(&distinct, &listed, NULL, gsel_set_of_all(rows->p));
        memcpy(self->cell_of, distinct.labels, count * sizeof *self->cell_of);
        self->cells = gsel_coded_rows_pick(&listed, distinct.firsts, distinct.count, arena);
        self->expected = GSEL_NEW(arena, double, distinct.count);
    }
    gsel_arena_free(&scratch);
    return gsel_arena_check(arena, err);
}

/* The E step (9). Returns the log likelihood. */
static double expect(gsel_completions *self, const double *probabilities, double *counts)
{
    double log_likelihood = 0;
    memset(counts, 0, self->cells.count * sizeof *counts);
    for (int pattern = 0; pattern < self->patterns.count; pattern++) {
        size_t first = self->starts[pattern], end = self->starts[pattern + 1];
        double sum = 0, rows = self->patterns.totals[pattern];
        for (size_t i = first; i < end; i++)
            sum += probabilities[self->cell_of[i]];
        log_likelihood += rows * log(sum);
        double share = 1 / sum;
        for (size_t i = first; i < end; i++) {
            self->chances[i] = probabilities[self->cell_of[i]] * share;
            counts[self->cell_of[i]] += rows * self->chances[i];
        }
    }
    return log_likelihood;
}

typedef struct search {
    gsel_completions *completions;
    gsel_table_model *model;
    bool has_fit;
    double *probabilities, *once, *twice, *ahead; /* [cells] */
} search;

/* One step of EM, from counts to the next counts. Returns the log likelihood of the fit between. */
static double step(search *self, double *counts, double *next)
{
    const gsel_coded_rows *cells = &self->completions->cells;
    double total = 0;
    for (size_t i = 0; i < cells->count; i++) {
        counts[i] = GSEL_MAX(counts[i], LEAST_COUNT);
        total += counts[i];
    }
    if (self->model->graph) {
        gsel_table_model_fit(self->model, cells, counts,
                             self->has_fit ? GSEL_RESUMED_SEARCH : GSEL_FRESH_SEARCH);
        gsel_table_model_predict(self->model, cells, self->probabilities);
    }
    self->has_fit = true;
    for (size_t i = 0; i < cells->count; i++)
        self->probabilities[i] =
            self->model->graph ? exp(self->probabilities[i]) : counts[i] / total;
    return expect(self->completions, self->probabilities, next);
}

/* SQUAREM (Varadhan and Roland 2008) on the expected counts. Returns the length of its step, which
 * is at most `longest`; a length of 1 gives the counts after two plain steps. */
static double extrapolate(search *self, double longest)
{
    const double *start = self->completions->expected, *once = self->once, *twice = self->twice;
    size_t cells = self->completions->cells.count;
    double slope_squares = 0, bend_squares = 0;
    for (size_t i = 0; i < cells; i++) {
        double slope = once[i] - start[i], bend = twice[i] - once[i] - slope;
        slope_squares += slope * slope;
        bend_squares += bend * bend;
    }
    double length = fmin(fmax(sqrt(slope_squares / bend_squares), 1), longest);
    for (size_t i = 0; i < cells; i++) {
        double slope = once[i] - start[i], bend = twice[i] - once[i] - slope;
        double moved = start[i] + length * (2 * slope + length * bend);
        self->ahead[i] = GSEL_MAX(moved, LEAST_SHARE * twice[i]);
    }
    return length;
}

static gsel_status climb(search *self, const gsel_job *job, double *log_likelihood, gsel_error *err)
{
    const double growth = 4; /* of the longest step, when one of that length succeeds */
    gsel_completions *completions = self->completions;
    const gsel_coded_rows *cells = &completions->cells;
    double seconds = 6 * gsel_table_model_seconds(self->model->graph, 0, cells->count);
    double cycles = fmin(fmax(SECONDS / seconds, LEAST_CYCLES), MOST_CYCLES), longest = growth;
    for (size_t i = 0; i < cells->count; i++)
        self->probabilities[i] = 1;
    expect(completions, self->probabilities, completions->expected);

    *log_likelihood = -INFINITY;
    for (int cycle = 0; cycle < cycles; cycle++) {
        if (gsel_job_poll(job, err) != GSEL_OK)
            return err->code;
        step(self, completions->expected, self->once);
        double plain = step(self, self->once, self->twice), length = extrapolate(self, longest);
        double reached = step(self, self->ahead, completions->expected);
        if (reached >= plain) {
            longest *= length == longest ? growth : 1;
        } else {
            reached = step(self, self->twice, completions->expected);
            longest = fmax(length / growth, 1);
        }
        double gain = reached - *log_likelihood;
        *log_likelihood = reached;
        if (gain < fmax(TOLERANCE, ROUNDING * fabs(reached)))
            return GSEL_OK;
    }
    self->model->converged = false;
    return GSEL_OK;
}

gsel_status gsel_completions_fit(gsel_completions *self, gsel_table_model *model,
                                 const gsel_job *job, double *log_likelihood, gsel_error *err)
{
    gsel_arena arena = {0};
    size_t cells = self->cells.count;
    search work = {self,
                   model,
                   .probabilities = GSEL_NEW(&arena, double, cells),
                   .once = GSEL_NEW(&arena, double, cells),
                   .twice = GSEL_NEW(&arena, double, cells),
                   .ahead = GSEL_NEW(&arena, double, cells)};
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK)
        status = climb(&work, job, log_likelihood, err);
    gsel_arena_free(&arena);
    return status;
}

void gsel_completions_draw(const gsel_completions *self, gsel_rng *rng, gsel_coded_rows *filled)
{
    for (size_t row = 0; row < filled->count; row++) {
        const size_t *start = self->starts + self->patterns.labels[row];
        int ways = (int)(start[1] - start[0]);
        int chosen = ways > 1 ? gsel_rng_choice(rng, self->chances + start[0], ways) : 0;
        int cell = self->cell_of[start[0] + chosen];
        for (int v = 0; v < filled->p; v++)
            gsel_coded_column(filled, v)[row] = gsel_coded_column(&self->cells, v)[cell];
    }
}
