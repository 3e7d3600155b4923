#include "posterior/checks.h"

#include <float.h>

#include "numeric/cholesky.h"
#include "posterior/conditional.h"
#include "posterior/screen.h"

/* A pattern is flagged if it is this improbable, allowing for all that were looked at, and is as
 * large as a partial correlation of LEAST_SIZE. */
static const double LEVEL = 0.01, LEAST_SIZE = 0.1;
static const double ROWS_PER_PREDICTOR = 5, LEAST_ROWS = 20, LEAST_INFORMATION = 1e-6;

/* With more variables than MOST_MODERATORS, only neighbours are tried as moderators. */
enum { MOST_MODERATORS = 200, SHORTLIST = 2, NONE = -1 };

/* The product of two variables' scores, or the first's alone. */
typedef struct pattern {
    int first, second;
    double rough_z;
} pattern;

typedef struct discrepancy {
    double z, size;
} discrepancy;

typedef struct checker {
    const gsel_group_rows *rows;
    gsel_conditional_fit fit;
    double *ones, *squares;   /* [rows]; [p][rows] */
    double *square_variances; /* [p] */
    /* [rows]: weight times residual and weight times variance, and those times a first variable. */
    double *scores, *informations, *first_scores, *first_informations;
    double *values, *slopes, *factor; /* of a pattern, and its regression on the predictors */
    pattern best[SHORTLIST];
    double tried;
} checker;

void gsel_checks_add(gsel_estimate *estimate)
{
    for (gsel_field field = GSEL_CHECK_OTHER; field <= GSEL_CHECK_FLAGGED; field++) {
        double *values = gsel_estimate_add(estimate, field);
        for (size_t i = 0; values && i < gsel_estimate_field_length(estimate, field); i++)
            values[i] = NAN;
    }
}

static const double *scores_of(const checker *self, int variable)
{
    if (variable == NONE)
        return self->ones;
    return gsel_rows_column(self->rows, self->rows->nodes[variable].first_column);
}

static const double *squares_of(const checker *self, int variable)
{
    return self->squares + variable * self->rows->rows;
}

/* Place 0 is the intercept. */
static const double *predictor(const checker *self, int place)
{
    return place ? gsel_rows_column(self->rows, self->fit.held.members[place - 1]) : self->ones;
}

/* Takes up the fit's present residuals and variances. False if the predictors are too alike. */
static bool weigh_rows(checker *self)
{
    const gsel_group_rows *rows = self->rows;
    int size = self->fit.held.count + 1;
    gsel_rows_multiply(rows, self->fit.weights, self->fit.residuals, self->scores);
    gsel_rows_multiply(rows, self->fit.weights, self->fit.variances, self->informations);
    for (int i = 0; i < size; i++) {
        gsel_rows_multiply(rows, self->informations, predictor(self, i), self->values);
        for (int j = 0; j <= i; j++)
            self->factor[i * size + j] = gsel_rows_dot(rows, self->values, predictor(self, j));
    }
    return gsel_cholesky(self->factor, size, size);
}

/* (11) and (12) */
static discrepancy discrepancy_of(const checker *self, pattern tried, double total)
{
    const gsel_group_rows *rows = self->rows;
    int size = self->fit.held.count + 1;
    double *values = self->values;
    gsel_rows_multiply(rows, scores_of(self, tried.first), scores_of(self, tried.second), values);
    gsel_rows_multiply(rows, values, self->informations, self->first_informations);
    for (int i = 0; i < size; i++)
        self->slopes[i] = gsel_rows_dot(rows, self->first_informations, predictor(self, i));
    gsel_cholesky_solve(self->factor, size, size, self->slopes);
    for (int i = 0; i < size; i++)
        gsel_rows_add(rows, -self->slopes[i], predictor(self, i), values);

    double sum = 0, information = 0, expected = 0, observed = 0;
#pragma omp simd reduction(+ : sum, information, expected, observed)
    for (size_t row = 0; row < rows->rows; row++) {
        double term = self->scores[row] * values[row];
        double own = self->informations[row] * values[row] * values[row];
        sum += term;
        observed += term * term;
        information += own;
        expected += own * self->fit.weights[row];
    }
    if (information < LEAST_INFORMATION)
        return (discrepancy){0};
    return (discrepancy){sum / sqrt(rows->all->design_effect * fmax(expected, observed)),
                         sum / sqrt(information * total)};
}

/* Puts a pattern on the shortlist if it looks large before the predictors are taken out of it. */
static void offer(checker *self, int first, int second, double sum, double variance)
{
    pattern offered = {first, second, fabs(sum) / sqrt(variance + LEAST_INFORMATION)};
    self->tried++;
    for (int place = 0; place < SHORTLIST; place++)
        if (offered.rough_z > self->best[place].rough_z) {
            pattern displaced = self->best[place];
            self->best[place] = offered;
            offered = displaced;
        }
}

static void offer_curves(checker *self, int variable, bool lines_too)
{
    const gsel_group_rows *rows = self->rows;
    double information = gsel_rows_dot(rows, self->informations, self->ones);
    for (int b = 0; b < rows->p; b++) {
        if (b == variable || !gsel_rows_has_scale(rows, b))
            continue;
        if (lines_too)
            offer(self, b, NONE, gsel_rows_dot(rows, self->scores, scores_of(self, b)),
                  information);
        if (gsel_rows_outcome(rows, b)->levels != 2)
            offer(self, b, b, gsel_rows_dot(rows, self->scores, squares_of(self, b)),
                  information * self->square_variances[b]);
    }
}

static void offer_interactions(checker *self, int variable)
{
    const gsel_group_rows *rows = self->rows;
    for (int b = 0; b < rows->p; b++) {
        if (!gsel_rows_has_edge(rows, variable, b) || !gsel_rows_has_scale(rows, b))
            continue;
        gsel_rows_multiply(rows, self->scores, scores_of(self, b), self->first_scores);
        gsel_rows_multiply(rows, self->informations, squares_of(self, b), self->first_informations);
        for (int c = 0; c < rows->p; c++) {
            if (c == variable || !gsel_rows_has_scale(rows, c) ||
                (gsel_rows_has_edge(rows, variable, c) ? c <= b : rows->p > MOST_MODERATORS))
                continue;
            gsel_screen_sums sums = GSEL_DISPATCH(rows->all->job->simd, gsel_screen)(
                scores_of(self, c), self->first_scores, self->first_informations, rows->rows);
            offer(self, b, c, sums.first, sums.second);
        }
    }
}

/* Writes the worst pattern on the shortlist, with its p-value (13), and clears the list. */
static void report_worst(checker *self, int variable, gsel_check check, gsel_estimate *estimate)
{
    const gsel_group_rows *rows = self->rows;
    size_t at = ((size_t)rows->group * rows->p + variable) * GSEL_CHECKS + check;
    double **fields = estimate->fields, largest = 0;
    double looks = self->tried * (double)gsel_estimate_field_length(estimate, GSEL_CHECK_SIZE);
    for (pattern *tried = self->best; tried < self->best + SHORTLIST && tried->rough_z > 0;
         tried++) {
        discrepancy found = discrepancy_of(self, *tried, gsel_rows_outcome(rows, variable)->total);
        tried->rough_z = 0;
        if (fabs(found.z) <= largest)
            continue;
        largest = fabs(found.z);
        double p_value = fmin(fmax(looks * erfc(largest * M_SQRT1_2), DBL_MIN), 1);
        fields[GSEL_CHECK_OTHER][at] = tried->first;
        fields[GSEL_CHECK_MODERATOR][at] = check == GSEL_INTERACTION ? (double)tried->second : NAN;
        fields[GSEL_CHECK_SIZE][at] = found.size;
        fields[GSEL_CHECK_P_VALUE][at] = p_value;
        fields[GSEL_CHECK_FLAGGED][at] = p_value <= LEVEL && fabs(found.size) >= LEAST_SIZE;
    }
    self->tried = 0;
}

/* Replaces the residuals by their centred squares. */
static void square_residuals(gsel_conditional_fit *fit, double total)
{
    const gsel_group_rows *rows = fit->rows;
    gsel_rows_multiply(rows, fit->residuals, fit->residuals, fit->residuals);
    double mean = gsel_rows_dot(rows, fit->weights, fit->residuals) / total;
    for (size_t row = 0; row < rows->rows; row++) {
        fit->residuals[row] -= mean;
        fit->variances[row] = 2 * mean * mean;
    }
}

static void check_variable(checker *self, int variable, gsel_estimate *estimate)
{
    const gsel_outcome *outcome = gsel_rows_outcome(self->rows, variable);
    if (outcome->total < LEAST_ROWS || !gsel_conditional_fit_run(&self->fit, variable) ||
        outcome->total < ROWS_PER_PREDICTOR * self->fit.held.count || !weigh_rows(self))
        return;
    offer_curves(self, variable, false);
    report_worst(self, variable, GSEL_CURVE, estimate);
    offer_interactions(self, variable);
    report_worst(self, variable, GSEL_INTERACTION, estimate);
    if (outcome->discrete)
        return;
    square_residuals(&self->fit, outcome->total);
    if (!weigh_rows(self))
        return;
    offer_curves(self, variable, true);
    report_worst(self, variable, GSEL_SPREAD, estimate);
}

void gsel_checks_run(const gsel_group_rows *rows, gsel_estimate *estimate, gsel_arena *arena)
{
    gsel_conditional_fit fit = gsel_conditional_fit_new(rows, arena);
    size_t n = rows->rows, size = fit.held.room;
    checker self = {rows,
                    fit,
                    .ones = GSEL_NEW(arena, double, n),
                    .squares = GSEL_NEW(arena, double, (rows->p * n)),
                    .square_variances = GSEL_NEW(arena, double, rows->p),
                    .scores = GSEL_NEW(arena, double, n),
                    .informations = GSEL_NEW(arena, double, n),
                    .first_scores = GSEL_NEW(arena, double, n),
                    .first_informations = GSEL_NEW(arena, double, n),
                    .values = GSEL_NEW(arena, double, n),
                    .slopes = GSEL_NEW(arena, double, size),
                    .factor = GSEL_NEW(arena, double, (size * size))};
    if (arena->failed)
        return;
    for (size_t row = 0; row < n; row++)
        self.ones[row] = 1;
    for (int a = 0; a < rows->p; a++) {
        double *squares = self.squares + a * n;
        gsel_rows_multiply(rows, scores_of(&self, a), scores_of(&self, a), squares);
        self.square_variances[a] = fabs(gsel_rows_dot(rows, squares, squares) / (double)n - 1);
    }
    for (int a = 0; a < rows->p; a++)
        if (gsel_rows_has_scale(rows, a))
            check_variable(&self, a, estimate);
}
