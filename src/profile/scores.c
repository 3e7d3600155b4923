#include "profile/scores.h"

#include <string.h>

#include "base/numeric.h"
#include "profile/ranks.h"

enum { MOST_ROUNDS = 20, LEAST_DF = 4, MOST_NEIGHBOURS = 4, DF_PER_NEIGHBOUR = 8, PASSES = 2 };

/* Rounds end once values move by less than this many residual standard deviations. */
static const double SETTLED = 0.01;
/* Huber's constant, and the mean square of a normal value clipped there. */
static const double CLIP = 1.345, CLIPPED_SQUARE = 0.7102;
/* How much better the additive form must fit, on a chi-square scale. */
static const double ADDITIVE_MARGIN = 6;
/* Subtracting an effect would break a heap of ties, such as a floor, into a pattern. */
static const double LARGEST_HEAP = 0.1;
/* Plain scores move an edge's z statistic by about 2 / (sqrt(df) u), where u is the share of the
 * variance that the neighbours leave. Below this they are good enough. */
static const double HARMLESS_SHIFT = 0.25;

/* A variable is some part that the covariates span, plus its level's spread times its scores. */
typedef struct scored {
    double *plain, *scores; /* [n]; the latter with mean 0 and mean square 1 in each level */
    double spreads[GSEL_MAX_GROUPS];
} scored;

struct gsel_scores {
    gsel_sample *sample;
    scored *variables; /* [p]; with NULL arrays unless chosen */
    scored additive;
    double *column, *additive_column, *fitted, *residuals, *previous; /* [n] */
    gsel_ranked *sorted;                                              /* [2n] */
    double *basis_columns, *fill_scratch;
    double *partials; /* [MOST_NEIGHBOURS + 2][p] */
};

typedef struct moments {
    double count, mean, spread;
} moments;

static moments moments_of(const double *column, size_t rows)
{
    double count = 0, sum = 0, squares = 0;
    for (size_t row = 0; row < rows; row++) {
        count += !isnan(column[row]);
        sum += isnan(column[row]) ? 0 : column[row];
    }
    for (size_t row = 0; row < rows; row++)
        squares += isnan(column[row]) ? 0 : pow(column[row] - sum / count, 2);
    return count > 0 ? (moments){count, sum / count, sqrt(squares / count)} : (moments){0, 0, 0};
}

static void standardise(const double *from, size_t rows, double *to)
{
    moments found = moments_of(from, rows);
    for (size_t row = 0; row < rows; row++)
        to[row] = (from[row] - found.mean) / (found.spread > 0 ? found.spread : 1);
}

/* Fills `fitted` and `residuals`, which are NaN where y is. */
static void regress(const gsel_scores *self, const gsel_basis *basis, const double *y)
{
    memcpy(self->residuals, y, basis->rows * sizeof *y);
    gsel_basis_fill(basis, self->residuals, self->fill_scratch);
    gsel_basis_remove(basis, self->sample->job->simd, self->residuals);
    for (size_t row = 0; row < basis->rows; row++) {
        self->fitted[row] = y[row] - self->residuals[row];
        self->residuals[row] = isnan(y[row]) ? NAN : self->residuals[row];
    }
}

static void fit_scores(const gsel_scores *self, const gsel_basis *basis, const double *plain,
                       double *scores)
{
    size_t rows = basis->rows;
    for (int round = 0; round < MOST_ROUNDS && basis->rank > 1; round++) {
        regress(self, basis, scores);
        moments left = moments_of(self->residuals, rows);
        if (left.count < basis->rank + LEAST_DF || left.spread == 0)
            return;
        /* The fitted values are shrunk, since part of their variance is noise. */
        double sigma = left.spread * sqrt((left.count - 1) / (left.count - basis->rank));
        if (sigma >= 1)
            return;
        standardise(self->fitted, rows, self->fitted);
        for (size_t row = 0; row < rows; row++)
            self->fitted[row] *= sqrt(1 - sigma * sigma);
        memcpy(self->previous, scores, rows * sizeof *scores);
        gsel_mixture_scores(plain, self->fitted, sigma, rows, scores);
        standardise(scores, rows, scores);
        for (size_t row = 0; row < rows; row++)
            self->previous[row] -= scores[row];
        if (moments_of(self->previous, rows).spread < SETTLED * sigma)
            return;
    }
}

static void start_scores(const gsel_scores *self, const gsel_basis *level, const scored *variable)
{
    const double *plain = variable->plain + level->first;
    standardise(plain, level->rows, variable->scores + level->first);
    fit_scores(self, level, plain, variable->scores + level->first);
}

/* Leaves the transformed variable in `column`. Each level's scores take the mean and spread of its
 * scores among all rows, so that levels can still be compared. Returns the largest heap of ties. */
static size_t score_whole(const gsel_scores *self, const double *observed, scored *variable)
{
    const gsel_sample *sample = self->sample;
    size_t count = gsel_ranks_sort(observed, sample->n, self->sorted), heap = 0;
    memcpy(self->column, observed, sample->n * sizeof *observed);
    gsel_ranks_score(self->sorted, count, self->column);
    memcpy(variable->plain, self->column, sample->n * sizeof *observed);
    for (int x = 0; x < sample->q; x++) {
        const gsel_basis *level = &sample->levels[x];
        gsel_ranked *own = self->sorted + count;
        size_t size = 0;
        for (size_t i = 0; i < count; i++)
            if (self->sorted[i].row - level->first < level->rows)
                own[size++] = self->sorted[i];
        if (size == 0 || own[0].value == own[size - 1].value)
            continue;
        moments wanted = moments_of(self->column + level->first, level->rows);
        gsel_ranks_score(own, size, variable->plain);
        start_scores(self, level, variable);
        variable->spreads[x] = wanted.spread;
        for (size_t row = level->first; row < level->first + level->rows; row++)
            self->column[row] = wanted.mean + wanted.spread * variable->scores[row];
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && self->sorted[end].value == self->sorted[first].value)
            end++;
        heap = GSEL_MAX(heap, end - first);
    }
    return heap;
}

/* Huber's regression with its own scale, by least squares on clipped residuals. Leaves `fitted`,
 * and returns the scale. */
static double regress_robustly(const gsel_scores *self, const gsel_basis *level, const double *y)
{
    size_t rows = level->rows;
    double *clipped = self->previous;
    regress(self, level, y);
    moments left = moments_of(self->residuals, rows);
    double scale = left.spread, df = left.count - level->rank;
    for (int round = 0; round < 2 * MOST_ROUNDS && scale > 0 && df > 0; round++) {
        double squares = 0, before = scale;
        for (size_t row = 0; row < rows; row++) {
            double residual = y[row] - self->fitted[row];
            if (fabs(residual) > CLIP * scale)
                residual = copysign(CLIP * scale, residual);
            squares += isnan(residual) ? 0 : residual * residual;
            clipped[row] = self->fitted[row] + residual;
        }
        scale = sqrt(squares / (CLIPPED_SQUARE * df));
        regress(self, level, clipped);
        if (fabs(scale - before) < SETTLED / 10 * scale)
            break;
    }
    return scale;
}

/* Leaves the covariates' effects plus the scores of the rest in `additive_column`. */
static void score_noise(gsel_scores *self, int a)
{
    const gsel_sample *sample = self->sample;
    const double *observed = sample->job->data->values + a * sample->n;
    scored *variable = &self->additive;
    for (size_t row = 0; row < sample->n; row++)
        self->additive_column[row] =
            isnan(observed[row]) ? NAN : sample->values[a * sample->n + row];
    for (int x = 0; x < sample->q; x++) {
        const gsel_basis *level = &sample->levels[x];
        double *column = self->additive_column + level->first;
        double *plain = variable->plain + level->first, *scores = variable->scores + level->first;
        variable->spreads[x] = regress_robustly(self, level, column);
        for (size_t row = 0; row < level->rows; row++)
            plain[row] = column[row] - self->fitted[row];
        gsel_normal_scores(plain, level->rows, self->sorted);
        standardise(plain, level->rows, scores);
        for (size_t row = 0; row < level->rows; row++)
            column[row] = self->fitted[row] + variable->spreads[x] * scores[row];
    }
}

/* A chi-square for residuals that are not normal, or that change with the fitted value: the means
 * of products of Hermite polynomials in the residual and in the fitted value's normal score. */
static double misfit(const gsel_scores *self, const double *column)
{
    static const int degrees[][2] = {{3, 0}, {4, 0}, {1, 2}, {2, 1}, {2, 2}, {3, 1}};
    static const double variances[] = {1, 1, 2, 6, 24};
    const gsel_sample *sample = self->sample;
    double total = 0;
    for (const gsel_basis *level = sample->levels; level < sample->levels + sample->q; level++) {
        double sums[GSEL_COUNT(degrees)] = {0}, seen = 0;
        regress(self, level, column + level->first);
        standardise(self->residuals, level->rows, self->residuals);
        gsel_normal_scores(self->fitted, level->rows, self->sorted);
        for (size_t row = 0; row < level->rows; row++) {
            double e = self->residuals[row], u = self->fitted[row];
            if (isnan(e))
                continue;
            const double of_e[] = {1, e, e * e - 1, e * (e * e - 3), e * e * (e * e - 6) + 3};
            const double of_u[] = {1, u, u * u - 1};
            for (size_t k = 0; k < GSEL_COUNT(degrees); k++)
                sums[k] += of_e[degrees[k][0]] * of_u[degrees[k][1]];
            seen++;
        }
        for (size_t k = 0; k < GSEL_COUNT(degrees) && seen >= level->rank + LEAST_DF; k++)
            total +=
                sums[k] * sums[k] / (seen * variances[degrees[k][0]] * variances[degrees[k][1]]);
    }
    return total;
}

static void score_variable(gsel_scores *self, int a)
{
    gsel_sample *sample = self->sample;
    const double *observed = sample->job->data->values + a * sample->n, *column = self->column;
    scored *variable = &self->variables[a];
    double heap = (double)score_whole(self, observed, variable);
    bool may_be_additive = sample->job->data->shape.covariates > 0 &&
                           heap <= LARGEST_HEAP * moments_of(observed, sample->n).count;
    double bar = may_be_additive ? misfit(self, self->column) - ADDITIVE_MARGIN : 0;
    if (bar > 0)
        score_noise(self, a);
    if (bar > 0 && misfit(self, self->additive_column) < bar) {
        scored whole = *variable;
        *variable = self->additive;
        self->additive = whole;
        column = self->additive_column;
    }
    gsel_sample_set_column(sample, a, column);
    for (int x = 0; x < sample->q; x++)
        variable->spreads[x] /= sample->unit[a];
}

static scored scored_new(size_t n, gsel_arena *arena)
{
    return (scored){.plain = GSEL_NEW(arena, double, n), .scores = GSEL_NEW(arena, double, n)};
}

gsel_scores *gsel_scores_apply(gsel_sample *sample, const bool *chosen, gsel_arena *arena)
{
    size_t n = sample->n, rank = sample->job->data->shape.covariates + 1 + MOST_NEIGHBOURS;
    gsel_scores *self = GSEL_NEW(arena, gsel_scores, 1);
    if (!self)
        return NULL;
    *self = (gsel_scores){.sample = sample,
                          .variables = GSEL_NEW(arena, scored, sample->p),
                          .additive = scored_new(n, arena),
                          .column = GSEL_NEW(arena, double, n),
                          .additive_column = GSEL_NEW(arena, double, n),
                          .fitted = GSEL_NEW(arena, double, n),
                          .residuals = GSEL_NEW(arena, double, n),
                          .previous = GSEL_NEW(arena, double, n),
                          .sorted = GSEL_NEW(arena, gsel_ranked, 2 * n),
                          .basis_columns = GSEL_NEW(arena, double, (rank * n)),
                          .fill_scratch = GSEL_NEW(arena, double, gsel_basis_fill_scratch(rank)),
                          .partials = GSEL_NEW(arena, double, (MOST_NEIGHBOURS + 2) * sample->p)};
    for (int a = 0; a < sample->p && !arena->failed; a++)
        if (chosen[a])
            self->variables[a] = scored_new(n, arena);
    if (arena->failed)
        return NULL;
    for (int a = 0; a < sample->p; a++)
        if (chosen[a])
            score_variable(self, a);
    gsel_sample_multiply(sample);
    return self;
}

/* Forward selection by a partial Cholesky factor, while a neighbour explains more than chance would
 * among so many. Returns their number, or 0 if together they explain too little to matter. */
static int find_neighbours(const gsel_scores *self, int level, int a, int *neighbours)
{
    size_t p = self->sample->p;
    const double *cross = gsel_sample_cross(self->sample, level);
    double df = gsel_sample_df(self->sample, level);
    double *squares = self->partials, *products = squares + p, *factor = products + p;
    for (size_t b = 0; b < p; b++) {
        squares[b] = cross[b * p + b];
        products[b] = cross[a * p + b];
    }
    int count = 0;
    while (count < MOST_NEIGHBOURS && (count + 1) * DF_PER_NEIGHBOUR <= df) {
        int best = -1;
        double explained = -squares[a] * expm1(-(2 * log((double)p) + 4) / (df - count));
        for (size_t b = 0; b < p; b++)
            if ((int)b != a && squares[b] > 1e-9 * cross[b * p + b] &&
                products[b] * products[b] > explained * squares[b]) {
                explained = products[b] * products[b] / squares[b];
                best = (int)b;
            }
        if (best < 0)
            break;
        double root = sqrt(squares[best]), slope = products[best] / root, *row = factor + count * p;
        for (size_t b = 0; b < p; b++) {
            row[b] = cross[best * p + b];
            for (int k = 0; k < count; k++)
                row[b] -= factor[k * p + best] * factor[k * p + b];
            row[b] /= root;
            squares[b] -= row[b] * row[b];
            products[b] -= slope * row[b];
        }
        neighbours[count++] = best;
    }
    return HARMLESS_SHIFT * sqrt(df) * squares[a] < 2 * cross[a * p + a] ? count : 0;
}

/* Returns whether the variable changed. */
static bool align_variable(const gsel_scores *self, int x, int a)
{
    gsel_sample *sample = self->sample;
    const gsel_basis *level = &sample->levels[x];
    const scored *variable = &self->variables[a];
    int neighbours[MOST_NEIGHBOURS], count = find_neighbours(self, x, a, neighbours);
    if (count == 0)
        return false;
    gsel_simd simd = sample->job->simd;
    gsel_basis wider = gsel_basis_copy(level, self->basis_columns);
    for (int i = 0; i < count; i++)
        gsel_basis_extend(&wider, simd,
                          sample->residuals + neighbours[i] * sample->n + level->first);

    size_t bytes = level->rows * sizeof(double), at = a * sample->n + level->first;
    double *scores = variable->scores + level->first, *values = sample->values + at;
    memcpy(self->column, scores, bytes);
    fit_scores(self, &wider, variable->plain + level->first, scores);
    for (size_t row = 0; row < level->rows; row++)
        values[row] += variable->spreads[x] * (scores[row] - self->column[row]);
    gsel_basis_fill(level, values, self->fill_scratch);
    memcpy(sample->residuals + at, values, bytes);
    gsel_basis_remove(level, simd, sample->residuals + at);
    return true;
}

void gsel_scores_align(gsel_scores *scores)
{
    gsel_sample *sample = scores->sample;
    bool changed = false;
    for (int pass = 0; pass < PASSES; pass++)
        for (int x = 0; x < sample->q; x++)
            for (int a = 0; a < sample->p; a++)
                if (scores->variables[a].plain && gsel_sample_varies(sample, x, a))
                    changed |= align_variable(scores, x, a);
    if (changed)
        gsel_sample_multiply(sample);
}
