#include "compare/dependent_rows.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"
#include "compare/scores.h"
#include "graph/graph.h"

enum { MOST_VARIABLES = 100 }; /* evenly spaced; so many measure the dependence well enough */
enum { FEWEST_SUBJECTS = 5 };  /* in each group */

/* The regression on the other columns absorbs at most this much of what is a subject's own. */
static const double LARGEST_LEVERAGE = 0.5;

enum { MOST_SERIAL_ROWS = 2000 }; /* the first of each group */

/* Serial dependence is named from this design effect, if its correlations are this many standard
 * errors from zero. */
static const double STRONG_EFFECT = 1.3, CLEAR_CORRELATION = 3.5;

/* The two sums of (17) in one group, or in all together. Their terms are the products of each pair
 * of columns, and then the columns themselves. */
typedef struct design_sums {
    double *by_subject, *by_row, *present; /* [terms]; the last for the subject in hand */
    double subjects, squared_rows, rows, present_rows;
} design_sums;

typedef struct design {
    gsel_compared_rows rows;
    size_t pairs, terms;
    double *residuals; /* [n][width]: each column given the others */
    double *means;     /* [q][terms] */
    double *own;       /* [terms] of the row in hand */
    design_sums sums[GSEL_MAX_GROUPS + 1];
} design;

static int group_of(const gsel_data *data, size_t row)
{
    int group = 0;
    while (row >= data->group_start[group + 1])
        group++;
    return group;
}

static void find_terms(const design *self, size_t row)
{
    int width = self->rows.width;
    const double *residuals = self->residuals + row * width;
    double *next = self->own;
    for (int a = 0; a < width; a++)
        for (int b = a + 1; b < width; b++)
            *next++ = residuals[a] * residuals[b];
    memcpy(next, residuals, width * sizeof *next);
}

static void find_means(const design *self)
{
    for (int x = 0; x < self->rows.job->data->shape.q; x++) {
        const gsel_basis *group = &self->rows.bases[x];
        for (size_t row = group->first; row < group->first + group->rows; row++) {
            find_terms(self, row);
            cblas_daxpy((int)self->terms, self->rows.weights[row] / (double)group->rows, self->own,
                        1, self->means + x * self->terms, 1);
        }
    }
}

static void add_row(design *self, size_t row)
{
    const gsel_data *data = self->rows.job->data;
    int group = group_of(data, row);
    const double *means = self->means + group * self->terms, weight = self->rows.weights[row];
    design_sums *both[] = {&self->sums[group], &self->sums[data->shape.q]};
    find_terms(self, row);
    for (int k = 0; k < 2; k++) {
        both[k]->present_rows += weight > 0;
#pragma omp simd
        for (size_t i = 0; i < self->terms; i++) {
            double value = weight * (self->own[i] - means[i]);
            both[k]->present[i] += value;
            both[k]->by_row[i] += value * value;
        }
    }
}

static void end_subject(design_sums *sums, size_t terms)
{
    if (sums->present_rows == 0)
        return;
    sums->subjects++;
    sums->rows += sums->present_rows;
    sums->squared_rows += sums->present_rows * sums->present_rows;
    sums->present_rows = 0;
#pragma omp simd
    for (size_t i = 0; i < terms; i++) {
        sums->by_subject[i] += sums->present[i] * sums->present[i];
        sums->present[i] = 0;
    }
}

/* `firsts` and `nexts` are scratch for lists of each subject's rows, counted from 1. */
static void add_subjects(design *self, size_t *firsts, size_t *nexts)
{
    const gsel_data *data = self->rows.job->data;
    for (size_t row = data->shape.n; row-- > 0;) {
        nexts[row] = firsts[data->subjects[row]];
        firsts[data->subjects[row]] = row + 1;
    }
    for (size_t subject = 0; subject < data->shape.n; subject++) {
        for (size_t row = firsts[subject]; row > 0; row = nexts[row - 1])
            add_row(self, row - 1);
        for (int x = 0; x <= data->shape.q; x++)
            end_subject(&self->sums[x], self->terms);
    }
}

/* (18), over a run of terms, of which fitting has left this share. */
static double design_effect(const design_sums *sums, size_t first, size_t end, double left)
{
    double mean = 0, largest = 0, count = 0;
    for (size_t i = first; i < end; i++)
        if (sums->by_row[i] > 0) {
            mean += sums->by_subject[i] / sums->by_row[i];
            largest = fmax(largest, sums->by_subject[i] / sums->by_row[i]);
            count++;
        }
    if (count == 0 || sums->subjects == sums->rows)
        return 1;
    double df = fmax(sums->rows * sums->rows / sums->squared_rows - 1, 1);
    double tail = (log(count) + 1) / df, by_chance = 1 + 2 * sqrt(tail) + 2 * tail;
    double effect = fmax(mean / count, largest / by_chance) * (df + 1) / df;
    return fmax(1, fmin(1 + (effect - 1) / left, sums->squared_rows / sums->rows));
}

/* (5). Check the arena before use. */
static double *precision_of(const gsel_compared_rows *rows, gsel_arena *arena)
{
    size_t square = (size_t)rows->width * rows->width;
    double *cross = GSEL_NEW(arena, double, square), *precision = GSEL_NEW(arena, double, square);
    if (arena->failed)
        return NULL;
    gsel_cross_products(rows->scores, rows->width, rows->n, rows->n, cross);
    gsel_steady_inverse(cross, rows->width, (double)rows->n, rows->n, precision);
    return precision;
}

static void sum_design(design *self, const gsel_job *job, gsel_arena *arena)
{
    const gsel_shape *shape = &job->data->shape;
    bool *adjusted = GSEL_NEW(arena, bool, shape->covariates);
    if (adjusted && gsel_affords_covariates(job->data, shape->covariates))
        memset(adjusted, true, shape->covariates);
    self->rows = gsel_compared_rows_of(job, MOST_VARIABLES, adjusted, arena);
    int width = self->rows.width, n = (int)shape->n;
    self->pairs = gsel_pairs(width);
    self->terms = self->pairs + width;
    self->residuals = GSEL_NEW(arena, double, (shape->n * width));
    self->means = GSEL_NEW(arena, double, (shape->q * self->terms));
    self->own = GSEL_NEW(arena, double, self->terms);
    for (int x = 0; x <= shape->q; x++)
        self->sums[x] = (design_sums){.by_subject = GSEL_NEW(arena, double, self->terms),
                                      .by_row = GSEL_NEW(arena, double, self->terms),
                                      .present = GSEL_NEW(arena, double, self->terms)};
    size_t *firsts = GSEL_NEW(arena, size_t, n), *nexts = GSEL_NEW(arena, size_t, n);
    const double *precision = precision_of(&self->rows, arena);
    if (arena->failed)
        return;
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, width, width, 1, self->rows.scores, n,
                precision, width, 0, self->residuals, width);
    find_means(self);
    add_subjects(self, firsts, nexts);
}

static gsel_status set_effects(const design *self, gsel_job *job, gsel_error *err)
{
    const gsel_data *data = job->data;
    const design_sums *all = &self->sums[data->shape.q];
    double leverage =
        self->rows.width * design_effect(all, self->pairs, self->terms, 1) / all->rows;
    double left = 1 - fmin(leverage, LARGEST_LEVERAGE);
    for (int x = 0; x <= data->shape.q; x++) {
        const design_sums *sums = &self->sums[x];
        if (x < data->shape.q && sums->subjects < FEWEST_SUBJECTS && sums->subjects < sums->rows)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "the group '%s' has %.0f subject%s, and it takes %d to tell how alike "
                             "a subject's rows are; for long series, let each stretch of time be a "
                             "subject",
                             data->group_names[x], sums->subjects, sums->subjects == 1 ? "" : "s",
                             FEWEST_SUBJECTS);
        job->excess_of_products =
            fmax(job->excess_of_products, design_effect(sums, 0, self->pairs, left * left) - 1);
        if (x < data->shape.q)
            job->excess_of_means =
                fmax(job->excess_of_means, design_effect(sums, self->pairs, self->terms, left) - 1);
    }
    return GSEL_OK;
}

gsel_status gsel_allow_for_subjects(gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    design self = {0};
    sum_design(&self, job, &arena);
    gsel_status status =
        arena.failed ? gsel_arena_check(&arena, err) : set_effects(&self, job, err);
    gsel_arena_free(&arena);
    if (status != GSEL_OK)
        return status;
    const design_sums *all = &self.sums[job->data->shape.q];
    double effect = gsel_job_design_effect(job);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "subjects", all->subjects);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "design_effect", effect);
    gsel_estimate_note(estimate,
                       gsel_arena_printf(&estimate->arena,
                                         "The %.0f rows of %.0f subjects count as %.0f independent "
                                         "rows: a design effect of %.2f.",
                                         all->rows, all->subjects, all->rows / effect, effect));
    return GSEL_OK;
}

static size_t serial_rows(const gsel_data *data, int group)
{
    return GSEL_MIN(gsel_data_rows(data, group), MOST_SERIAL_ROWS);
}

/* The correlation of a variable with itself one row later, within the groups. */
static double lagged_correlation(const gsel_data *data, int variable)
{
    double products = 0, squares = 0;
    for (int x = 0; x < data->shape.q; x++) {
        size_t first = data->group_start[x], end = first + serial_rows(data, x);
        double sum = 0, count = 0, before = NAN;
        for (size_t row = first; row < end; row++)
            if (gsel_data_observed(data, variable, row)) {
                sum += gsel_data_value(data, variable, row);
                count++;
            }
        double mean = count > 0 ? sum / count : 0;
        for (size_t row = first; row < end; row++) {
            double value = gsel_data_value(data, variable, row) - mean;
            if (!isnan(value * before)) {
                products += value * before;
                squares += (value * value + before * before) / 2;
            }
            before = value;
        }
    }
    return squares > 0 && isfinite(squares) ? products / squares : 0;
}

void gsel_note_serial_dependence(const gsel_data *data, gsel_estimate *estimate)
{
    int count = GSEL_MIN(data->shape.p, MOST_VARIABLES), clear = 0;
    double correlations[MOST_VARIABLES], effect = 0, mean = 0, rows = 0;
    for (int x = 0; x < data->shape.q; x++)
        rows += (double)serial_rows(data, x);
    for (int i = 0; i < count; i++) {
        correlations[i] = lagged_correlation(data, i * data->shape.p / count);
        mean += correlations[i] / count;
        clear += correlations[i] * sqrt(rows) > CLEAR_CORRELATION;
        for (int k = 0; k < i; k++) {
            double product = correlations[i] * correlations[k];
            effect += (1 + product) / (1 - product) / (double)gsel_pairs(count); /* (19) */
        }
    }
    if (clear >= 2 && effect > STRONG_EFFECT)
        gsel_estimate_note(
            estimate,
            gsel_arena_printf(
                &estimate->arena,
                "The rows show serial dependence: each is like the one before it, with a mean "
                "autocorrelation of %.2f. Unless the file is merely sorted, they are not "
                "independent, and edges and differences may be false. Give --subject COLUMN, with "
                "a column that marks each person or each stretch of time.",
                mean));
}
