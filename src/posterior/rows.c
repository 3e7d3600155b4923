#include "posterior/rows.h"

#include <string.h>

#include "base/rng.h"
#include "numeric/cholesky.h"

enum {
    MOST_ROWS = 10000,
    GRID = 512,
    ROWS_PER_COVARIATE = 4,
    ROWS_PER_CURVE = 20,
    SPARE_ROWS = 10,
    IMPUTATION_ROUNDS = 5
};

/* Every variable is regressed on all the others if there are so many rows for each column. The
 * ridge lets columns repeat each other, as the levels of a nominal variable do. */
static const double ROWS_PER_COLUMN = 1.5, RIDGE = 1e-7;

/* Rounds a long column to the nearest of GRID of its own values. Normal scores hardly change, and
 * ranking every value would take half as long as the fit. */
static void round_to_grid(double *values, size_t rows)
{
    double grid[GRID + 1];
    size_t count = 0;
    for (size_t i = 0; i < GRID && rows > GRID; i++) {
        grid[count] = values[i * rows / GRID];
        count += !isnan(grid[count]);
    }
    if (count < GRID / 2)
        return;
    gsel_sort_rising(grid, count);
    grid[count] = grid[count - 1];
    for (size_t row = 0; row < rows; row++) {
        const double *below = grid;
        for (size_t left = count; left > 1; left -= left / 2)
            below += below[left / 2] <= values[row] ? left / 2 : 0;
        if (!isnan(values[row]))
            values[row] = below[values[row] - below[0] > below[1] - values[row]];
    }
}

/* The variables alone. A large group gives one random row from each of MOST_ROWS equal runs. */
static const gsel_data *keep_rows(gsel_scored_rows *self, gsel_arena *arena)
{
    const gsel_data *data = self->job->data;
    gsel_data *kept = GSEL_NEW(arena, gsel_data, 1);
    if (!kept)
        return NULL;
    *kept = *data;
    for (int x = 0; x < data->shape.q; x++)
        kept->group_start[x + 1] =
            kept->group_start[x] + GSEL_MIN(gsel_data_rows(data, x), (size_t)MOST_ROWS);
    size_t n = kept->group_start[data->shape.q];
    kept->shape = (gsel_shape){GSEL_CONTINUOUS, data->shape.p, data->shape.q, .n = n};
    kept->binary = NULL;
    kept->values = GSEL_NEW(arena, double, n * data->shape.p);
    kept->row_weights = data->row_weights ? GSEL_NEW(arena, double, n) : NULL;
    size_t *origin = self->origins = GSEL_NEW(arena, size_t, n);
    if (arena->failed)
        return NULL;
    gsel_rng rng = gsel_rng_start(gsel_stream_named(self->job->stream, "kept rows"));
    for (int x = 0; x < data->shape.q; x++) {
        size_t all = gsel_data_rows(data, x), runs = gsel_data_rows(kept, x);
        for (size_t run = 0; run < runs; run++) {
            size_t first = run * all / runs, end = (run + 1) * all / runs;
            *origin++ = data->group_start[x] + first + gsel_rng_below(&rng, end - first);
        }
    }
    for (int a = 0; a < data->shape.p; a++)
        for (size_t row = 0; row < n; row++)
            kept->values[a * n + row] = gsel_data_value(data, a, self->origins[row]);
    for (int a = 0; a < data->shape.p; a++)
        for (int x = 0; x < data->shape.q && data->variables[a].type == GSEL_TYPE_CONTINUOUS; x++)
            round_to_grid(kept->values + a * n + kept->group_start[x], gsel_data_rows(kept, x));
    for (size_t row = 0; kept->row_weights && row < n; row++)
        kept->row_weights[row] = data->row_weights[self->origins[row]];
    return kept;
}

/* mixed's own choice; 0 and 1 for binary data; and otherwise each group's normal scores. */
static gsel_score_kind scoring_of(const gsel_estimate *estimate)
{
    double chosen = gsel_estimate_scalar(estimate, "scoring");
    if (!isnan(chosen))
        return (gsel_score_kind)chosen;
    return estimate->shape.kind == GSEL_BINARY ? GSEL_STEPS : GSEL_WITHIN;
}

/* Those that mixed gave its scores, which set the scale of its weights; otherwise NULL. */
static const double *spreads_of(const gsel_estimate *estimate, const gsel_ranked_data *ranked,
                                gsel_arena *arena)
{
    const double *of_variables = estimate->fields[GSEL_SCORE_SPREAD];
    double *spreads = of_variables ? GSEL_NEW(arena, double, ranked->columns) : NULL;
    for (int a = 0; spreads && a < ranked->count; a++)
        for (int part = 0; part < ranked->nodes[a].columns; part++)
            spreads[ranked->nodes[a].first_column + part] = of_variables[a];
    return spreads;
}

gsel_scored_rows gsel_scored_rows_new(const gsel_job *job, const gsel_estimate *estimate,
                                      gsel_arena *arena)
{
    gsel_scored_rows self = {job, .estimate = estimate};
    self.design_effect = fmax(gsel_estimate_scalar(estimate, "design_effect"), 1);
    gsel_ranked_data *ranked = GSEL_NEW(arena, gsel_ranked_data, 1);
    const gsel_data *kept = keep_rows(&self, arena);
    if (!arena->failed)
        *ranked = gsel_rank_data(kept, arena);
    if (!arena->failed)
        self.scores = gsel_scored_new(ranked, scoring_of(estimate),
                                      spreads_of(estimate, ranked, arena), arena);
    return self;
}

/* All of them if they are few, and otherwise those that the fit selected. */
static bool uses_covariate(const gsel_group_rows *self, int covariate)
{
    const gsel_estimate *estimate = self->all->estimate;
    const double *selected = estimate->fields[GSEL_PREDICTOR_SELECTED];
    return !selected || selected[covariate] > 0 ||
           (size_t)estimate->shape.covariates * ROWS_PER_COVARIATE <= self->rows;
}

/* Whether the covariate's square is a column too. Of one with two values, it would add nothing. */
static bool uses_curve(const gsel_group_rows *self, int covariate)
{
    const gsel_data *data = self->all->job->data;
    if ((size_t)data->shape.covariates * ROWS_PER_CURVE > self->rows)
        return false;
    const double *values = data->covariates + covariate * data->shape.n;
    double seen[2];
    int count = 0;
    for (size_t row = 0; row < data->shape.n; row++) {
        if (isnan(values[row]) || (count > 0 && values[row] == seen[0]) ||
            (count > 1 && values[row] == seen[1]))
            continue;
        if (count == 2)
            return true;
        seen[count++] = values[row];
    }
    return false;
}

/* They sum to the effective number of rows. */
static void fill_weights(gsel_group_rows *self)
{
    const gsel_data *kept = self->all->scores.ranked->data;
    double sum = 0, squares = 0;
    for (size_t row = 0; row < self->rows; row++) {
        double weight =
            kept->row_weights ? kept->row_weights[kept->group_start[self->group] + row] : 1;
        sum += self->weights[row] = weight;
        squares += weight * weight;
    }
    for (size_t row = 0; row < self->rows && squares > 0; row++)
        self->total += self->weights[row] *= sum / squares;
}

/* A gap, which is NaN, becomes the mean. Returns the standard deviation. */
static double standardise(const gsel_group_rows *self, double *column)
{
    double total = 0, mean = 0, squares = 0, least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < self->rows; row++)
        if (!isnan(column[row]) && self->weights[row] > 0) {
            total += self->weights[row];
            mean += self->weights[row] * column[row];
            least = GSEL_MIN(least, column[row]);
            most = GSEL_MAX(most, column[row]);
        }
    double range = most - least;
    for (size_t row = 0; row < self->rows; row++) {
        column[row] = range > 0 && !isnan(column[row]) ? (column[row] - mean / total) / range : 0;
        squares += self->weights[row] * column[row] * column[row];
    }
    if (!(squares > 0))
        return 0;
    double spread = sqrt(squares / total);
    for (size_t row = 0; row < self->rows; row++)
        column[row] /= spread;
    return spread * range;
}

static void fill_columns(const gsel_group_rows *self)
{
    const gsel_score_column *sources = gsel_scored_sources(&self->all->scores, self->group);
    for (int column = 0; column < self->first_covariate; column++) {
        double *values = gsel_rows_column(self, column);
        for (size_t row = 0; row < self->rows; row++)
            values[row] = sources[column].values[row];
        for (size_t gap = 0; gap < sources[column].gap_count; gap++)
            values[sources[column].gaps[gap]] = NAN;
    }
    const gsel_data *data = self->all->job->data;
    const size_t *origins =
        self->all->origins + self->all->scores.ranked->data->group_start[self->group];
    for (int covariate = 0, column = self->first_covariate; column < self->columns; covariate++) {
        if (!uses_covariate(self, covariate))
            continue;
        double *values = gsel_rows_column(self, column++);
        for (size_t row = 0; row < self->rows; row++)
            values[row] = data->covariates[covariate * data->shape.n + origins[row]];
        if (uses_curve(self, covariate)) {
            standardise(self, values);
            gsel_rows_multiply(self, values, values, gsel_rows_column(self, column++));
        }
    }
    for (int column = 0; column < self->columns; column++)
        self->spreads[column] = standardise(self, gsel_rows_column(self, column));
}

/* `weighted` is scratch for a column. */
static void correlate(const gsel_group_rows *self, double *weighted)
{
    size_t columns = self->columns;
    for (size_t a = 0; a < columns && self->total > 0; a++) {
        for (size_t row = 0; row < self->rows; row++)
            weighted[row] = gsel_rows_column(self, (int)a)[row] * self->weights[row] / self->total;
        for (size_t b = 0; b <= a; b++)
            self->correlation[a * columns + b] = self->correlation[b * columns + a] =
                GSEL_DISPATCH(self->all->job->simd,
                              gsel_dot)(weighted, gsel_rows_column(self, (int)b), self->rows);
    }
}

static void invert(gsel_group_rows *self, double *factor)
{
    size_t columns = self->columns;
    memcpy(factor, self->correlation, columns * columns * sizeof *factor);
    for (size_t a = 0; a < columns; a++)
        factor[a * (columns + 1)] += self->spreads[a] > 0 ? RIDGE : 1;
    if (gsel_cholesky(factor, self->columns, self->columns))
        gsel_cholesky_invert(factor, self->columns, self->columns, self->precision);
    else
        self->precision = NULL;
}

/* Redraws each gap from its normal regression on the rest of the row. Returns whether there are
 * any. A nominal variable keeps its means. */
static bool impute(const gsel_group_rows *self, gsel_rng *rng)
{
    bool any = false;
    for (int a = 0; a < self->p; a++) {
        const gsel_outcome *outcome = gsel_rows_outcome(self, a);
        int own = outcome->first_column;
        const double *precision = self->precision + (size_t)own * self->columns;
        for (size_t gap = 0; gap < outcome->gap_count && gsel_rows_has_scale(self, a); gap++) {
            double *row = self->values + outcome->gaps[gap], pull = 0;
            for (int column = 0; column < self->columns; column++)
                pull += precision[column] * row[column * self->rows];
            row[own * self->rows] +=
                gsel_rng_normal(rng) / sqrt(precision[own]) - pull / precision[own];
            any = true;
        }
    }
    return any;
}

gsel_group_rows gsel_group_rows_new(const gsel_scored_rows *all, int group, gsel_arena *arena)
{
    const gsel_ranked_data *ranked = all->scores.ranked;
    gsel_group_rows self = {all,
                            ranked->nodes,
                            group,
                            ranked->data->shape.p,
                            ranked->responses,
                            ranked->responses,
                            .rows = gsel_data_rows(ranked->data, group)};
    for (int covariate = 0; covariate < all->estimate->shape.covariates; covariate++)
        self.columns += uses_covariate(&self, covariate) + uses_curve(&self, covariate);
    size_t cells = (size_t)self.columns * self.columns;
    self.weights = GSEL_NEW(arena, double, self.rows);
    self.values = GSEL_NEW(arena, double, self.columns *self.rows);
    self.spreads = GSEL_NEW(arena, double, self.columns);
    self.correlation = GSEL_NEW(arena, double, cells);
    double *weighted = GSEL_NEW(arena, double, self.rows);
    if (arena->failed)
        return self;
    fill_weights(&self);
    fill_columns(&self);
    correlate(&self, weighted);
    if (self.total < ROWS_PER_COLUMN * self.columns + SPARE_ROWS)
        return self;

    self.precision = GSEL_NEW(arena, double, cells);
    double *factor = GSEL_NEW(arena, double, cells);
    if (arena->failed)
        return self;
    invert(&self, factor);
    gsel_rng rng =
        gsel_rng_start(gsel_stream_numbered(gsel_stream_named(all->job->stream, "gaps"), group));
    for (int round = 0; round < IMPUTATION_ROUNDS && self.precision && impute(&self, &rng);
         round++) {
        correlate(&self, weighted);
        invert(&self, factor);
    }
    return self;
}

gsel_held gsel_rows_held(const gsel_group_rows *rows, gsel_arena *arena)
{
    int most = 0;
    for (int a = 0; a < rows->p; a++) {
        int count = 0;
        for (int b = 0; b < rows->p; b++)
            count += gsel_rows_has_edge(rows, a, b) ? rows->nodes[b].columns : 0;
        most = GSEL_MAX(most, count);
    }
    int room = 2 * most + rows->columns - rows->first_covariate;
    return gsel_held_new(rows->correlation, rows->columns, GSEL_MIN(room, rows->columns), arena);
}

void gsel_rows_hold_covariates(const gsel_group_rows *rows, gsel_held *held)
{
    held->count = 0;
    for (int column = rows->first_covariate; column < rows->columns; column++)
        gsel_held_add(held, column);
}

void gsel_rows_hold_neighbours(const gsel_group_rows *rows, int variable, int except,
                               gsel_held *held)
{
    for (int b = 0; b < rows->p; b++)
        if (b != except && gsel_rows_has_edge(rows, variable, b))
            for (int part = 0; part < rows->nodes[b].columns; part++)
                gsel_held_add(held, rows->nodes[b].first_column + part);
}
