#include "profile/heavy_tails.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"
#include "base/rng.h"
#include "numeric/cholesky.h"

/* The model: nu of (28). */
static const double TAIL_DF = 4;
/* Tails count as heavy this many standard errors out, if the kurtosis is also large enough to
 * matter. */
static const double FAR_OUT = 4, LEAST_KURTOSIS = 0.05;

/* So many variables measure a row's size well enough. */
enum { MOST_COLUMNS = 128, LEAST_DF = 5, FILLING_ROUNDS = 8, MOST_ROUNDS = 25, BATCH = 256 };
static const double SETTLED = 0.01, LEAST_RIDGE = 1e-6;

/* What a level's squared distances would be for normal rows, given their cross-products. */
typedef struct normal_distances {
    double mean, variance;
    double dimension; /* k of (27); 0 if the level is too small to judge */
} normal_distances;

typedef struct work {
    gsel_sample *sample;
    int count; /* of the variables that are used, which are evenly spaced */
    bool has_gaps;
    double *columns; /* [count][n]: their residuals, with the gaps drawn */
    double *factor, *inverse, *ridges, *batch;
    double *distances; /* [n]: squared, and divided by one less the row's leverage */
    normal_distances expected[GSEL_MAX_GROUPS];
    gsel_rng rng;
} work;

static size_t variable_of(const work *self, int column)
{
    return (size_t)column * self->sample->p / self->count;
}

static bool is_missing(const gsel_sample *sample, size_t a, size_t row)
{
    return isnan(sample->job->data->values[a * sample->n + row]);
}

/* Keeps what was drawn for the gaps. */
static void copy_residuals(const work *self)
{
    const gsel_sample *sample = self->sample;
    for (int column = 0; column < self->count; column++)
        for (size_t row = 0, a = variable_of(self, column); row < sample->n; row++)
            if (!self->has_gaps || !is_missing(sample, a, row))
                self->columns[column * sample->n + row] = sample->residuals[a * sample->n + row];
}

/* Inverts the level's cross-products, with a ridge that fades as rows outnumber variables. */
static normal_distances invert(const work *self, int level)
{
    const gsel_basis *basis = &self->sample->levels[level];
    int count = self->count, varying = 0;
    double df = gsel_sample_df(self->sample, level);
    if (df < LEAST_DF)
        return (normal_distances){0};
    memset(self->factor, 0, (size_t)count * count * sizeof *self->factor);
    gsel_cross_products(self->columns + basis->first, count, basis->rows, self->sample->n,
                        self->factor);
    for (int a = 0; a < count; a++) {
        double *squares = &self->factor[a * count + a];
        varying += *squares > 0;
        self->ridges[a] = *squares > 0 ? *squares * (LEAST_RIDGE + count / (2 * df)) : 1;
        *squares += self->ridges[a];
    }
    if (varying < 2 || !gsel_cholesky(self->factor, count, count))
        return (normal_distances){0};
    gsel_cholesky_invert(self->factor, count, count, self->inverse);

    /* The traces of T and its square, where T is the inverse times the cross-products. */
    double trace = count, squares = count;
    for (int a = 0; a < count; a++) {
        trace -= self->inverse[a * count + a] * self->ridges[a];
        squares -= 2 * self->inverse[a * count + a] * self->ridges[a];
        for (int b = 0; b < count; b++)
            squares += self->inverse[a * count + b] * self->inverse[a * count + b] *
                       self->ridges[a] * self->ridges[b];
    }
    double mean = trace / df, variance = 2 * (squares - trace * mean) / (df * (df + 2));
    return (normal_distances){mean, variance,
                              variance > 0 ? fmin(2 * mean * mean / variance, varying) : 0};
}

/* Filled with means, rows with gaps would stand out wherever variables are correlated. */
static void draw_gaps(work *self, int level)
{
    const gsel_sample *sample = self->sample;
    const gsel_basis *basis = &sample->levels[level];
    for (int a = 0; a < self->count; a++) {
        const double *precisions = self->inverse + a * self->count;
        double deviation = 1 / sqrt(precisions[a] * gsel_sample_df(sample, level));
        if (!gsel_sample_varies(sample, level, (int)variable_of(self, a)))
            continue;
        for (size_t row = basis->first; row < basis->first + basis->rows; row++) {
            if (!is_missing(sample, variable_of(self, a), row))
                continue;
            double pull = 0;
            for (int b = 0; b < self->count; b++)
                pull += precisions[b] * self->columns[b * sample->n + row];
            self->columns[a * sample->n + row] +=
                deviation * gsel_rng_normal(&self->rng) - pull / precisions[a];
        }
    }
}

static void measure_rows(const work *self, const gsel_basis *basis)
{
    size_t n = self->sample->n;
    for (size_t first = 0; first < basis->rows; first += BATCH) {
        int rows = (int)GSEL_MIN(basis->rows - first, BATCH);
        const double *columns = self->columns + basis->first + first;
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, self->count, rows, self->count, 1,
                    self->inverse, self->count, columns, (int)n, 0, self->batch, BATCH);
        for (int i = 0; i < rows; i++) {
            double distance = 0, freedom = 1;
            for (int a = 0; a < self->count; a++)
                distance += columns[a * n + i] * self->batch[a * BATCH + i];
            for (int k = 0; k < basis->rank; k++)
                freedom -= pow(basis->columns[k * basis->rows + first + i], 2);
            self->distances[basis->first + first + i] = freedom > 1e-6 ? distance / freedom : NAN;
        }
    }
}

static void measure(work *self, int filling_rounds)
{
    copy_residuals(self);
    for (int level = 0; level < self->sample->q; level++) {
        normal_distances *expected = &self->expected[level];
        *expected = invert(self, level);
        for (int round = 0; self->has_gaps && expected->dimension > 0 && round < filling_rounds;
             round++) {
            draw_gaps(self, level);
            *expected = invert(self, level);
        }
        if (expected->dimension > 0)
            measure_rows(self, &self->sample->levels[level]);
    }
}

/* (27): the elliptical kurtosis if it is clearly positive, and otherwise 0. */
static double clear_kurtosis(const work *self)
{
    double excess = 0, variance = 0, kurtosis = 0, all_df = 0;
    for (int level = 0; level < self->sample->q; level++) {
        const gsel_basis *basis = &self->sample->levels[level];
        normal_distances expected = self->expected[level];
        double squares = 0, rows = 0, df = gsel_sample_df(self->sample, level);
        if (expected.dimension == 0)
            continue;
        for (size_t row = basis->first; row < basis->first + basis->rows; row++)
            if (!isnan(self->distances[row])) {
                squares += pow(self->distances[row] - expected.mean, 2);
                rows++;
            }
        double ratio = squares / (rows * expected.variance);
        excess += df * (ratio - 1);
        variance += df * (2 + 12 / expected.dimension);
        kurtosis += df * (ratio - 1) * 2 / (expected.dimension + 2);
        all_df += df;
    }
    bool clear = excess > FAR_OUT * sqrt(variance) && kurtosis > LEAST_KURTOSIS * all_df;
    return clear ? kurtosis / all_df : 0;
}

/* (28). The distances are those of the rows as they were last scaled. Returns the largest square of
 * a relative change. */
static double revise_scales(const work *self, double *scales)
{
    double squares = 0;
    for (int level = 0; level < self->sample->q; level++) {
        const gsel_basis *basis = &self->sample->levels[level];
        double k = self->expected[level].dimension;
        for (size_t row = basis->first; k > 0 && row < basis->first + basis->rows; row++) {
            if (isnan(self->distances[row]))
                continue;
            double before = scales[row];
            double distance =
                k * self->distances[row] / (self->expected[level].mean * before * before);
            scales[row] = sqrt((TAIL_DF + k) / (TAIL_DF + distance));
            squares = fmax(squares, pow(scales[row] / before - 1, 2));
        }
    }
    return squares;
}

/* Scales a variable's deviations from its fitted values, and moves those by what the covariates
 * then explain. `moved` is scratch for a column. */
static void scale_variable(gsel_sample *sample, size_t a, const double *scales, double *deviations,
                           double *moved)
{
    double *values = sample->values + a * sample->n, *residuals = sample->residuals + a * sample->n;
    for (size_t row = 0; row < sample->n; row++) {
        values[row] -= residuals[row];
        moved[row] = residuals[row] =
            is_missing(sample, a, row) ? 0 : scales[row] * deviations[row];
        values[row] += residuals[row];
    }
    for (const gsel_basis *level = sample->levels; level < sample->levels + sample->q; level++)
        gsel_basis_remove(level, sample->job->simd, residuals + level->first);
    for (size_t row = 0; row < sample->n; row++)
        deviations[row] -= moved[row] - residuals[row];
}

static void shrink_rows(work *self, gsel_arena *arena)
{
    gsel_sample *sample = self->sample;
    size_t n = sample->n, p = sample->p;
    double *deviations = GSEL_NEW(arena, double, (p * n));
    double *scales = GSEL_NEW(arena, double, n), *scratch = GSEL_NEW(arena, double, n);
    if (arena->failed)
        return;
    memcpy(deviations, sample->residuals, p * n * sizeof *deviations);
    for (size_t row = 0; row < n; row++)
        scales[row] = 1;
    for (int round = 0; round < MOST_ROUNDS && revise_scales(self, scales) > SETTLED * SETTLED;
         round++) {
        for (size_t a = 0; a < p; a++)
            scale_variable(sample, a, scales, deviations + a * n, scratch);
        measure(self, 1);
    }
    gsel_sample_multiply(sample);

    /* (29) */
    double excess = 0, all_df = 0;
    for (int level = 0; level < sample->q; level++)
        if (self->expected[level].dimension > 0) {
            excess +=
                gsel_sample_df(sample, level) * 2 / (self->expected[level].dimension + TAIL_DF);
            all_df += gsel_sample_df(sample, level);
        }
    sample->inflation = all_df > 0 ? 1 + excess / all_df : sample->inflation;
}

gsel_status gsel_heavy_tails_allow(gsel_sample *sample, bool shrinks, gsel_error *err)
{
    gsel_arena arena = {0};
    size_t count = GSEL_MIN(sample->p, MOST_COLUMNS);
    work self = {.sample = sample,
                 .count = (int)count,
                 .has_gaps = gsel_data_missing(sample->job->data) > 0,
                 .columns = GSEL_NEW(&arena, double, (count * sample->n)),
                 .factor = GSEL_NEW(&arena, double, (count * count)),
                 .inverse = GSEL_NEW(&arena, double, (count * count)),
                 .ridges = GSEL_NEW(&arena, double, count),
                 .batch = GSEL_NEW(&arena, double, (count * BATCH)),
                 .distances = GSEL_NEW(&arena, double, sample->n),
                 .rng = gsel_rng_start(gsel_stream_named((gsel_stream){{0}}, "tails"))};
    if (!arena.failed) {
        measure(&self, FILLING_ROUNDS);
        sample->inflation = 1 + clear_kurtosis(&self);
        if (shrinks && sample->inflation > 1)
            shrink_rows(&self, &arena);
    }
    gsel_status status = gsel_arena_check(&arena, err);
    gsel_arena_free(&arena);
    return status;
}
