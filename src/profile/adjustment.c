#include "profile/adjustment.h"

#include <string.h>

#include "base/numeric.h"
#include "decomposable/screen.h"
#include "numeric/dot.h"
#include "profile/margins.h"
#include "profile/notes.h"
#include "profile/terms.h"

enum { MOST_SEARCHES = 8, HANDFUL = 10 };

/* Below one half, since leaving out is the costlier error. */
static const double LIKELY = 0.25;

static int average_rows(const gsel_shape *shape)
{
    return (int)(shape->n / shape->q);
}

/* They may cost a tenth of a group's rows, or a quarter if they are a handful. */
static bool are_few(const gsel_shape *shape)
{
    int rows = average_rows(shape), handful = GSEL_MIN(HANDFUL, GSEL_MAX(rows / 4, 2));
    return shape->covariates <= GSEL_MAX(rows / 10, handful) ||
           shape->n < GSEL_COVARIATE_LEAST_ROWS;
}

gsel_status gsel_adjustment_check(const gsel_shape *shape, const gsel_settings *settings,
                                  gsel_error *err)
{
    if (are_few(shape) && gsel_sample_check(shape, settings, err))
        return err->code;
    bool screens = shape->covariates > 0 && shape->n >= GSEL_COVARIATE_LEAST_ROWS;
    return screens ? gsel_screen_check(shape, err) : GSEL_OK;
}

gsel_cost gsel_adjustment_cost(const gsel_shape *shape)
{
    if (shape->covariates == 0)
        return (gsel_cost){0};
    gsel_cost cost = gsel_screen_cost(shape);
    double cells = (double)shape->n * shape->covariates;
    cost.seconds += cells * (3e-7 + 2e-9 * shape->p);
    cost.bytes += 32 * cells;
    return cost;
}

/* The values less their level's mean, with 0 for a gap. Filling gaps from the covariates would
 * count as evidence for them. */
static void centre(const gsel_data *data, const double *observed, const double *values,
                   double *centred)
{
    for (int level = 0; level < data->shape.q; level++) {
        size_t first = data->group_start[level], end = data->group_start[level + 1];
        double mean = 0, seen = 0; /* a running mean stays exactly on a constant */
        for (size_t row = first; row < end; row++)
            if (!isnan(observed[row]))
                mean += (values[row] - mean) / ++seen;
        for (size_t row = first; row < end; row++)
            centred[row] = isnan(observed[row]) ? 0 : values[row] - mean;
    }
}

/* Searches once, with the margins fitted given the present terms. Fills responses[p][n] with the
 * transformed and centred variables. */
static gsel_status search_once(const gsel_job *job, gsel_terms *terms, double *responses,
                               gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    gsel_estimate unseen = {0};
    gsel_arena *arena = &unseen.arena;
    gsel_data data = gsel_terms_data(terms, arena);
    gsel_redundancy *found = GSEL_NEW(arena, gsel_redundancy, shape->p);
    gsel_job adjusted = *job;
    adjusted.data = &data;
    gsel_sample sample;
    gsel_status status = gsel_arena_check(arena, err);
    if (status == GSEL_OK)
        status = gsel_margins_sample(&sample, &adjusted, found, &unseen, arena, err);
    for (size_t at = 0; status == GSEL_OK && at < shape->p * shape->n; at += shape->n)
        centre(&data, data.values + at, sample.values + at, responses + at);
    int rows = average_rows(shape);
    if (status == GSEL_OK)
        status =
            gsel_terms_search(terms, &sample, GSEL_MIN(2 * rows / 3, rows - GSEL_SPARE_ROWS), err);
    gsel_estimate_free(&unseen);
    return status;
}

static gsel_status complete_terms(const gsel_job *job, gsel_terms *terms, double *responses,
                                  gsel_error *err)
{
    gsel_status status = GSEL_OK;
    for (int searches = 0, before = -1;
         status == GSEL_OK && terms->count > before && searches < MOST_SEARCHES; searches++) {
        before = terms->count;
        status = gsel_job_poll(job, err);
        if (status == GSEL_OK)
            status = search_once(job, terms, responses, err);
        status = gsel_team_agree(&job->team, status, err);
    }
    return status;
}

/* A covariate's terms are rivals, so it takes the sum of their probabilities. */
static void add_up_terms(const gsel_terms *terms, const gsel_estimate *screened, gsel_field field,
                         gsel_estimate *estimate)
{
    const double *of_terms = screened->fields[field];
    double *sums = of_terms ? gsel_estimate_add(estimate, field) : NULL;
    size_t width = gsel_estimate_field_length(screened, field) / terms->count;
    for (int i = 0; sums && i < terms->count; i++)
        for (size_t k = 0; k < width; k++) {
            double *sum = &sums[terms->list[i].covariate * width + k];
            *sum = fmin(*sum + of_terms[i * width + k], 1);
        }
}

/* Weighs every candidate's line and the curves found so far, with the levels pooled. */
static gsel_status screen(const gsel_job *job, const gsel_terms *found, double *responses,
                          gsel_estimate *estimate, gsel_error *err)
{
    size_t n = job->data->shape.n;
    int candidates = job->data->shape.covariates;
    gsel_arena arena = {0};
    gsel_estimate screened = {0};
    gsel_terms terms = gsel_terms_new(job->data, &arena);
    for (int j = 0; j < candidates && !arena.failed; j++)
        gsel_terms_add(&terms, (gsel_term){j, GSEL_LINEAR_TERM});
    for (int i = 0; i < found->count && !arena.failed; i++)
        if (found->list[i].curve != GSEL_LINEAR_TERM)
            gsel_terms_add(&terms, found->list[i]);
    gsel_data data = gsel_terms_data(&terms, &arena);
    gsel_status status = gsel_team_agree(&job->team, gsel_arena_check(&arena, err), err);
    if (status != GSEL_OK)
        goto out;

    for (double *x = data.covariates; x < data.covariates + terms.count * n; x += n)
        centre(job->data, x, x, x);
    data.values = responses;
    data.shape.q = 1;
    data.group_start[1] = n;
    gsel_job pooled = *job;
    pooled.data = &data;
    status = gsel_screen_predictors(&pooled, &screened, err);
    if (status != GSEL_OK)
        goto out;

    add_up_terms(&terms, &screened, GSEL_PREDICTOR_PROBABILITY, estimate);
    add_up_terms(&terms, &screened, GSEL_EFFECT_PROBABILITY, estimate);
    gsel_estimate_select(estimate, GSEL_PREDICTOR_PROBABILITY, GSEL_PREDICTOR_SELECTED);
    if (screened.notes)
        estimate->notes = gsel_arena_printf(&estimate->arena, "%s%s",
                                            estimate->notes ? estimate->notes : "", screened.notes);
    status = gsel_team_agree(&job->team, gsel_arena_check(&estimate->arena, err), err);
out:
    gsel_estimate_free(&screened);
    gsel_arena_free(&arena);
    return status;
}

/* The one variable that the covariate is likely to act on; or -1. */
static int only_target(const gsel_estimate *estimate, int covariate)
{
    const double *effects = estimate->fields[GSEL_EFFECT_PROBABILITY];
    int p = estimate->shape.p, target = -1, count = 0;
    for (int a = 0; effects && a < p; a++)
        if (effects[(size_t)covariate * p + a] > 0.5) {
            target = a;
            count++;
        }
    return count == 1 ? target : -1;
}

/* Takes from each variable the least squares effects of the covariates that have it as their
 * target, given the terms. That replaces the values of `data`, which is the terms' data. */
static gsel_status subtract_own_effects(const gsel_job *job, const gsel_terms *terms,
                                        const int *targets, gsel_data *data, gsel_arena *arena,
                                        gsel_error *err)
{
    size_t n = data->shape.n, most = GSEL_MIN(n, (size_t)data->shape.covariates) + 1;
    gsel_arena scratch = {0};
    gsel_data shared_data = gsel_terms_data(terms, &scratch);
    gsel_job shared_job = *job;
    shared_job.data = &shared_data;
    double *values = GSEL_NEW(arena, double, (n * data->shape.p));
    double *columns = GSEL_NEW(&scratch, double, (most * n)), *y = GSEL_NEW(&scratch, double, n);
    double *fill_scratch = GSEL_NEW(&scratch, double, gsel_basis_fill_scratch(most));
    gsel_basis shared =
        scratch.failed ? (gsel_basis){0} : gsel_basis_new(&shared_job, 0, n, &scratch);
    gsel_status status = gsel_arena_check(values ? &scratch : arena, err);
    for (int a = 0; status == GSEL_OK && a < data->shape.p; a++) {
        gsel_basis own = gsel_basis_copy(&shared, columns);
        for (int j = 0; j < data->shape.covariates && (size_t)own.rank < most; j++)
            if (targets[j] == a)
                gsel_basis_extend(&own, job->simd, data->covariates + j * n);
        memcpy(y, data->values + a * n, n * sizeof *y);
        memcpy(values + a * n, y, n * sizeof *y);
        gsel_basis_fill(&own, y, fill_scratch);
        for (const double *x = columns + shared.rank * n; x < columns + own.rank * n; x += n) {
            double slope = GSEL_DISPATCH(job->simd, gsel_dot)(x, y, n);
            GSEL_DISPATCH(job->simd, gsel_axpy)(-slope, x, values + a * n, n);
        }
    }
    data->values = values;
    gsel_arena_free(&scratch);
    return status;
}

/* Every variable is adjusted for every term. If that would cost over a third of the rows, a
 * covariate of one variable is taken from it alone, in `data`, and so is no term. */
static gsel_status keep_likely(const gsel_job *job, const gsel_estimate *estimate,
                               gsel_terms *terms, gsel_data *data, gsel_arena *arena,
                               gsel_error *err)
{
    const double *probability = estimate->fields[GSEL_PREDICTOR_PROBABILITY];
    int candidates = data->shape.covariates, rows = average_rows(&data->shape), likely = 0;
    int *targets = GSEL_NEW(arena, int, candidates);
    if (gsel_arena_check(arena, err))
        return err->code;
    for (int j = 0; j < candidates; j++)
        likely += probability[j] > LIKELY;
    gsel_terms_clear(terms);
    for (int j = 0; j < candidates; j++) {
        targets[j] = 3 * likely > rows ? only_target(estimate, j) : -1;
        if (probability[j] > LIKELY && targets[j] < 0)
            gsel_terms_add(terms, (gsel_term){j, GSEL_LINEAR_TERM});
    }
    if (terms->count > 0 && terms->count + GSEL_SPARE_ROWS > rows)
        return gsel_fail(
            err, GSEL_NO_FIT,
            "%d covariates each act on several variables, which are too many to adjust "
            "for with %d rows in a group; on one group, --method obfbf adjusts each "
            "variable for its own",
            terms->count, rows);
    return terms->count < likely ? subtract_own_effects(job, terms, targets, data, arena, err)
                                 : GSEL_OK;
}

static void note_terms(const gsel_terms *terms, gsel_estimate *estimate)
{
    const gsel_data *data = terms->data;
    int candidates = data->shape.covariates, shared = 0, own = 0;
    for (int j = 0; j < candidates; j++) {
        shared += terms->adjusted[j];
        own += !terms->adjusted[j] && only_target(estimate, j) >= 0;
    }
    const char *note = "Adjusted for every covariate, whether selected or not.";
    if (shared < candidates)
        note = gsel_arena_printf(
            &estimate->arena, "Adjusted for the %d of %d covariates that may act%s.", shared + own,
            candidates, own > 0 ? ", some only where they act" : "");
    gsel_estimate_note(estimate, note);
    gsel_note_names(data->covariate_names, terms->curved, candidates,
                    "Adjusted for by a curve, since a line left part of their effect", estimate);
}

gsel_status gsel_adjustment_choose(const gsel_job *job, gsel_data *adjusted,
                                   gsel_estimate *estimate, gsel_arena *arena, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    *adjusted = *job->data;
    if (shape->covariates == 0)
        return GSEL_OK;
    gsel_data candidates = *job->data;
    gsel_terms terms = gsel_terms_new(&candidates, arena);
    double *responses = GSEL_NEW(arena, double, (shape->p * shape->n));
    if (gsel_data_check_covariates(job->data, err) ||
        gsel_team_agree(&job->team, gsel_arena_check(arena, err), err))
        return err->code;

    bool few = are_few(shape);
    for (int j = 0; few && j < shape->covariates; j++)
        gsel_terms_add(&terms, (gsel_term){j, GSEL_LINEAR_TERM});
    if (complete_terms(job, &terms, responses, err))
        return err->code;
    if (shape->n >= GSEL_COVARIATE_LEAST_ROWS && screen(job, &terms, responses, estimate, err))
        return err->code;
    if (!few) {
        gsel_status status = keep_likely(job, estimate, &terms, &candidates, arena, err);
        if (gsel_team_agree(&job->team, status, err) || complete_terms(job, &terms, responses, err))
            return err->code;
    }
    note_terms(&terms, estimate);
    *adjusted = gsel_terms_data(&terms, arena);
    return gsel_team_agree(&job->team, gsel_arena_check(arena, err), err);
}
