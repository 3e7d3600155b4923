#include "profile/terms.h"

#include <string.h>

#include "base/numeric.h"
#include "numeric/distributions.h"
#include "numeric/dot.h"
#include "profile/ranks.h"

/* A hinge is the covariate capped at one of these quantiles. The outermost, at the second value
 * from each end, let a single wild value have no say in the slope. */
static const double KNOTS[] = {0, 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98, 1};

/* After the line come powers of the normal score. Every candidate is tried with the first few
 * curves, and one that shows something with all. */
enum { SCORE = 1, SCORE_SQUARED, SCORE_CUBED, LOGARITHM, FIRST_HINGE };
enum { FIRST_CURVES = SCORE_SQUARED + 1, CURVES = FIRST_HINGE + GSEL_COUNT(KNOTS) };

enum { MOST_ADDED = 32 }; /* in one search */

/* The chance of adding a needless term, which costs only a degree of freedom. */
static const double FALSE_ALARM = 0.05;

gsel_terms gsel_terms_new(const gsel_data *data, gsel_arena *arena)
{
    size_t candidates = data->shape.covariates;
    return (gsel_terms){.data = data,
                        .list = GSEL_NEW(arena, gsel_covariate_term, (candidates * CURVES)),
                        .adjusted = GSEL_NEW(arena, bool, candidates),
                        .curved = GSEL_NEW(arena, bool, candidates)};
}

void gsel_terms_add(gsel_terms *terms, gsel_covariate_term term)
{
    terms->list[terms->count++] = term;
    terms->adjusted[term.covariate] = true;
    terms->curved[term.covariate] |= term.curve != GSEL_LINEAR_TERM;
}

/* Makes terms' columns, sorting a covariate only once while its curves follow each other. */
typedef struct maker {
    const gsel_data *data;
    int covariate;
    gsel_ranked *sorted;
    double *scores;
} maker;

static maker maker_new(const gsel_data *data, gsel_arena *arena)
{
    return (maker){data, -1, GSEL_NEW(arena, gsel_ranked, data->shape.n),
                   GSEL_NEW(arena, double, data->shape.n)};
}

static void make_column(maker *self, gsel_covariate_term term, double *column)
{
    size_t n = self->data->shape.n;
    const double *x = self->data->covariates + term.covariate * n;
    if (term.curve == GSEL_LINEAR_TERM) {
        memcpy(column, x, n * sizeof *column);
        return;
    }
    if (self->covariate != term.covariate)
        gsel_ranks_score(self->sorted, gsel_ranks_sort(x, n, self->sorted), self->scores);
    self->covariate = term.covariate;

    if (term.curve >= FIRST_HINGE) {
        size_t place = (size_t)(KNOTS[term.curve - FIRST_HINGE] * (double)n);
        double knot = self->sorted[GSEL_MIN(GSEL_MAX(place, 1), n - 2)].value;
        for (size_t row = 0; row < n; row++)
            column[row] = GSEL_MIN(x[row], knot);
    } else if (term.curve == LOGARITHM) {
        for (size_t row = 0; row < n; row++)
            column[row] = self->sorted[0].value > 0 ? log(x[row]) : 0;
    } else {
        for (size_t row = 0; row < n; row++) {
            column[row] = 1;
            for (int power = 0; power < term.curve; power++)
                column[row] *= self->scores[row];
        }
    }
}

gsel_data gsel_terms_data(const gsel_terms *terms, gsel_arena *arena)
{
    gsel_data data = *terms->data;
    maker columns = maker_new(terms->data, arena);
    data.arena = (gsel_arena){0};
    data.shape.covariates = terms->count;
    data.covariates = GSEL_NEW(arena, double, (terms->count * data.shape.n));
    data.covariate_names = GSEL_NEW(arena, const char *, terms->count);
    for (int i = 0; i < terms->count && !arena->failed; i++) {
        make_column(&columns, terms->list[i], data.covariates + i * data.shape.n);
        data.covariate_names[i] = terms->data->covariate_names[terms->list[i].covariate];
    }
    return data;
}

typedef struct search {
    gsel_terms *terms;
    gsel_sample *sample;
    maker columns;
    int most;
    double *column;     /* [n] */
    double *squares;    /* [q][p]: of the residuals */
    double *statistics; /* [p] */
    /* By chance, the sum of all statistics has this mean and variance. */
    double null_mean, null_variance;
} search;

static double *residuals_of(const gsel_sample *sample, int level, int a)
{
    return sample->residuals + a * sample->n + sample->levels[level].first;
}

static bool can_test(const gsel_sample *sample, int level)
{
    return gsel_sample_df(sample, level) >= GSEL_SPARE_ROWS;
}

static void measure_null(search *self)
{
    const gsel_sample *sample = self->sample;
    for (int level = 0, p = sample->p; level < sample->q; level++) {
        const double *cross = gsel_sample_cross(sample, level);
        double *squares = self->squares + level * p, df = gsel_sample_df(sample, level);
        for (int a = 0; a < p; a++)
            squares[a] = cross[a * p + a];
        for (int a = 0; a < p && can_test(sample, level); a++) {
            self->null_mean += squares[a] > 0;
            for (int b = 0; b < p; b++) {
                if (squares[a] == 0 || squares[b] == 0)
                    continue;
                double r2 = pow(cross[a * p + b], 2) / (squares[a] * squares[b]);
                self->null_variance += 2 * (r2 - (1 - r2) / (df - 1));
            }
        }
    }
    self->null_variance = fmax(self->null_variance, 2 * self->null_mean);
}

/* Puts the new part of the term, of length 1, just past the level's basis. NULL if there is none.
 */
static const double *new_direction(const search *self, int level)
{
    gsel_basis trial = self->sample->levels[level];
    if (!gsel_basis_extend(&trial, self->sample->job->simd, self->column + trial.first))
        return NULL;
    return trial.columns + (trial.rank - 1) * trial.rows;
}

typedef struct evidence {
    double total, p_value;
} evidence;

/* Each variable has a likelihood ratio statistic, summed over levels. Their largest finds a term
 * that acts on a few variables, and their sum one that acts weakly on many. */
static evidence weigh(search *self, gsel_covariate_term term)
{
    const gsel_sample *sample = self->sample;
    int p = sample->p, levels = 0;
    make_column(&self->columns, term, self->column);
    memset(self->statistics, 0, p * sizeof *self->statistics);
    for (int level = 0; level < sample->q; level++) {
        const double *direction = can_test(sample, level) ? new_direction(self, level) : NULL;
        levels += direction != NULL;
        for (int a = 0; direction && a < p; a++) {
            double squares = self->squares[level * p + a];
            double product = GSEL_DISPATCH(sample->job->simd, gsel_dot)(
                direction, residuals_of(sample, level, a), sample->levels[level].rows);
            double r2 = squares > 0 ? fmin(product * product / squares, 1 - 1e-12) : 0;
            self->statistics[a] -= (gsel_sample_df(sample, level) - 1.5) * log1p(-r2);
        }
    }
    double total = 0, largest = 0;
    for (int a = 0; a < p; a++) {
        total += self->statistics[a];
        largest = GSEL_MAX(largest, self->statistics[a]);
    }
    double either = fmin(p * gsel_chi_square_tail(largest, levels),
                         gsel_scaled_chi_square_tail(total, self->null_mean, self->null_variance));
    return (evidence){total, total > 0 ? 2 * either : 1};
}

/* The strongest of the covariate's first `curves` terms whose p-value is below `level`, or else a
 * term with curve -1. */
static gsel_covariate_term strongest(search *self, int covariate, int curves, double level,
                                     double *total)
{
    gsel_covariate_term best = {covariate, -1};
    *total = 0;
    for (gsel_covariate_term term = {covariate, self->terms->adjusted[covariate]};
         term.curve < curves; term.curve++) {
        evidence found = weigh(self, term);
        if (found.p_value < level && found.total > *total) {
            *total = found.total;
            best = term;
        }
    }
    return best;
}

static void take(search *self, gsel_covariate_term term)
{
    gsel_sample *sample = self->sample;
    gsel_simd simd = sample->job->simd;
    gsel_terms_add(self->terms, term);
    make_column(&self->columns, term, self->column);
    for (int level = 0; level < sample->q; level++) {
        const double *direction = new_direction(self, level);
        size_t rows = sample->levels[level].rows;
        sample->levels[level].rank += direction != NULL;
        for (int a = 0; direction && a < sample->p; a++) {
            double *residuals = residuals_of(sample, level, a);
            double *squares = &self->squares[level * sample->p + a];
            double product = GSEL_DISPATCH(simd, gsel_dot)(direction, residuals, rows);
            GSEL_DISPATCH(simd, gsel_axpy)(-product, direction, residuals, rows);
            double left = *squares - product * product;
            *squares = left > 1e-12 * *squares ? left : 0;
        }
    }
}

/* A covariate that is new gets only its line. Normal scores that were not fitted given it are bent,
 * so its curves wait for the next search. */
static void follow_up(search *self, int covariate, double first_level)
{
    double total;
    if (!self->terms->adjusted[covariate]) {
        if (strongest(self, covariate, FIRST_CURVES, first_level, &total).curve >= 0)
            take(self, (gsel_covariate_term){covariate, GSEL_LINEAR_TERM});
        return;
    }
    while (self->terms->count < self->most) {
        gsel_covariate_term best = strongest(self, covariate, CURVES, FALSE_ALARM / CURVES, &total);
        if (best.curve < 0)
            return;
        take(self, best);
    }
}

/* `promise` and `order` are scratch for each candidate. */
static void run_search(search *self, double *promise, gsel_ranked *order)
{
    const gsel_terms *terms = self->terms;
    int candidates = terms->data->shape.covariates;
    double among_all = FALSE_ALARM / (FIRST_CURVES * candidates);
    double among_adjusted = FALSE_ALARM / GSEL_MAX(terms->count, 1);
    measure_null(self);
    for (int j = 0; j < candidates; j++) {
        double level = terms->adjusted[j] ? among_adjusted : among_all;
        if (strongest(self, j, FIRST_CURVES, level, &promise[j]).curve < 0 && !terms->curved[j])
            promise[j] = NAN;
    }
    for (size_t i = gsel_ranks_sort(promise, candidates, order);
         i-- > 0 && terms->count < self->most;)
        follow_up(self, (int)order[i].row, among_all);
}

gsel_status gsel_terms_search(gsel_terms *terms, gsel_sample *sample, int most, gsel_error *err)
{
    gsel_arena arena = {0};
    int candidates = terms->data->shape.covariates;
    search self = {.terms = terms,
                   .sample = sample,
                   .columns = maker_new(terms->data, &arena),
                   .most = GSEL_MIN(GSEL_MIN(most, terms->count + MOST_ADDED), candidates * CURVES),
                   .column = GSEL_NEW(&arena, double, sample->n),
                   .squares = GSEL_NEW(&arena, double, ((size_t)sample->q * sample->p)),
                   .statistics = GSEL_NEW(&arena, double, sample->p)};
    double *promise = GSEL_NEW(&arena, double, candidates);
    gsel_ranked *order = GSEL_NEW(&arena, gsel_ranked, candidates);
    size_t rank = GSEL_MAX(self.most, terms->count) + 2; /* with the intercept and a trial */
    double *columns = GSEL_NEW(&arena, double, (rank * sample->n));
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK) {
        for (gsel_basis *level = sample->levels; level < sample->levels + sample->q; level++)
            *level = gsel_basis_copy(level, columns + rank * level->first);
        run_search(&self, promise, order);
    }
    gsel_arena_free(&arena);
    return status;
}
