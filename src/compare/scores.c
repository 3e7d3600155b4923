#include "compare/scores.h"

#include <string.h>

#include "base/numeric.h"
#include "fit/levels.h"
#include "numeric/cholesky.h"
#include "numeric/distributions.h"
#include "profile/ranks.h"

enum { ROWS_PER_COVARIATE = 4 };

/* A group with enough rows is also adjusted for powers of each covariate's normal score. */
enum { CURVES = 3, ROWS_PER_CURVE = 20 };
static const double LARGEST_SCORE = 2.5;

/* A value that holds this share of a column is a floor or a point of a scale. */
static const double HEAP_SHARE = 0.1;
static const double LEAST_RIDGE = 0.1, LEAST_AREA = 1e-12;

/* The normal threshold that has a share of the rows below it, and the density there. */
typedef struct threshold {
    double below, place, density;
} threshold;

/* One column of one group while its scores are made. The arrays have the group's rows. */
typedef struct scorer {
    const gsel_compared_rows *all;
    const gsel_basis *basis;
    const double *weights;
    double *values, *hermite;
    float *margins, *extremes;
    const uint8_t *ranks;
    int levels; /* as the column's */
    gsel_ranked *sorted;
    size_t answers;
    threshold *known; /* the last one found above each rank */
    double *scratch;
} scorer;

static size_t end_of_ties(const scorer *self, size_t first)
{
    size_t end = first + 1;
    while (end < self->answers && self->sorted[end].value == self->sorted[first].value)
        end++;
    return end;
}

static double weight_of_ranks(const scorer *self, size_t first, size_t end)
{
    double sum = 0;
    for (size_t rank = first; rank < end; rank++)
        sum += self->weights[self->sorted[rank].row];
    return sum;
}

static bool has_heap(const scorer *self)
{
    for (size_t first = 0, end; first < self->answers; first = end) {
        end = end_of_ties(self, first);
        if (end - first > 1 && (double)(end - first) > HEAP_SHARE * (double)self->answers)
            return true;
    }
    return false;
}

/* Gaps become 0. */
static void remove_covariates(const scorer *self)
{
    gsel_basis_fill(self->basis, self->values, self->scratch);
    gsel_basis_remove(self->basis, self->all->job->simd, self->values);
}

/* A linear effect is no longer linear in the ranks, so it is taken out first. */
static void rank_residuals(scorer *self)
{
    remove_covariates(self);
    for (size_t rank = 0; rank < self->answers; rank++)
        self->sorted[rank].value = self->values[self->sorted[rank].row];
    for (size_t row = 0; row < self->basis->rows; row++)
        self->values[row] = NAN;
    for (size_t rank = 0; rank < self->answers; rank++)
        self->values[self->sorted[rank].row] = self->sorted[rank].value;
    gsel_ranks_sort(self->values, self->basis->rows, self->sorted);
}

/* Adds a rise of the score at a threshold to the sums of (2) and (4), which lack their factorials.
 */
static void add_step(double rise, const threshold *step, double *hermite, double *margins)
{
    double before = 0, polynomial = 1;
    for (int m = 0; m < GSEL_HERMITE_TERMS; m++) {
        hermite[m] += rise * step->density * polynomial;
        double next = step->place * polynomial - m * before;
        before = polynomial;
        polynomial = next;
        if (m < GSEL_MARGIN_TERMS)
            margins[m] += rise * polynomial;
    }
}

/* Without gaps or weights a group's columns have the same thresholds, so these are remembered. */
static threshold threshold_above(const scorer *self, size_t rank, double below)
{
    threshold *known = &self->known[rank];
    if (below > 1 - LEAST_AREA)
        return (threshold){.below = below};
    if (known->below != below) {
        double place = gsel_normal_quantile(below);
        *known = (threshold){below, place, exp(-place * place / 2) / sqrt(2 * M_PI)};
    }
    return *known;
}

/* (1). Returns the scores' variance; `means` gets those of the margins. */
static double score_levels(const scorer *self, double total, double *means)
{
    threshold lower = {0};
    double passed = 0, score = 0, extreme = 0, variance = 0, margins[GSEL_MARGIN_TERMS] = {0};
    for (size_t first = 0, end; first < self->answers; first = end) {
        end = end_of_ties(self, first);
        double weight = weight_of_ranks(self, first, end), share = weight / total;
        if (share > LEAST_AREA) {
            passed += weight;
            threshold upper = threshold_above(self, end - 1, passed / total);
            double own = (lower.density - upper.density) / share;
            if (lower.below > 0)
                add_step(own - score, &lower, self->hermite, margins);
            extreme = (lower.place * lower.density - upper.place * upper.density) / share / M_SQRT2;
            lower = upper;
            score = own;
        }
        variance += share * score * score;
        for (int m = 0; m < GSEL_MARGIN_TERMS; m++)
            means[m] += share * margins[m];
        for (size_t rank = first; rank < end; rank++) {
            size_t row = self->sorted[rank].row;
            self->values[row] = score;
            self->extremes[row] = (float)extreme;
            for (int m = 0; m < GSEL_MARGIN_TERMS; m++)
                self->margins[row * GSEL_MARGIN_TERMS + m] = (float)margins[m];
        }
    }
    return variance;
}

static void scale_series(const scorer *self, double variance, const double *means, double answered)
{
    double scale = 1 / sqrt(variance), scales[GSEL_MARGIN_TERMS];
    for (int m = 0; m < GSEL_HERMITE_TERMS; m++) {
        scale /= sqrt(m + 1);
        self->hermite[m] *= scale;
        if (m < GSEL_MARGIN_TERMS)
            scales[m] = scale / answered;
    }
    for (size_t rank = 0; rank < self->answers; rank++) {
        float *margins = self->margins + self->sorted[rank].row * GSEL_MARGIN_TERMS;
        for (int m = 0; m < GSEL_MARGIN_TERMS; m++)
            margins[m] = (float)((margins[m] - means[m]) * scales[m]);
    }
}

/* (22). Leaves the part of each row's extremeness that its score does not predict. */
static void separate_extremes(const scorer *self, double variance)
{
    double slope = self->hermite[1] / sqrt(variance);
    for (size_t rank = 0; rank < self->answers; rank++)
        self->extremes[self->sorted[rank].row] -=
            (float)(slope * self->values[self->sorted[rank].row]);
}

/* False if the values are constant. */
static bool standardise(const scorer *self, double total)
{
    double mean = 0, squares = 0;
    for (size_t rank = 0; rank < self->answers; rank++) {
        size_t row = self->sorted[rank].row;
        mean += self->weights[row] * self->values[row];
        squares += self->weights[row] * self->values[row] * self->values[row];
    }
    mean /= total;
    squares /= total;
    if (squares - mean * mean < LEAST_AREA)
        return false;
    double scale = 1 / sqrt(squares - mean * mean);
    for (size_t rank = 0; rank < self->answers; rank++)
        self->values[self->sorted[rank].row] =
            (self->values[self->sorted[rank].row] - mean) * scale;
    return true;
}

/* As gsel_ranks_sort. */
static size_t sort_by_rank(const scorer *self)
{
    size_t count = 0, rows = self->basis->rows;
    for (int rank = 0; rank < self->levels; rank++)
        for (size_t row = 0; row < rows && count < rows; row++) {
            self->sorted[count] = (gsel_ranked){rank, row};
            count += self->ranks[row] == rank;
        }
    return count;
}

/* False if the column is constant in the group. */
static bool score_values(scorer *self)
{
    size_t rows = self->basis->rows;
    self->answers =
        self->levels ? sort_by_rank(self) : gsel_ranks_sort(self->values, rows, self->sorted);
    double total = weight_of_ranks(self, 0, self->answers), means[GSEL_MARGIN_TERMS] = {0};
    if (total == 0)
        return false;
    if (self->basis->rank > 1 && !has_heap(self))
        rank_residuals(self);
    double variance = score_levels(self, total, means);
    if (variance == 0)
        return false;
    scale_series(self, variance, means, total / (double)rows);
    separate_extremes(self, variance);
    remove_covariates(self);
    return standardise(self, total);
}

typedef struct scoring {
    const gsel_compared_rows *rows;
    gsel_ranked *sorted; /* [threads][n] */
    threshold *known;    /* [threads][n] */
    double *scratch;     /* [threads][scratch_size] */
    size_t scratch_size;
} scoring;

static void rank_short_scale(const gsel_compared_rows *rows, int column, uint8_t *ranks)
{
    gsel_levels levels = {0};
    for (size_t row = 0; row < rows->n && levels.count < rows->columns[column].levels; row++)
        gsel_levels_add(&levels, gsel_compared_value(rows, column, row));
    for (size_t row = 0; row < rows->n; row++) {
        double value = gsel_compared_value(rows, column, row);
        int rank = 0;
        for (int level = 0; level < levels.count; level++)
            rank += levels.values[level] < value;
        ranks[row] = isnan(value) ? GSEL_NO_RANK : (uint8_t)rank;
    }
}

static void score_column(void *context, size_t column, int thread)
{
    const scoring *work = context;
    const gsel_compared_rows *rows = work->rows;
    if (rows->columns[column].levels)
        rank_short_scale(rows, (int)column, rows->ranks + column * rows->n);
    for (int x = 0; x < rows->job->data->shape.q; x++) {
        const gsel_basis *basis = &rows->bases[x];
        size_t first = column * rows->n + basis->first;
        scorer self = {.all = rows,
                       .basis = basis,
                       .weights = rows->weights + basis->first,
                       .values = rows->scores + first,
                       .hermite = rows->hermite + (x * rows->width + column) * GSEL_HERMITE_TERMS,
                       .margins = rows->margins + first * GSEL_MARGIN_TERMS,
                       .extremes = rows->extremes + first,
                       .ranks = rows->ranks + first,
                       .levels = rows->columns[column].levels,
                       .sorted = work->sorted + thread * rows->n,
                       .known = work->known + thread * rows->n + basis->first,
                       .scratch = work->scratch + thread * work->scratch_size};
        double largest = 0; /* so that no square overflows */
        for (size_t row = 0; row < basis->rows; row++) {
            self.values[row] = gsel_compared_value(rows, (int)column, basis->first + row);
            largest = fabs(self.values[row]) > largest ? fabs(self.values[row]) : largest;
        }
        for (size_t row = 0; largest > 0 && largest != 1 && row < basis->rows; row++)
            self.values[row] /= largest;
        if (!score_values(&self)) {
            memset(self.values, 0, basis->rows * sizeof *self.values);
            memset(self.extremes, 0, basis->rows * sizeof *self.extremes);
            memset(self.hermite, 0, GSEL_HERMITE_TERMS * sizeof *self.hermite);
        }
    }
}

static void list_columns(gsel_compared_rows *rows, int most_variables, gsel_arena *arena)
{
    const gsel_data *data = rows->job->data;
    int count = GSEL_MIN(data->shape.p, most_variables);
    rows->columns = GSEL_NEW(arena, gsel_compared_column, (size_t)count * GSEL_MAX_LEVELS);
    for (int i = 0; rows->columns && i < count; i++) {
        int a = i * data->shape.p / count;
        const gsel_variable *variable = &data->variables[a];
        for (int level = 0; level < gsel_variable_columns(variable); level++)
            rows->columns[rows->width++] =
                variable->type == GSEL_TYPE_NOMINAL
                    ? (gsel_compared_column){a, level, 2}
                    : (gsel_compared_column){
                          a, -1, variable->levels <= GSEL_MOST_SCALE_POINTS ? variable->levels : 0};
    }
}

static void scale_weights(const gsel_data *data, int group, double *weights)
{
    size_t first = data->group_start[group], end = data->group_start[group + 1];
    double mean = 0;
    for (size_t row = first; row < end && data->row_weights; row++)
        mean += data->row_weights[row] / (double)(end - first);
    for (size_t row = first; row < end; row++)
        weights[row] = data->row_weights ? data->row_weights[row] / mean : 1;
}

/* The part of an effect that a line misses would differ between groups with the covariate's range.
 */
static void span_curves(gsel_basis *basis, gsel_simd simd, const double *covariate,
                        gsel_ranked *sorted, double *column, double *scratch)
{
    for (int degree = 1; degree <= CURVES; degree++) {
        memcpy(column, covariate, basis->rows * sizeof *column);
        gsel_normal_scores(column, basis->rows, sorted);
        for (size_t row = 0; row < basis->rows; row++)
            if (!isnan(covariate[row]))
                column[row] = pow(fmax(fmin(column[row], LARGEST_SCORE), -LARGEST_SCORE), degree);
        gsel_basis_fill(basis, column, scratch);
        gsel_basis_extend(basis, simd, column);
    }
}

/* A covariate's gaps take what the earlier covariates predict. */
static gsel_basis span_covariates(const gsel_job *job, int group, const bool *adjusted, int count,
                                  gsel_arena *arena)
{
    const gsel_data *data = job->data;
    size_t rows = gsel_data_rows(data, group);
    int curves = (size_t)count * CURVES * ROWS_PER_CURVE <= rows ? count * CURVES : 0;
    gsel_basis basis = {data->group_start[group], rows, 1,
                        GSEL_NEW(arena, double, (1 + count + curves) * rows)};
    double *column = GSEL_NEW(arena, double, rows);
    double *scratch = GSEL_NEW(arena, double, gsel_basis_fill_scratch(1 + count + curves));
    gsel_ranked *sorted = GSEL_NEW(arena, gsel_ranked, rows);
    if (arena->failed)
        return basis;
    for (size_t row = 0; row < rows; row++)
        basis.columns[row] = 1 / sqrt((double)rows);
    for (int j = 0; j < data->shape.covariates; j++)
        if (adjusted[j]) {
            memcpy(column, data->covariates + j * data->shape.n + basis.first,
                   rows * sizeof *column);
            gsel_basis_fill(&basis, column, scratch);
            gsel_basis_extend(&basis, job->simd, column);
        }
    for (int j = 0; j < data->shape.covariates && curves > 0; j++)
        if (adjusted[j])
            span_curves(&basis, job->simd, data->covariates + j * data->shape.n + basis.first,
                        sorted, column, scratch);
    return basis;
}

gsel_compared_rows gsel_compared_rows_of(const gsel_job *job, int most_variables,
                                         const bool *adjusted, gsel_arena *arena)
{
    const gsel_shape *shape = &job->data->shape;
    gsel_compared_rows rows = {job, shape->n, .weights = GSEL_NEW(arena, double, shape->n)};
    int covariates = 0;
    for (int j = 0; j < shape->covariates && !arena->failed; j++)
        covariates += adjusted[j];
    rows.has_gaps = gsel_data_missing(job->data) > 0;
    list_columns(&rows, most_variables, arena);
    size_t cells = rows.width * rows.n, threads = job->team.threads;
    rows.scores = GSEL_NEW(arena, double, cells);
    rows.margins = GSEL_NEW(arena, float, (cells * GSEL_MARGIN_TERMS));
    rows.ranks = GSEL_NEW(arena, uint8_t, cells);
    rows.extremes = GSEL_NEW(arena, float, cells);
    rows.hermite = GSEL_NEW(arena, double, (size_t)shape->q *rows.width *GSEL_HERMITE_TERMS);
    int rank = 1;
    for (int x = 0; x < shape->q && !arena->failed; x++) {
        scale_weights(job->data, x, rows.weights);
        rows.bases[x] = span_covariates(job, x, adjusted, covariates, arena);
        rank = GSEL_MAX(rank, rows.bases[x].rank);
    }
    scoring work = {&rows, GSEL_NEW(arena, gsel_ranked, threads * rows.n),
                    GSEL_NEW(arena, threshold, threads * rows.n),
                    .scratch_size = gsel_basis_fill_scratch(rank)};
    work.scratch = GSEL_NEW(arena, double, (threads * work.scratch_size));
    rows.fourths = GSEL_NEW(arena, double, rows.n);
    if (arena->failed)
        return rows;
    gsel_team_for(&job->team, rows.width, score_column, &work);
    for (const double *scores = rows.scores; scores < rows.scores + cells; scores += rows.n)
#pragma omp simd
        for (size_t row = 0; row < rows.n; row++)
            rows.fourths[row] += scores[row] * scores[row] * scores[row] * scores[row];
    return rows;
}

bool gsel_affords_covariates(const gsel_data *data, int count)
{
    for (int x = 0; x < data->shape.q; x++)
        if ((size_t)count * ROWS_PER_COVARIATE > gsel_data_rows(data, x))
            return false;
    return true;
}

void gsel_steady_inverse(double *products, int width, double rows, size_t units, double *precision)
{
    for (int i = 0; i < width * width; i++)
        products[i] /= rows;
    for (int a = 0; a < width; a++)
        products[a * width + a] += LEAST_RIDGE + width / (double)units;
    gsel_cholesky_fast(products, width, width); /* the ridge rules out a failure */
    gsel_cholesky_invert(products, width, width, precision);
}
