#include "compare/odds_fit.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"
#include "compare/binary_fit.h"
#include "fit/levels.h"
#include "numeric/chances.h"
#include "numeric/dot.h"

/* The model: the precision of the prior on a slope, for a standardised response and source. */
static const float PENALTY = 4;

/* The influences hardly depend on the slopes' last digits, so the search stops once a round gains
 * less than this in each column's log likelihood. */
static const double SETTLED = 0.1;
enum { MOST_ROUNDS = 12 };

/* No round moves the log odds of a row's highest level against its lowest by more than this. */
static const double LONGEST_MOVE = 6;

enum { BLOCK_ROWS = 256 };

typedef struct regression {
    int levels;             /* 0 for a linear regression on the scores */
    float *ranks, *weights; /* [n]; both are 0 in a gap */
    double counts[2][GSEL_MOST_SCALE_POINTS], intercepts[2][GSEL_MOST_SCALE_POINTS];
    float penalty, information[2];                 /* the sum of each side's variances */
    float *slopes, *gradient, *newton, *direction; /* [predictors] */
    float *predictor, *move;                       /* [n] */
    double decrement, gain; /* the gradient times `newton`; what the last step gained */
} regression;

typedef struct fitting {
    const gsel_cells *cells;
    gsel_odds_fit fit;
    regression *regressions;                 /* [width] */
    float *gradients, *newtons, *directions; /* [width][predictors] */
    float *moves;                            /* [width][n] */
} fitting;

static float dot(const float *x, const float *y, size_t length)
{
    return cblas_sdot((int)length, x, 1, y, 1);
}

/* Ranks count only the levels that these two groups have. Fills renumbered[], by the ranks among
 * all the groups. */
static void rank_levels(const gsel_cells *cells, int column, regression *own, double *renumbered)
{
    const uint8_t *ranks = cells->rows->ranks + column * cells->rows->n;
    double counts[2][GSEL_NO_RANK + 1] = {0};
    for (size_t i = 0, second = gsel_side_start(cells, 1); i < cells->n; i++)
        counts[i >= second][ranks[cells->order[i]]] += cells->weights[i];
    float kept[GSEL_NO_RANK + 1] = {0};
    for (int rank = 0; rank < GSEL_MOST_SCALE_POINTS; rank++) {
        renumbered[rank] = kept[rank] = (float)own->levels;
        for (int side = 0; side < 2; side++) {
            own->counts[side][own->levels] = counts[side][rank];
            own->intercepts[side][own->levels] = log(counts[side][rank]);
        }
        own->levels += counts[0][rank] + counts[1][rank] > 0;
    }
    renumbered[GSEL_NO_RANK] = NAN;
    for (size_t i = 0; i < cells->n; i++) {
        uint8_t rank = ranks[cells->order[i]];
        own->ranks[i] = kept[rank];
        own->weights[i] = (float)(rank != GSEL_NO_RANK) * (float)cells->weights[i];
    }
}

/* A short scale's ranks less their regression on the covariates, or else the column's scores.
 * `column` and `scratch` are scratch for a group's rows and basis. */
static void fill_source(const fitting *self, int a, double *column, double *scratch)
{
    const gsel_cells *cells = self->cells;
    const gsel_compared_rows *rows = cells->rows;
    regression *own = &self->regressions[a];
    double renumbered[GSEL_NO_RANK + 1];
    if (rows->columns[a].levels)
        rank_levels(cells, a, own, renumbered);
    for (size_t i = 0; !rows->columns[a].levels && i < cells->n; i++)
        own->weights[i] =
            isnan(gsel_compared_value(rows, a, cells->order[i])) ? 0 : (float)cells->weights[i];
    float *source = self->fit.sources + a * cells->n;
    for (int side = 0; side < 2; side++) {
        const gsel_basis *basis = &rows->bases[cells->groups[side]];
        size_t start = a * rows->n + basis->first, end = gsel_side_start(cells, side + 1);
        if (own->levels == 0)
            memcpy(column, rows->scores + start, basis->rows * sizeof *column);
        for (size_t row = 0; own->levels && row < basis->rows; row++)
            column[row] =
                rows->weights[basis->first + row] > 0 ? renumbered[rows->ranks[start + row]] : NAN;
        if (rows->has_gaps || rows->job->data->row_weights)
            gsel_basis_fill(basis, column, scratch);
        gsel_basis_remove(basis, rows->job->simd, column);
        for (size_t i = gsel_side_start(cells, side); i < end; i++)
            source[i] = (float)column[cells->order[i] - basis->first];
    }
    float squares = dot(source, source, cells->n) / (float)cells->n;
    if (squares > 0)
        cblas_sscal((int)cells->n, 1 / sqrtf(squares), source, 1);
    own->penalty = PENALTY * (squares > 0 ? squares : 1);
}

static void add_covariates(const fitting *self)
{
    const gsel_cells *cells = self->cells;
    float *source = self->fit.sources + cells->rows->width * cells->n;
    for (int side = 0; side < 2; side++) {
        const gsel_basis *basis = &cells->rows->bases[cells->groups[side]];
        for (int k = 1; k < basis->rank; k++, source += cells->n)
            for (size_t i = gsel_side_start(cells, side); i < gsel_side_start(cells, side + 1); i++)
                source[i] =
                    (float)(sqrt((double)cells->n) *
                            basis->columns[k * basis->rows + cells->order[i] - basis->first]);
    }
}

/* Writes the residual and variance of the rank in each of a side's rows, or else adds the weight
 * that each level is expected to hold to expected[levels]. */
static void predict_levels(const fitting *self, const regression *own, int side, float *residuals,
                           float *variances, double *expected)
{
    gsel_simd simd = self->cells->rows->job->simd;
    double ranks[GSEL_MOST_SCALE_POINTS], chances[GSEL_MOST_SCALE_POINTS * BLOCK_ROWS];
    double predictors[BLOCK_ROWS], weights[BLOCK_ROWS], means[BLOCK_ROWS], spreads[BLOCK_ROWS];
    for (int level = 0; level < own->levels; level++)
        ranks[level] = level;
    gsel_level_model model = {own->levels, own->intercepts[side], ranks};
    size_t end = gsel_side_start(self->cells, side + 1);
    for (size_t first = gsel_side_start(self->cells, side); first < end; first += BLOCK_ROWS) {
        size_t rows = GSEL_MIN(end - first, (size_t)BLOCK_ROWS);
#pragma omp simd
        for (size_t i = 0; i < rows; i++) {
            predictors[i] = own->predictor[first + i];
            weights[i] = own->weights[first + i];
        }
        GSEL_DISPATCH(simd, gsel_level_chances)(&model, predictors, rows, chances, means, spreads);
        for (int level = 0; expected && level < own->levels; level++)
            expected[level] += GSEL_DISPATCH(simd, gsel_dot)(weights, chances + level * rows, rows);
        if (expected)
            continue;
#pragma omp simd
        for (size_t i = 0; i < rows; i++) {
            residuals[first + i] = (float)(weights[i] * (own->ranks[first + i] - means[i]));
            variances[first + i] = (float)(weights[i] * spreads[i]);
        }
    }
}

/* Moves a side's intercepts by one step of proportional fitting, and then finds its residuals. */
static void fit_levels(const fitting *self, int side, regression *own, float *residuals,
                       float *variances)
{
    const double *counts = own->counts[side];
    int seen = 0;
    for (int level = 0; level < own->levels; level++)
        seen += counts[level] > 0;
    if (seen < 2) /* the residuals and variances stay 0 */
        return;
    if (own->levels == 2) {
        size_t first = gsel_side_start(self->cells, side);
        gsel_binary_fit fit = {.rows = gsel_side_start(self->cells, side + 1) - first,
                               .ranks = own->ranks + first,
                               .weights = own->weights + first,
                               .predictors = own->predictor + first,
                               .counts = counts,
                               .intercepts = own->intercepts[side],
                               .residuals = residuals + first,
                               .variances = variances + first};
        GSEL_DISPATCH(self->cells->rows->job->simd, gsel_binary_fit_update)(&fit);
        return;
    }
    double expected[GSEL_MOST_SCALE_POINTS] = {0};
    predict_levels(self, own, side, residuals, variances, expected);
    for (int level = 0; level < own->levels; level++)
        if (expected[level] > 0)
            own->intercepts[side][level] += log(counts[level] / expected[level]);
    predict_levels(self, own, side, residuals, variances, NULL);
}

static void find_residuals(const fitting *self, size_t a)
{
    const gsel_cells *cells = self->cells;
    regression *own = &self->regressions[a];
    float *residuals = self->fit.residuals + a * cells->n;
    float *variances = self->fit.variances + a * cells->n;
    for (size_t i = 0; own->levels == 0 && i < cells->n; i++) {
        variances[i] = own->weights[i];
        residuals[i] = own->weights[i] * (self->fit.sources[a * cells->n + i] - own->predictor[i]);
    }
    for (int side = 0; side < 2; side++) {
        fit_levels(self, side, own, residuals, variances);
        /* What is left of the intercepts' error is taken out to first order. */
        size_t first = gsel_side_start(cells, side),
               rows = gsel_side_start(cells, side + 1) - first;
        float information = own->information[side] = gsel_float_sum(variances + first, rows);
        if (information > 0)
            cblas_saxpy((int)rows, -gsel_float_sum(residuals + first, rows) / information,
                        variances + first, 1, residuals + first, 1);
    }
}

static void start_residuals(void *context, size_t a, int thread)
{
    (void)thread;
    find_residuals(context, a);
}

/* A variable has no slopes on its own columns. */
static void clear_own(const fitting *self, int a, float *slopes)
{
    const gsel_compared_rows *rows = self->cells->rows;
    for (int b = 0; b < rows->width; b++)
        if (rows->columns[b].variable == rows->columns[a].variable)
            slopes[b] = 0;
}

/* Conjugate gradients, with the precision of the other sources as the preconditioner. */
static void choose_direction(const fitting *self, int a)
{
    regression *own = &self->regressions[a];
    int count = self->fit.predictors;
    const float *precision = self->fit.precision + a * count;
    float excess = own->newton[a] / precision[a];
    for (int b = 0; b < count; b++)
        own->newton[b] -= excess * precision[b];
    clear_own(self, a, own->newton);
    double decrement = dot(own->gradient, own->newton, count);
    float kept = own->decrement > 0 ? (float)fmin(decrement / own->decrement, 1) : 0;
    for (int b = 0; b < count; b++)
        own->direction[b] = own->newton[b] + kept * own->direction[b];
    own->decrement = decrement;
}

/* One Newton step along the direction, which carries the intercepts with it. */
static void take_step(void *context, size_t a, int thread)
{
    (void)thread;
    const fitting *self = context;
    const gsel_cells *cells = self->cells;
    regression *own = &self->regressions[a];
    const float *variances = self->fit.variances + a * cells->n;
    int count = self->fit.predictors, n = (int)cells->n;
    float *move = own->move, curvature = own->penalty * dot(own->direction, own->direction, count);
    for (int side = 0; side < 2; side++) {
        size_t first = gsel_side_start(cells, side), end = gsel_side_start(cells, side + 1);
        float information = own->information[side];
        float mean =
            information > 0 ? dot(variances + first, move + first, end - first) / information : 0;
#pragma omp simd reduction(+ : curvature)
        for (size_t i = first; i < end; i++) {
            move[i] -= mean;
            curvature += variances[i] * move[i] * move[i];
        }
    }
    double slope = dot(own->gradient, own->direction, count);
    double step = curvature > 0 ? slope / curvature : 0;
    double reach = fabs(step * move[cblas_isamax(n, move, 1)]) * GSEL_MAX(own->levels - 1, 0);
    step *= reach > LONGEST_MOVE ? LONGEST_MOVE / reach : 1;
    own->gain = step * slope / 2;
    cblas_saxpy(count, (float)step, own->direction, 1, own->slopes, 1);
    cblas_saxpy(n, (float)step, move, 1, own->predictor, 1);
    find_residuals(self, a);
}

/* Returns the mean gain in log likelihood. */
static double improve_slopes(fitting *self)
{
    const gsel_odds_fit *fit = &self->fit;
    const gsel_team *team = &self->cells->rows->job->team;
    int width = self->cells->rows->width, count = fit->predictors, n = (int)self->cells->n;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, width, count, n, 1, fit->residuals, n,
                fit->sources, n, 0, self->gradients, count);
    for (int a = 0; a < width; a++) {
        const regression *own = &self->regressions[a];
        for (int b = 0; b < count; b++)
            own->gradient[b] -= own->penalty * own->slopes[b];
        clear_own(self, a, own->gradient);
    }
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, width, count, count, 1, self->gradients,
                count, fit->precision, count, 0, self->newtons, count);
    for (int a = 0; a < width; a++)
        choose_direction(self, a);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, width, n, count, 1, self->directions,
                count, fit->sources, n, 0, self->moves, n);
    gsel_team_for(team, width, take_step, self);
    double gain = 0;
    for (int a = 0; a < width; a++)
        gain += self->regressions[a].gain / width;
    return gain;
}

static void start_regressions(fitting *self, gsel_arena *arena)
{
    const gsel_cells *cells = self->cells;
    size_t n = cells->n, width = cells->rows->width, count = self->fit.predictors;
    float *slopes = GSEL_NEW(arena, float, (width * count));
    float *predictors = GSEL_NEW(arena, float, (width * n));
    float *ranks = GSEL_NEW(arena, float, (width * n));
    float *weights = GSEL_NEW(arena, float, (width * n));
    double *column = GSEL_NEW(arena, double, cells->rows->n);
    double *scratch = GSEL_NEW(arena, double, gsel_basis_fill_scratch(count - width + 1));
    for (size_t a = 0; a < width && !arena->failed; a++) {
        self->regressions[a] = (regression){.ranks = ranks + a * n,
                                            .weights = weights + a * n,
                                            .slopes = slopes + a * count,
                                            .gradient = self->gradients + a * count,
                                            .newton = self->newtons + a * count,
                                            .direction = self->directions + a * count,
                                            .predictor = predictors + a * n,
                                            .move = self->moves + a * n};
        fill_source(self, (int)a, column, scratch);
    }
}

static void find_precision(fitting *self, gsel_arena *arena)
{
    int count = self->fit.predictors;
    size_t square = (size_t)count * count, n = self->cells->n;
    double *products = GSEL_NEW(arena, double, square), *inverse = GSEL_NEW(arena, double, square);
    float *precision = self->fit.precision = GSEL_NEW(arena, float, square);
    if (arena->failed)
        return;
    gsel_cells_cross(self->cells, self->fit.sources, count, n, precision, products);
    gsel_steady_inverse(products, count, (double)n, n, inverse);
    for (size_t i = 0; i < square; i++)
        precision[i] = (float)inverse[i];
}

gsel_odds_fit gsel_odds_fit_of(const gsel_cells *cells, gsel_arena *arena)
{
    const gsel_compared_rows *rows = cells->rows;
    size_t n = cells->n, width = rows->width, count = width;
    for (int side = 0; side < 2; side++)
        count += rows->bases[cells->groups[side]].rank - 1;
    fitting self = {.cells = cells,
                    .fit = {.predictors = (int)count,
                            .sources = GSEL_NEW(arena, float, (count * n)),
                            .residuals = GSEL_NEW(arena, float, (width * n)),
                            .variances = GSEL_NEW(arena, float, (width * n))},
                    .regressions = GSEL_NEW(arena, regression, width),
                    .gradients = GSEL_NEW(arena, float, (width * count)),
                    .newtons = GSEL_NEW(arena, float, (width * count)),
                    .directions = GSEL_NEW(arena, float, (width * count)),
                    .moves = GSEL_NEW(arena, float, (width * n))};
    start_regressions(&self, arena);
    if (arena->failed)
        return self.fit;
    add_covariates(&self);
    find_precision(&self, arena);
    if (arena->failed)
        return self.fit;
    gsel_team_for(&rows->job->team, width, start_residuals, &self);
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (improve_slopes(&self) < SETTLED)
            break;
    return self.fit;
}
