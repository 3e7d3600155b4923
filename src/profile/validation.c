#include "profile/validation.h"

#include <string.h>

#include "base/numeric.h"
#include "base/rng.h"
#include "numeric/dot.h"
#include "profile/sample.h"

enum { PENALTIES = 100, BATCH = 256, ALL_FOLDS = -1 };
static const double TOLERANCE = 1e-7;

static double *moments_of(const gsel_folds *folds, int fold, int level)
{
    size_t block = (size_t)(1 + fold) * (1 + folds->levels) + 1 + level;
    return folds->moments + block * folds->width * folds->width;
}

/* Adds the cross-products of the rows from `first` to `end` that lie in the fold. */
static void add_rows(const gsel_folds *folds, const double *columns, size_t n, const int *fold_of,
                     int fold, size_t first, size_t end, double *batch, double *moments)
{
    for (size_t row = first, filled = 0; row < end; row++) {
        if (fold_of[row] == fold) {
            for (int j = 0; j < folds->width; j++)
                batch[j * BATCH + filled] = j + 1 < folds->width ? columns[j * n + row] : 1;
            filled++;
        }
        if (filled == BATCH || (filled > 0 && row + 1 == end)) {
            gsel_cross_products(batch, folds->width, filled, BATCH, moments);
            filled = 0;
        }
    }
}

static void add_block(const gsel_folds *folds, const double *from, double *to)
{
    for (size_t cell = 0; cell < (size_t)folds->width * folds->width; cell++)
        to[cell] += from[cell];
}

gsel_folds gsel_folds_new(const gsel_job *job, const double *columns, int variables, int count,
                          bool by_level, gsel_arena *arena)
{
    const gsel_data *data = job->data;
    size_t n = data->shape.n, width = variables + 1;
    gsel_folds folds = {
        .count = count, .levels = by_level ? data->shape.q : 0, .width = (int)width};
    folds.moments = GSEL_NEW(arena, double, width *width *(1 + count) * (1 + folds.levels));
    double *batch = GSEL_NEW(arena, double, width *BATCH);
    int *fold_of = GSEL_NEW(arena, int, n);
    if (arena->failed)
        return folds;
    for (size_t row = 0; row < n; row++)
        fold_of[row] = (int)(row % count);
    gsel_rng rng = gsel_rng_start(gsel_stream_named(job->stream, "folds"));
    gsel_rng_shuffle(&rng, fold_of, n);

    for (int fold = 0; fold < count; fold++) {
        double *pooled = moments_of(&folds, fold, GSEL_EVERY_LEVEL);
        for (int level = 0; level < data->shape.q; level++) {
            double *own = by_level ? moments_of(&folds, fold, level) : pooled;
            add_rows(&folds, columns, n, fold_of, fold, data->group_start[level],
                     data->group_start[level + 1], batch, own);
            if (by_level)
                add_block(&folds, own, pooled);
        }
        for (int level = GSEL_EVERY_LEVEL; level < folds.levels; level++)
            add_block(&folds, moments_of(&folds, fold, level),
                      moments_of(&folds, ALL_FOLDS, level));
    }
    return folds;
}

/* Below, a regression's matrices have its regressors, then its response, then the ones. */

gsel_validation gsel_validation_new(int capacity, gsel_simd simd, gsel_arena *arena)
{
    size_t width = capacity + 2;
    return (gsel_validation){.regressors = GSEL_NEW(arena, gsel_regressor, width),
                             .lasso = gsel_lasso_new(capacity, simd, arena),
                             .held_out = GSEL_NEW(arena, double, width *width),
                             .gram = GSEL_NEW(arena, double, width *width),
                             .mean = GSEL_NEW(arena, double, width),
                             .scale = GSEL_NEW(arena, double, width)};
}

static void gather(const gsel_folds *folds, int fold, const gsel_regressor *columns, int width,
                   double *to)
{
    for (int i = 0; i < width; i++)
        for (int j = 0; j <= i; j++) {
            int first = columns[i].level, second = columns[j].level;
            const double *block = moments_of(folds, fold, GSEL_MAX(first, second));
            bool disjoint = first != second && GSEL_MIN(first, second) != GSEL_EVERY_LEVEL;
            to[i * width + j] = to[j * width + i] =
                disjoint ? 0 : block[columns[i].variable * folds->width + columns[j].variable];
        }
}

/* Starts the lasso on the rows that are not held out, and puts the held-out rows' cross-products on
 * its scale. The response is centred only, and a constant regressor becomes 0. */
static void start_training(gsel_validation *work, const gsel_folds *folds, int size)
{
    int width = size + 2, ones = size + 1;
    double *gram = work->gram, *held = work->held_out, *mean = work->mean, *scale = work->scale;
    gather(folds, ALL_FOLDS, work->regressors, width, gram);
    for (int cell = 0; cell < width * width; cell++)
        gram[cell] -= held[cell];
    const double *held_sums = held + ones * width;
    double rows = gram[ones * width + ones];
    for (int j = 0; j <= size; j++) {
        mean[j] = gram[ones * width + j] / rows;
        double variance = gram[j * width + j] / rows - mean[j] * mean[j];
        bool varies = variance * rows > 1e-12 * (gram[j * width + j] + held[j * width + j]);
        scale[j] = j == size ? 1 : (varies ? 1 / sqrt(variance) : 0);
    }
    for (int i = 0; i <= size; i++)
        for (int j = 0; j <= size; j++) {
            double product = mean[i] * mean[j], unit = scale[i] * scale[j];
            double shift =
                held_sums[ones] * product - mean[i] * held_sums[j] - mean[j] * held_sums[i];
            gram[i * width + j] = (gram[i * width + j] * (1 / rows) - product) * unit;
            held[i * width + j] = (held[i * width + j] + shift) * unit;
        }
    for (int j = 0; j < size; j++)
        work->lasso.factor[j] = scale[j] > 0 ? 1 : INFINITY;
    gsel_lasso_start_empty(&work->lasso, gram, width, size, gram + size * width);
}

static void start_on_all_rows(gsel_validation *work, const gsel_folds *folds, int size)
{
    memset(work->held_out, 0, (size_t)(size + 2) * (size + 2) * sizeof *work->held_out);
    start_training(work, folds, size);
}

static double held_out_squares(const gsel_validation *work, int size)
{
    const double *beta = work->lasso.beta;
    double squares = work->held_out[size * (size + 2) + size];
    for (int j = 0; j < size; j++) {
        const double *row = work->held_out + j * (size + 2);
        if (beta[j] != 0)
            squares += beta[j] *
                       (2 * (GSEL_DISPATCH(work->lasso.simd, gsel_dot)(row, beta, j) - row[size]) +
                        beta[j] * row[j]);
    }
    return squares;
}

/* `sums` and `squares` hold each fold's mean squared error and its square, times the fold's rows.
 */
static int choose_penalty(const double *sums, const double *squares, double rows,
                          const gsel_folds *folds)
{
    int least = 0, chosen = 0;
    for (int step = 1; step < PENALTIES; step++)
        least = sums[step] < sums[least] ? step : least;
    if (folds->takes_least_error)
        return least;
    double mean = sums[least] / rows;
    double error = sqrt(fmax(squares[least] / rows - mean * mean, 0) / (folds->count - 1));
    while (sums[chosen] / rows > mean + error)
        chosen++;
    return chosen;
}

void gsel_validation_fit(gsel_validation *work, const gsel_folds *folds, int response, int size)
{
    int width = size + 2, count_cell = width * width - 1;
    work->regressors[size] = (gsel_regressor){response, GSEL_EVERY_LEVEL};
    work->regressors[size + 1] = (gsel_regressor){folds->width - 1, GSEL_EVERY_LEVEL};
    start_on_all_rows(work, folds, size);
    double rows = moments_of(folds, ALL_FOLDS, GSEL_EVERY_LEVEL)[folds->width * folds->width - 1];
    double penalties[PENALTIES];
    penalties[0] = gsel_lasso_largest_lambda(&work->lasso);
    if (!(penalties[0] > TOLERANCE))
        return;
    double ratio = pow(size > rows ? 1e-2 : 1e-4, 1.0 / (PENALTIES - 1));
    for (int step = 1; step < PENALTIES; step++)
        penalties[step] = penalties[step - 1] * ratio;

    double sums[PENALTIES] = {0}, squares[PENALTIES] = {0}, tolerance = TOLERANCE * penalties[0];
    for (int fold = 0; fold < folds->count; fold++) {
        gather(folds, fold, work->regressors, width, work->held_out);
        start_training(work, folds, size);
        for (int step = 0; step < PENALTIES; step++) {
            work->unsolved |= !gsel_lasso_solve(&work->lasso, penalties[step], tolerance);
            double sum = held_out_squares(work, size);
            sums[step] += sum;
            squares[step] += sum * sum / work->held_out[count_cell];
        }
    }
    start_on_all_rows(work, folds, size);
    for (int step = 1, last = choose_penalty(sums, squares, rows, folds); step <= last; step++)
        work->unsolved |= !gsel_lasso_solve(&work->lasso, penalties[step], tolerance);
}
