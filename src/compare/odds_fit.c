#include "compare/odds_fit.h"

#include <cblas.h>

#include "base/numeric.h"
#include "fit/levels.h"
#include "numeric/chances.h"
#include "numeric/dot.h"

/* The model: the precision of the prior on a slope, for a standardised response and source. */
static const double PENALTY = 4;

/* The influences hardly depend on the slopes' last digits, so the search stops once a round gains
 * less than this in each column's log likelihood. */
static const double SETTLED = 0.1;
enum { MOST_ROUNDS = 12 };

/* No round moves the log odds of a row's highest level against its lowest by more than this. */
static const double LONGEST_MOVE = 6;

enum { GAP = UINT8_MAX, BLOCK_ROWS = 256 };

typedef struct regression {
    int levels;     /* 0 for a linear regression on the scores */
    uint8_t *ranks; /* [n], or GAP; 0 in a linear regression's other rows */
    double counts[2][GSEL_MOST_SCALE_POINTS], intercepts[2][GSEL_MOST_SCALE_POINTS];
    double penalty;
    double *slopes, *gradient, *newton, *direction; /* [predictors] */
    double *predictor, *move;                       /* [n] */
    double decrement, gain; /* the gradient times `newton`; what the last step gained */
} regression;

typedef struct fitting {
    const gsel_cells *cells;
    gsel_odds_fit fit;
    regression *regressions;                  /* [width] */
    double *gradients, *newtons, *directions; /* [width][predictors] */
    double *moves;                            /* [width][n] */
} fitting;

static double dot(const fitting *self, const double *x, const double *y, size_t length)
{
    return GSEL_DISPATCH(self->cells->rows->job->simd, gsel_dot)(x, y, length);
}

static void rank_levels(const gsel_cells *cells, int column, regression *own)
{
    gsel_levels levels = {0};
    for (size_t i = 0; own->levels > 0 && i < cells->n; i++)
        gsel_levels_add(&levels, gsel_compared_value(cells->rows, column, cells->order[i]));
    own->levels = levels.count;
    for (size_t i = 0, second = gsel_side_start(cells, 1); i < cells->n; i++) {
        double value = gsel_compared_value(cells->rows, column, cells->order[i]);
        int rank = 0;
        for (int level = 0; level < own->levels; level++)
            rank += levels.values[level] < value;
        own->ranks[i] = isnan(value) ? GAP : (uint8_t)rank;
        if (!isnan(value))
            own->counts[i >= second][rank] += cells->weights[i];
    }
    for (int side = 0; side < 2; side++)
        for (int level = 0; level < own->levels; level++)
            own->intercepts[side][level] = log(own->counts[side][level]);
}

/* A short scale's ranks less their regression on the covariates, or else the column's scores.
 * `column` and `scratch` are scratch for a group's rows and basis. */
static void fill_source(const fitting *self, int a, double *column, double *scratch)
{
    const gsel_cells *cells = self->cells;
    const gsel_compared_rows *rows = cells->rows;
    regression *own = &self->regressions[a];
    double *source = self->fit.sources + a * cells->n, squares = 0;
    for (int side = 0; side < 2; side++) {
        const gsel_basis *basis = &rows->bases[cells->groups[side]];
        size_t first = gsel_side_start(cells, side), end = gsel_side_start(cells, side + 1);
        for (size_t row = 0; row < basis->rows; row++)
            column[row] = own->levels ? NAN : rows->scores[a * rows->n + basis->first + row];
        for (size_t i = first; i < end && own->levels; i++)
            column[cells->order[i] - basis->first] =
                own->ranks[i] == GAP ? NAN : (double)own->ranks[i];
        gsel_basis_fill(basis, column, scratch);
        gsel_basis_remove(basis, rows->job->simd, column);
        for (size_t i = first; i < end; i++) {
            source[i] = column[cells->order[i] - basis->first];
            squares += source[i] * source[i] / (double)cells->n;
        }
    }
    for (size_t i = 0; squares > 0 && i < cells->n; i++)
        source[i] /= sqrt(squares);
    own->penalty = PENALTY * (squares > 0 ? squares : 1);
}

static void add_covariates(const fitting *self)
{
    const gsel_cells *cells = self->cells;
    double *source = self->fit.sources + cells->rows->width * cells->n;
    for (int side = 0; side < 2; side++) {
        const gsel_basis *basis = &cells->rows->bases[cells->groups[side]];
        for (int k = 1; k < basis->rank; k++, source += cells->n)
            for (size_t i = gsel_side_start(cells, side); i < gsel_side_start(cells, side + 1); i++)
                source[i] = sqrt((double)cells->n) *
                            basis->columns[k * basis->rows + cells->order[i] - basis->first];
    }
}

/* Writes the mean and variance of the rank in each of a side's rows, and adds the weight that each
 * level is expected to hold to expected[levels]. */
static void predict_levels(const fitting *self, const regression *own, int side,
                           const double *weights, double *means, double *variances,
                           double *expected)
{
    double ranks[GSEL_MOST_SCALE_POINTS], chances[GSEL_MOST_SCALE_POINTS * BLOCK_ROWS];
    for (int level = 0; level < own->levels; level++)
        ranks[level] = level;
    gsel_level_model model = {own->levels, own->intercepts[side], ranks};
    size_t end = gsel_side_start(self->cells, side + 1);
    for (size_t i = gsel_side_start(self->cells, side); i < end; i += BLOCK_ROWS) {
        size_t rows = GSEL_MIN(end - i, (size_t)BLOCK_ROWS);
        GSEL_DISPATCH(self->cells->rows->job->simd, gsel_level_chances)
        (&model, own->predictor + i, rows, chances, means + i, variances + i);
        for (int level = 0; expected && level < own->levels; level++)
            expected[level] += dot(self, weights + i, chances + level * rows, rows);
    }
}

static double sum(const double *values, size_t count)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

/* Moves a side's intercepts by one step of proportional fitting, and then finds its residuals. */
static void fit_levels(const fitting *self, int side, regression *own, const double *weights,
                       double *residuals, double *variances)
{
    double expected[GSEL_MOST_SCALE_POINTS] = {0}, *means = residuals;
    predict_levels(self, own, side, weights, means, variances, expected);
    for (int level = 0; level < own->levels; level++)
        if (expected[level] > 0)
            own->intercepts[side][level] += log(own->counts[side][level] / expected[level]);
    predict_levels(self, own, side, weights, means, variances, NULL);
    size_t end = gsel_side_start(self->cells, side + 1);
    for (size_t i = gsel_side_start(self->cells, side); i < end; i++) {
        residuals[i] = weights[i] * (own->ranks[i] - means[i]);
        variances[i] *= weights[i];
    }
}

static void find_residuals(void *context, size_t a, int thread)
{
    (void)thread;
    const fitting *self = context;
    const gsel_cells *cells = self->cells;
    regression *own = &self->regressions[a];
    double *residuals = self->fit.residuals + a * cells->n;
    double *variances = self->fit.variances + a * cells->n;
    double *weights = own->move; /* which is free between two steps */
    for (size_t i = 0; i < cells->n; i++)
        weights[i] = (own->ranks[i] != GAP) * cells->weights[i];
    for (size_t i = 0; own->levels == 0 && i < cells->n; i++) {
        variances[i] = weights[i];
        residuals[i] = weights[i] * (self->fit.sources[a * cells->n + i] - own->predictor[i]);
    }
    for (int side = 0; side < 2; side++) {
        if (sum(own->counts[side], own->levels) > 0)
            fit_levels(self, side, own, weights, residuals, variances);
        /* What is left of the intercepts' error is taken out to first order. */
        size_t first = gsel_side_start(cells, side),
               rows = gsel_side_start(cells, side + 1) - first;
        double information = sum(variances + first, rows);
        double shift = information > 0 ? sum(residuals + first, rows) / information : 0;
        GSEL_DISPATCH(cells->rows->job->simd, gsel_axpy)
        (-shift, variances + first, residuals + first, rows);
    }
}

/* A variable has no slopes on its own columns. */
static void clear_own(const fitting *self, int a, double *slopes)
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
    const double *precision = self->fit.precision + a * count;
    double excess = own->newton[a] / precision[a];
    for (int b = 0; b < count; b++)
        own->newton[b] -= excess * precision[b];
    clear_own(self, a, own->newton);
    double decrement = dot(self, own->gradient, own->newton, count);
    double kept = own->decrement > 0 ? fmin(decrement / own->decrement, 1) : 0;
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
    const double *variances = self->fit.variances + a * cells->n;
    int count = self->fit.predictors;
    double curvature = own->penalty * dot(self, own->direction, own->direction, count), widest = 0;
    for (int side = 0; side < 2; side++) {
        size_t first = gsel_side_start(cells, side), end = gsel_side_start(cells, side + 1);
        double information = sum(variances + first, end - first);
        double mean =
            information > 0
                ? dot(self, variances + first, own->move + first, end - first) / information
                : 0;
#pragma omp simd reduction(+ : curvature) reduction(max : widest)
        for (size_t i = first; i < end; i++) {
            own->move[i] -= mean;
            curvature += variances[i] * own->move[i] * own->move[i];
            widest = GSEL_MAX(widest, fabs(own->move[i]));
        }
    }
    double slope = dot(self, own->gradient, own->direction, count);
    double step = curvature > 0 ? slope / curvature : 0;
    double reach = fabs(step) * widest * GSEL_MAX(own->levels - 1, 0);
    step *= reach > LONGEST_MOVE ? LONGEST_MOVE / reach : 1;
    own->gain = step * slope / 2;
    gsel_simd simd = cells->rows->job->simd;
    GSEL_DISPATCH(simd, gsel_axpy)(step, own->direction, own->slopes, count);
    GSEL_DISPATCH(simd, gsel_axpy)(step, own->move, own->predictor, cells->n);
}

/* Returns the mean gain in log likelihood. */
static double improve_slopes(fitting *self)
{
    const gsel_odds_fit *fit = &self->fit;
    const gsel_team *team = &self->cells->rows->job->team;
    int width = self->cells->rows->width, count = fit->predictors, n = (int)self->cells->n;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, width, count, n, 1, fit->residuals, n,
                fit->sources, n, 0, self->gradients, count);
    for (int a = 0; a < width; a++) {
        const regression *own = &self->regressions[a];
        for (int b = 0; b < count; b++)
            own->gradient[b] -= own->penalty * own->slopes[b];
        clear_own(self, a, own->gradient);
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, width, count, count, 1, self->gradients,
                count, fit->precision, count, 0, self->newtons, count);
    for (int a = 0; a < width; a++)
        choose_direction(self, a);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, width, n, count, 1, self->directions,
                count, fit->sources, n, 0, self->moves, n);
    gsel_team_for(team, width, take_step, self);
    gsel_team_for(team, width, find_residuals, self);
    double gain = 0;
    for (int a = 0; a < width; a++)
        gain += self->regressions[a].gain / width;
    return gain;
}

static void start_regressions(fitting *self, gsel_arena *arena)
{
    const gsel_cells *cells = self->cells;
    size_t n = cells->n, width = cells->rows->width, count = self->fit.predictors;
    double *slopes = GSEL_NEW(arena, double, (width * count));
    double *predictors = GSEL_NEW(arena, double, (width * n));
    uint8_t *ranks = GSEL_NEW(arena, uint8_t, width * n);
    double *column = GSEL_NEW(arena, double, cells->rows->n);
    double *scratch = GSEL_NEW(arena, double, gsel_basis_fill_scratch(count - width + 1));
    for (size_t a = 0; a < width && !arena->failed; a++) {
        self->regressions[a] = (regression){.levels = cells->rows->columns[a].levels,
                                            .ranks = ranks + a * n,
                                            .slopes = slopes + a * count,
                                            .gradient = self->gradients + a * count,
                                            .newton = self->newtons + a * count,
                                            .direction = self->directions + a * count,
                                            .predictor = predictors + a * n,
                                            .move = self->moves + a * n};
        rank_levels(cells, (int)a, &self->regressions[a]);
        fill_source(self, (int)a, column, scratch);
    }
}

gsel_odds_fit gsel_odds_fit_of(const gsel_cells *cells, gsel_arena *arena)
{
    const gsel_compared_rows *rows = cells->rows;
    size_t n = cells->n, width = rows->width, count = width;
    for (int side = 0; side < 2; side++)
        count += rows->bases[cells->groups[side]].rank - 1;
    fitting self = {.cells = cells,
                    .fit = {.predictors = (int)count,
                            .sources = GSEL_NEW(arena, double, (count * n)),
                            .residuals = GSEL_NEW(arena, double, (width * n)),
                            .variances = GSEL_NEW(arena, double, (width * n))},
                    .regressions = GSEL_NEW(arena, regression, width),
                    .gradients = GSEL_NEW(arena, double, (width * count)),
                    .newtons = GSEL_NEW(arena, double, (width * count)),
                    .directions = GSEL_NEW(arena, double, (width * count)),
                    .moves = GSEL_NEW(arena, double, (width * n))};
    start_regressions(&self, arena);
    if (arena->failed)
        return self.fit;
    add_covariates(&self);
    self.fit.precision = gsel_steady_precision(self.fit.sources, (int)count, n, n, arena);
    if (arena->failed)
        return self.fit;
    gsel_team_for(&rows->job->team, width, find_residuals, &self);
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (improve_slopes(&self) < SETTLED)
            break;
    return self.fit;
}
