#include "compare/latent.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"
#include "compare/tail_bias.h"
#include "graph/graph.h"

/* A cell's influence uses a precision that was estimated without its fold of the cells. The whole
 * precision is used for what belongs to no cell. */
enum { FOLDS = 5, WHOLE = FOLDS };

enum { MOST_NEWTON_STEPS = 8 };
static const double LARGEST_CORRELATION = 0.99, SETTLED = 1e-4;

/* The series (2) is too short for rare levels far from independence, so its slope is kept above
 * this share of that at zero. */
static const double LEAST_SLOPE = 0.25;

/* The weight of the rows that must have both columns, in each group. */
static const double FEWEST_ANSWERS = 3.5;

/* Both biases of (20) are estimated only to first order, so they may be this many times as large.
 */
static const double ROOM_FOR_BIAS = 2;

/* What (4) needs of one pair of columns in one group. It is all 0 if either group cannot show the
 * pair's correlation. */
typedef struct pair_terms {
    float scale;                   /* f / s */
    float product_scale, expected; /* 1 / (f s), and C at the pooled correlation */
    float first[GSEL_MARGIN_TERMS], second[GSEL_MARGIN_TERMS]; /* what multiplies each one's G */
} pair_terms;

/* One thread's. */
typedef struct workspace {
    float *products, *answers; /* [width][width] */
    float *changes, *half;     /* [width][width] */
    float *margins;            /* [width][GSEL_MARGIN_TERMS] */
} workspace;

typedef struct latent {
    const gsel_cells *cells;
    const gsel_influences *influences;
    int width;
    float *scores;   /* [width][n], times the roots of the weights */
    float *answered; /* the same for 1 in place of each score; NULL if there are no gaps */
    pair_terms *terms[2];
    double *correlations; /* [pairs]: the pooled ones of (3) */
    float
        *precision; /* [FOLDS + 1][width][width]; each row is divided by the root of its diagonal */
    const double *partials;
    workspace *workspaces;
} latent;

static void gather_scores(latent *self, gsel_arena *arena)
{
    const gsel_cells *cells = self->cells;
    const gsel_compared_rows *rows = cells->rows;
    size_t n = cells->n;
    self->scores = GSEL_NEW(arena, float, (self->width * n));
    if (rows->has_gaps)
        self->answered = GSEL_NEW(arena, float, (self->width * n));
    double *roots = GSEL_NEW(arena, double, n);
    if (arena->failed)
        return;
    for (size_t i = 0; i < n; i++)
        roots[i] = sqrt(cells->weights[i]);
    for (int a = 0; a < self->width; a++) {
        const double *scores = rows->scores + a * rows->n;
        for (size_t i = 0; i < n; i++)
            self->scores[a * n + i] = (float)(roots[i] * scores[cells->order[i]]);
        for (size_t i = 0; self->answered && i < n; i++)
            if (!isnan(gsel_compared_value(rows, a, cells->order[i])))
                self->answered[a * n + i] = (float)roots[i];
    }
}

/* The sums of products over a run of rows, and the weight of the rows that have both columns. */
static void sum_rows(const latent *self, size_t first, size_t end, const workspace *work)
{
    gsel_cells_multiply(self->cells, self->scores, self->scores, first, end, work->products);
    if (self->answered) {
        gsel_cells_multiply(self->cells, self->answered, self->answered, first, end, work->answers);
        return;
    }
    double mass = 0;
    for (size_t i = first; i < end; i++)
        mass += self->cells->weights[i];
#pragma omp simd
    for (int i = 0; i < self->width * self->width; i++)
        work->answers[i] = (float)mass;
}

/* One pair of columns in one group. */
typedef struct pair_side {
    const double *first, *second; /* the columns' Hermite coefficients */
    double answers, products, rows;
    double expected, slope; /* C and its derivative */
} pair_side;

/* (2) */
static void evaluate(pair_side *side, double correlation)
{
    double value = 0, slope = 0;
    for (int m = GSEL_HERMITE_TERMS; m-- > 0;) {
        double coefficient = value + side->first[m] * side->second[m];
        slope = slope * correlation + coefficient;
        value = coefficient * correlation;
    }
    side->expected = value;
    side->slope = GSEL_MAX(slope, LEAST_SLOPE * side->first[0] * side->second[0]);
}

/* (3). Leaves the sides evaluated there. */
static double pooled_correlation(pair_side sides[2])
{
    double correlation = 0;
    for (int step = 0;; step++) {
        double excess = 0, slope = 0;
        for (pair_side *side = sides; side < sides + 2; side++) {
            evaluate(side, correlation);
            excess += side->products - side->answers * side->expected;
            slope += side->answers * side->slope;
        }
        if (step == MOST_NEWTON_STEPS || fabs(excess) < SETTLED * slope)
            return correlation;
        correlation += excess / slope;
        correlation = GSEL_MAX(GSEL_MIN(correlation, LARGEST_CORRELATION), -LARGEST_CORRELATION);
    }
}

static void fit_pair(const latent *self, const workspace totals[2], int a, int b, size_t pair)
{
    const gsel_compared_rows *rows = self->cells->rows;
    pair_side sides[2];
    for (int s = 0; s < 2; s++) {
        int group = self->cells->groups[s];
        const double *hermite = rows->hermite + (size_t)group * self->width * GSEL_HERMITE_TERMS;
        sides[s] = (pair_side){hermite + a * GSEL_HERMITE_TERMS, hermite + b * GSEL_HERMITE_TERMS,
                               totals[s].answers[a * self->width + b],
                               totals[s].products[a * self->width + b],
                               .rows = (double)rows->bases[group].rows};
        if (sides[s].answers < FEWEST_ANSWERS || sides[s].first[0] * sides[s].second[0] == 0)
            return;
    }
    double correlation = self->correlations[pair] = pooled_correlation(sides);
    double answered = (sides[0].answers + sides[1].answers) / (sides[0].rows + sides[1].rows);
    for (int s = 0; s < 2; s++) {
        double scale = answered * (sides[0].slope + sides[1].slope) / (2 * sides[s].slope);
        pair_terms *terms = &self->terms[s][pair];
        terms->scale = (float)scale;
        terms->product_scale = (float)(scale * sides[s].rows / sides[s].answers);
        terms->expected = (float)sides[s].expected;
        for (int m = 0; m < GSEL_MARGIN_TERMS; m++) {
            scale *= correlation;
            terms->first[m] = (float)(scale * sides[s].second[m]);
            terms->second[m] = (float)(scale * sides[s].first[m]);
        }
    }
}

/* The first two workspaces hold the groups' totals meanwhile. */
static void fit_pairs(const latent *self)
{
    const gsel_cells *cells = self->cells;
    const gsel_compared_column *columns = cells->rows->columns;
    for (int side = 0; side < 2; side++)
        sum_rows(self, gsel_side_start(cells, side), gsel_side_start(cells, side + 1),
                 &self->workspaces[side]);
    size_t pair = 0;
    for (int a = 0; a < self->width; a++)
        for (int b = a + 1; b < self->width; b++, pair++)
            if (columns[a].variable != columns[b].variable)
                fit_pair(self, self->workspaces, a, b, pair);
}

static void sum_margins(const latent *self, size_t cell, float *sums)
{
    const gsel_cells *cells = self->cells;
    for (int a = 0; a < self->width; a++) {
        const float *margins = cells->rows->margins + a * cells->rows->n * GSEL_MARGIN_TERMS;
        float own[GSEL_MARGIN_TERMS] = {0};
        for (size_t i = cells->starts[cell]; i < cells->starts[cell + 1]; i++)
            for (int m = 0; m < GSEL_MARGIN_TERMS; m++)
                own[m] +=
                    (float)cells->weights[i] * margins[cells->order[i] * GSEL_MARGIN_TERMS + m];
        for (int m = 0; m < GSEL_MARGIN_TERMS; m++)
            sums[a * GSEL_MARGIN_TERMS + m] = own[m];
    }
}

/* (4) */
static void change_correlations(const latent *self, size_t cell, const workspace *work)
{
    int width = self->width;
    sum_rows(self, self->cells->starts[cell], self->cells->starts[cell + 1], work);
    sum_margins(self, cell, work->margins);
    const pair_terms *terms = self->terms[gsel_cell_side(self->cells, cell)];
    for (int a = 0; a < width; a++) {
        work->changes[a * width + a] = 0;
        for (int b = a + 1; b < width; b++, terms++) {
            float excess =
                work->products[a * width + b] - work->answers[a * width + b] * terms->expected;
            float change = terms->product_scale * excess;
            for (int m = 0; m < GSEL_MARGIN_TERMS; m++)
                change -= terms->first[m] * work->margins[a * GSEL_MARGIN_TERMS + m] +
                          terms->second[m] * work->margins[b * GSEL_MARGIN_TERMS + m];
            work->changes[a * width + b] = work->changes[b * width + a] = change;
        }
    }
}

/* (6). Turns the workspace's changes in the correlations into out[pairs]. */
static void change_partials(const latent *self, int fold, const workspace *work, float *out)
{
    int width = self->width;
    const float *precision = self->precision + fold * width * width;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, width, width, width, 1, precision, width,
                work->changes, width, 0, work->half, width);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, width, width, width, 1, work->half, width,
                precision, width, 0, work->changes, width);
    size_t pair = 0;
    for (int a = 0; a < width; a++)
        for (int b = a + 1; b < width; b++, pair++) {
            float diagonals = work->changes[a * width + a] + work->changes[b * width + b];
            out[pair] = work->changes[a * width + b] + (float)self->partials[pair] / 2 * diagonals;
        }
}

/* Partners are in the same fold. */
static int fold_of(const gsel_cells *cells, int cell)
{
    return (cell - gsel_cell_side(cells, cell) * cells->counts[0]) % FOLDS;
}

static void find_influences(void *context, size_t cell, int thread)
{
    const latent *self = context;
    change_correlations(self, cell, &self->workspaces[thread]);
    change_partials(self, fold_of(self->cells, (int)cell), &self->workspaces[thread],
                    self->influences->values + cell * self->influences->stride);
}

/* (20), for each side's biases[pairs] in the correlations of the scores, or NULL for none. */
static void discount(const latent *self, const double *const biases[2], double size,
                     gsel_arena *arena)
{
    float *partials = GSEL_NEW(arena, float, self->influences->pairs);
    if (arena->failed)
        return;
    float *changes = self->workspaces->changes;
    int width = self->width;
    size_t pair = 0;
    for (int a = 0; a < width; a++) {
        changes[a * width + a] = 0;
        for (int b = a + 1; b < width; b++, pair++) {
            double first = biases[0] ? self->terms[0][pair].scale * biases[0][pair] : 0;
            double second = biases[1] ? self->terms[1][pair].scale * biases[1][pair] : 0;
            changes[a * width + b] = changes[b * width + a] = (float)(first - second);
        }
    }
    change_partials(self, WHOLE, self->workspaces, partials);
    gsel_influences_discount(self->cells, self->influences, partials, ROOM_FOR_BIAS * size);
}

static void discount_tails(const latent *self, gsel_arena *arena)
{
    const gsel_cells *cells = self->cells;
    double dependence = gsel_tail_dependence(cells, self->correlations, arena);
    if (dependence <= 0)
        return;
    const double *biases[2];
    for (int side = 0; side < 2; side++)
        biases[side] = gsel_tail_bias(cells->rows, cells->groups[side], self->correlations, arena);
    discount(self, biases, dependence, arena);
}

/* Each side's weight in (5). Were the noisier group to count by its rows, its noise would be in the
 * pooled precision as well as in the difference, and the two together would bias the tests. */
static void weigh_sides(const latent *self, double ratio, double weights[2])
{
    double scales[2] = {0};
    for (int side = 0; side < 2 && ratio != 1; side++)
        for (size_t pair = 0; pair < self->influences->pairs; pair++)
            scales[side] += self->terms[side][pair].product_scale;
    weights[0] = ratio * (scales[1] > 0 ? scales[0] / scales[1] : 1);
    weights[1] = 1;
}

/* Writes the weighted products of a fold's scores, and returns the weight of its rows. `columns` is
 * scratch for [width][n]. */
static double sum_fold(const latent *self, int fold, const double weights[2], float *columns,
                       double *products)
{
    const gsel_cells *cells = self->cells;
    double total = 0;
    float roots[2] = {(float)sqrt(weights[0]), (float)sqrt(weights[1])};
    size_t rows = 0;
    for (int cell = 0; cell < cells->count; cell++) {
        if (fold_of(cells, cell) != fold)
            continue;
        int side = gsel_cell_side(cells, cell);
        size_t first = cells->starts[cell], count = cells->starts[cell + 1] - first;
        for (int a = 0; a < self->width; a++)
#pragma omp simd
            for (size_t i = 0; i < count; i++)
                columns[a * cells->n + rows + i] =
                    roots[side] * self->scores[a * cells->n + first + i];
        rows += count;
        total += weights[side] * cells->masses[cell];
    }
    gsel_cells_cross(cells, columns, self->width, rows, self->workspaces->products, products);
    return total;
}

/* (5) without each fold, and for the whole; and from the whole, the partials of (7). */
static void find_precisions(const latent *self, double ratio, double *partials, gsel_arena *arena)
{
    int width = self->width;
    size_t square = (size_t)width * width;
    float *columns = GSEL_NEW(arena, float, (width * self->cells->n));
    double *products = GSEL_NEW(arena, double, (FOLDS * square));
    double *others = GSEL_NEW(arena, double, square), *inverse = GSEL_NEW(arena, double, square);
    if (arena->failed)
        return;
    double weights[2], totals[FOLDS];
    weigh_sides(self, ratio, weights);
    for (int fold = 0; fold < FOLDS; fold++)
        totals[fold] = sum_fold(self, fold, weights, columns, products + fold * square);
    for (int left_out = 0; left_out <= WHOLE; left_out++) {
        double total = 0;
        memset(others, 0, square * sizeof *others);
        for (int fold = 0; fold < FOLDS; fold++)
            if (fold != left_out) {
                cblas_daxpy((int)square, 1, products + fold * square, 1, others, 1);
                total += totals[fold];
            }
        gsel_steady_inverse(others, width, total, gsel_cells_fewer_subjects(self->cells), inverse);
        for (int a = 0; a < width; a++)
            for (int b = 0; b < width; b++)
                self->precision[left_out * square + a * width + b] =
                    (float)(inverse[a * width + b] / sqrt(inverse[a * width + a]));
    }
    for (int a = 0; a < width; a++)
        for (int b = a + 1; b < width; b++)
            *partials++ =
                -inverse[a * width + b] / sqrt(inverse[a * width + a] * inverse[b * width + b]);
}

void gsel_latent_influences(const gsel_cells *cells, double ratio, const double *const *gap_biases,
                            const gsel_influences *influences, double *partials, gsel_arena *arena)
{
    const gsel_team *team = &cells->rows->job->team;
    int width = cells->rows->width, workspaces = GSEL_MAX(team->threads, 2);
    size_t square = (size_t)width * width;
    latent self = {.cells = cells,
                   .influences = influences,
                   .width = width,
                   .terms = {GSEL_NEW(arena, pair_terms, influences->pairs),
                             GSEL_NEW(arena, pair_terms, influences->pairs)},
                   .correlations = GSEL_NEW(arena, double, influences->pairs),
                   .precision = GSEL_NEW(arena, float, ((FOLDS + 1) * square)),
                   .partials = partials,
                   .workspaces = GSEL_NEW(arena, workspace, workspaces)};
    for (int i = 0; i < workspaces && !arena->failed; i++)
        self.workspaces[i] =
            (workspace){GSEL_NEW(arena, float, square), GSEL_NEW(arena, float, square),
                        GSEL_NEW(arena, float, square), GSEL_NEW(arena, float, square),
                        GSEL_NEW(arena, float, (width * GSEL_MARGIN_TERMS))};
    gather_scores(&self, arena);
    if (arena->failed)
        return;
    fit_pairs(&self);
    find_precisions(&self, ratio, partials, arena);
    if (arena->failed)
        return;
    gsel_team_for(team, cells->count, find_influences, &self);
    memset(influences->slack, 0, influences->stride * sizeof *influences->slack);
    if (gap_biases)
        discount(&self, gap_biases, 1, arena);
    discount_tails(&self, arena);
}
