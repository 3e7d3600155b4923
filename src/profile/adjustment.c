#include "profile/adjustment.h"

#include <string.h>

#include "base/numeric.h"
#include "covariate/screen.h"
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

/* Weighs every candidate's line and the curves found so far, with the levels pooled. Afterwards
 * every rank's estimate has the predictors' probabilities. */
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
    double *probability = gsel_estimate_add(estimate, GSEL_PREDICTOR_PROBABILITY);
    gsel_status status = gsel_arena_check(probability ? &arena : &estimate->arena, err);
    status = gsel_team_agree(&job->team, status, err);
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
    gsel_team_broadcast(&job->team, 0, probability, candidates * sizeof *probability);
    gsel_estimate_select(estimate, GSEL_PREDICTOR_PROBABILITY, GSEL_PREDICTOR_SELECTED);
    if (screened.notes)
        estimate->notes = gsel_arena_printf(&estimate->arena, "%s%s",
                                            estimate->notes ? estimate->notes : "", screened.notes);
out:
    gsel_estimate_free(&screened);
    gsel_arena_free(&arena);
    return status;
}

static gsel_status keep_likely(gsel_terms *terms, const gsel_estimate *estimate, gsel_error *err)
{
    const gsel_shape *shape = &terms->data->shape;
    gsel_terms_clear(terms);
    for (int j = 0; j < shape->covariates; j++)
        if (estimate->fields[GSEL_PREDICTOR_PROBABILITY][j] > LIKELY)
            gsel_terms_add(terms, (gsel_term){j, GSEL_LINEAR_TERM});
    if (terms->count == 0 || terms->count + GSEL_SPARE_ROWS <= average_rows(shape))
        return GSEL_OK;
    return gsel_fail(
        err, GSEL_NO_FIT,
        "%d of the covariates act, which are too many to adjust every variable for "
        "with %d rows in a group; on one group, --method obfbf adjusts each for its own",
        terms->count, average_rows(shape));
}

static void note_terms(const gsel_terms *terms, gsel_estimate *estimate)
{
    const gsel_data *data = terms->data;
    int candidates = data->shape.covariates;
    const char *lead = are_few(&data->shape)
                           ? "Adjusted for every covariate, whether selected or not"
                           : "Adjusted for the covariates that are likely to act";
    gsel_note_names(data->covariate_names, terms->adjusted, candidates, lead, estimate);
    gsel_note_names(data->covariate_names, terms->curved, candidates,
                    "Adjusted for by a curve, since a line left part of their effect", estimate);
    if (terms->count == 0)
        gsel_estimate_note(estimate, "No covariate is likely to act, so none was adjusted for.");
}

gsel_status gsel_adjustment_choose(const gsel_job *job, gsel_data *adjusted,
                                   gsel_estimate *estimate, gsel_arena *arena, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    *adjusted = *job->data;
    if (shape->covariates == 0)
        return GSEL_OK;
    gsel_terms terms = gsel_terms_new(job->data, arena);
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
    if (!few && (keep_likely(&terms, estimate, err) || complete_terms(job, &terms, responses, err)))
        return err->code;
    note_terms(&terms, estimate);
    *adjusted = gsel_terms_data(&terms, arena);
    return gsel_team_agree(&job->team, gsel_arena_check(arena, err), err);
}
