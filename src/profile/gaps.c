#include "profile/gaps.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"
#include "lasso/standard.h"
#include "numeric/cholesky.h"
#include "numeric/dot.h"

enum { BATCH = 64 };

/* Separate regressions need not make a joint distribution, so draws are confined to this many
 * standard deviations. */
static const double FARTHEST = 10;

static bool is_gap(const gsel_sample *sample, int level, size_t row, int a)
{
    bool missing = isnan(sample->job->data->values[a * sample->n + row]);
    return (missing || gsel_sample_is_unknown(sample, level, a)) &&
           gsel_sample_varies(sample, level, a);
}

/* Counts the rows and gaps, and lists them if there is room. */
static size_t list_gaps(gsel_gaps *gaps)
{
    const gsel_sample *sample = gaps->sample;
    const size_t *group_start = sample->job->data->group_start;
    size_t rows = gaps->count = 0;
    for (int level = 0; level < sample->q; gaps->level_start[++level] = rows)
        for (size_t row = group_start[level]; row < group_start[level + 1]; row++) {
            size_t before = gaps->count;
            for (int a = 0; a < sample->p; a++) {
                if (!is_gap(sample, level, row, a))
                    continue;
                if (gaps->rows)
                    gaps->variables[gaps->count] = a;
                gaps->count++;
            }
            if (gaps->rows && gaps->count > before) {
                gaps->rows[rows] = row;
                gaps->row_start[rows + 1] = gaps->count;
            }
            rows += gaps->count > before;
        }
    return rows;
}

static void measure_variances(const gsel_gaps *gaps)
{
    const gsel_sample *sample = gaps->sample;
    for (int level = 0, p = sample->p; level < sample->q; level++) {
        const gsel_basis *basis = &sample->levels[level];
        for (int a = 0; a < p; a++) {
            size_t seen = 0;
            for (size_t row = basis->first; row < basis->first + basis->rows; row++)
                seen += !is_gap(sample, level, row, a);
            /* A latent variable starts with a value in every row. */
            gaps->variances[level * p + a] = gsel_sample_cross(sample, level)[a * p + a] /
                                             (double)(seen > 0 ? seen : basis->rows);
        }
    }
}

/* Adds weight * A' A to the lower triangle of `cross`. */
static void add_rows(const double *rows, size_t count, int p, double weight, double *cross)
{
    if (count > 0)
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, p, (int)count, weight, rows, p, 1, cross,
                    p);
}

gsel_gaps gsel_gaps_new(const gsel_sample *sample, gsel_arena *arena)
{
    gsel_gaps gaps = {.sample = sample};
    bool any = gsel_data_missing(sample->job->data) > 0;
    for (int a = 0; a < sample->p; a++)
        any |= sample->unknown[a] != 0;
    size_t p = sample->p, rows = any ? list_gaps(&gaps) : 0;
    if (rows == 0)
        return gaps;
    gaps.rows = GSEL_NEW(arena, size_t, rows);
    gaps.row_start = GSEL_NEW(arena, size_t, rows + 1);
    gaps.variables = GSEL_NEW(arena, int, gaps.count);
    gaps.start = GSEL_NEW(arena, double, rows *p);
    gaps.complete = GSEL_NEW(arena, double, sample->q *p *p);
    gaps.variances = GSEL_NEW(arena, double, (sample->q * p));
    if (arena->failed)
        return gaps;
    list_gaps(&gaps);
    measure_variances(&gaps);
    for (size_t i = 0; i < rows; i++)
        for (size_t a = 0; a < p; a++)
            gaps.start[i * p + a] = sample->residuals[a * sample->n + gaps.rows[i]];
    memcpy(gaps.complete, sample->cross, sample->q * p * p * sizeof *gaps.complete);
    for (int level = 0; level < sample->q; level++)
        add_rows(gaps.start + gaps.level_start[level] * p,
                 gaps.level_start[level + 1] - gaps.level_start[level], sample->p, -1,
                 gaps.complete + level * p * p);
    return gaps;
}

/* A state is each gap's change from its start, then each level's [rank][p] coordinates of those
 * changes in its basis. */
static size_t coordinates_at(const gsel_gaps *gaps, int level)
{
    const gsel_shape *shape = &gaps->sample->job->data->shape;
    return gaps->count + (size_t)level * (shape->covariates + 1) * shape->p;
}

size_t gsel_gaps_state_length(const gsel_gaps *gaps)
{
    return coordinates_at(gaps, gaps->sample->q);
}

gsel_imputer gsel_imputer_new(const gsel_gaps *gaps, gsel_arena *arena)
{
    size_t p = gaps->sample->p;
    return (gsel_imputer){.gaps = gaps,
                          .concentration = GSEL_NEW(arena, double, p *p),
                          .cross = GSEL_NEW(arena, double, p *p),
                          .factor = GSEL_NEW(arena, double, p *p),
                          .batch = GSEL_NEW(arena, double, BATCH *p),
                          .row = GSEL_NEW(arena, double, p)};
}

/* Bayesian ridge regressions. The ridge is worth a fraction of a row when rows are many, and
 * explains at most half of the variance a priori when they are fewer than the variables. */
void gsel_imputer_draw_regressions(gsel_imputer *imputer, int level, gsel_rng *rng)
{
    const gsel_sample *sample = imputer->gaps->sample;
    int p = sample->p;
    double df = gsel_sample_df(sample, level), ridge = pow(p / df, 3), free_df = df + 1 - p;
    double *inverse = imputer->concentration, *noise = imputer->row;
    memcpy(imputer->factor, imputer->cross, (size_t)p * p * sizeof *imputer->factor);
    for (int a = 0; a < p; a++) {
        double squares = imputer->cross[a * p + a];
        imputer->factor[a * p + a] += noise[a] =
            squares > 0 ? squares * (1e-9 + fmin(ridge, p / df) / 4) : 1;
    }
    gsel_cholesky(imputer->factor, p, p);
    gsel_cholesky_invert(imputer->factor, p, p, inverse);
    for (int a = 0; a < p; a++)
        free_df += noise[a] * inverse[a * p + a];

    for (int a = 0; a < p; a++) {
        double *row = inverse + a * p, diagonal = row[a];
        double precision = diagonal * gsel_rng_chi_square(rng, fmax(free_df, 1));
        for (int b = 0; b < p; b++)
            noise[b] = gsel_rng_normal(rng) / sqrt(precision);
        gsel_cholesky_backward(imputer->factor, p, p, noise);
        for (int b = 0; b < p; b++)
            row[b] = precision * (noise[b] + row[b] / diagonal * (1 - noise[a]));
    }
}

static void draw_row(gsel_imputer *imputer, int level, size_t i, double *state, double *values,
                     gsel_rng *rng)
{
    const gsel_gaps *gaps = imputer->gaps;
    const gsel_basis *basis = &gaps->sample->levels[level];
    int p = gaps->sample->p;
    gsel_simd simd = gaps->sample->job->simd;
    const double *design = basis->columns + gaps->rows[i] - basis->first;
    double *coordinates = state + coordinates_at(gaps, level), *residuals = imputer->row;
    double freedom = 1; /* one less the row's leverage */

    memcpy(values, gaps->start + i * p, p * sizeof *values);
    for (size_t gap = gaps->row_start[i]; gap < gaps->row_start[i + 1]; gap++)
        values[gaps->variables[gap]] += state[gap];
    memcpy(residuals, values, p * sizeof *values);
    if (imputer->explained)
        GSEL_DISPATCH(simd, gsel_axpy)(-1, imputer->explained + i * p, residuals, p);
    for (int k = 0; k < basis->rank; k++) {
        GSEL_DISPATCH(simd, gsel_axpy)(-design[k * basis->rows], coordinates + k * p, residuals, p);
        freedom -= design[k * basis->rows] * design[k * basis->rows];
    }
    for (size_t gap = gaps->row_start[i]; freedom > 1e-9 && gap < gaps->row_start[i + 1]; gap++) {
        int a = gaps->variables[gap];
        const double *regression = imputer->concentration + a * p;
        double variance = 1 / (regression[a] * freedom);
        double change = sqrt(variance) * gsel_rng_normal(rng) -
                        variance * GSEL_DISPATCH(simd, gsel_dot)(regression, residuals, p);
        double moved = residuals[a] + freedom * change;
        if (!(moved * moved < FARTHEST * FARTHEST * gaps->variances[level * p + a]))
            continue;
        residuals[a] = moved;
        values[a] += change;
        state[gap] += change;
        for (int k = 0; k < basis->rank; k++)
            coordinates[k * p + a] += design[k * basis->rows] * change;
    }
}

void gsel_imputer_draw_values(gsel_imputer *imputer, int level, double *state, gsel_rng *rng)
{
    const gsel_gaps *gaps = imputer->gaps;
    int p = gaps->sample->p;
    double *cross = imputer->cross;
    memcpy(cross, gaps->complete + (size_t)level * p * p, (size_t)p * p * sizeof *cross);
    for (size_t i = gaps->level_start[level], end = gaps->level_start[level + 1]; i < end;) {
        size_t count = GSEL_MIN(end - i, BATCH);
        for (size_t place = 0; place < count; place++)
            draw_row(imputer, level, i++, state, imputer->batch + place * p, rng);
        add_rows(imputer->batch, count, p, 1, cross);
    }
    add_rows(state + coordinates_at(gaps, level), gaps->sample->levels[level].rank, p, -1, cross);
    gsel_mirror_lower(cross, p);
}

void gsel_gaps_fill(const gsel_gaps *gaps, const double *state, bool latent_too, double *values)
{
    const gsel_sample *sample = gaps->sample;
    for (int level = 0; level < sample->q; level++)
        for (size_t i = gaps->level_start[level]; i < gaps->level_start[level + 1]; i++)
            for (size_t gap = gaps->row_start[i]; gap < gaps->row_start[i + 1]; gap++)
                if (latent_too || !gsel_sample_is_unknown(sample, level, gaps->variables[gap]))
                    values[gaps->variables[gap] * sample->n + gaps->rows[i]] += state[gap];
}
