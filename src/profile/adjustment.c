#include "profile/adjustment.h"

#include "base/numeric.h"
#include "profile/margins.h"
#include "profile/notes.h"
#include "profile/terms.h"

enum { MOST_SEARCHES = 8, HANDFUL = 10 };

static int average_rows(const gsel_shape *shape)
{
    return (int)(shape->n / shape->q);
}

/* They may cost a tenth of a group's rows, or a quarter if they are a handful. */
static bool are_few(const gsel_shape *shape)
{
    int rows = average_rows(shape), handful = GSEL_MIN(HANDFUL, GSEL_MAX(rows / 4, 2));
    return shape->covariates <= GSEL_MAX(rows / 10, handful);
}

gsel_status gsel_adjustment_check(const gsel_shape *shape, const gsel_settings *settings,
                                  gsel_error *err)
{
    return are_few(shape) ? gsel_sample_check(shape, settings, err) : GSEL_OK;
}

gsel_cost gsel_adjustment_cost(const gsel_shape *shape)
{
    double cells = (double)shape->n * shape->covariates;
    return (gsel_cost){cells * (3e-7 + 2e-9 * shape->p), 32 * cells};
}

/* Searches once, with the margins fitted given the present terms. */
static gsel_status search_once(const gsel_job *job, gsel_terms *terms, gsel_error *err)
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
    int rows = average_rows(shape);
    if (status == GSEL_OK)
        status =
            gsel_terms_search(terms, &sample, GSEL_MIN(2 * rows / 3, rows - GSEL_SPARE_ROWS), err);
    gsel_estimate_free(&unseen);
    return status;
}

static gsel_status complete_terms(const gsel_job *job, gsel_terms *terms, gsel_error *err)
{
    gsel_status status = GSEL_OK;
    for (int searches = 0, before = -1;
         status == GSEL_OK && terms->count > before && searches < MOST_SEARCHES; searches++) {
        before = terms->count;
        status = gsel_job_poll(job, err);
        if (status == GSEL_OK)
            status = search_once(job, terms, err);
        status = gsel_team_agree(&job->team, status, err);
    }
    return status;
}

/* Every covariate's line, and the curves that were found. */
static gsel_candidates list_candidates(const gsel_terms *found, gsel_arena *arena)
{
    int covariates = found->data->shape.covariates;
    gsel_terms terms = gsel_terms_new(found->data, arena);
    int *owners = GSEL_NEW(arena, int, covariates + found->count);
    if (arena->failed)
        return (gsel_candidates){0};
    for (int j = 0; j < covariates; j++)
        gsel_terms_add(&terms, (gsel_covariate_term){j, GSEL_LINEAR_TERM});
    for (int i = 0; i < found->count; i++)
        if (found->list[i].curve != GSEL_LINEAR_TERM)
            gsel_terms_add(&terms, found->list[i]);
    for (int i = 0; i < terms.count; i++)
        owners[i] = terms.list[i].covariate;
    return (gsel_candidates){covariates, terms.count, gsel_terms_data(&terms, arena).covariates,
                             owners, are_few(&found->data->shape)};
}

gsel_status gsel_adjustment_choose(const gsel_job *job, gsel_candidates *candidates,
                                   gsel_data *adjusted, gsel_estimate *estimate, gsel_arena *arena,
                                   gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    *adjusted = *job->data;
    *candidates = (gsel_candidates){.adjusted = true};
    if (shape->covariates == 0)
        return GSEL_OK;
    gsel_terms terms = gsel_terms_new(job->data, arena);
    if (gsel_data_check_covariates(job->data, err) ||
        gsel_team_agree(&job->team, gsel_arena_check(arena, err), err))
        return err->code;
    for (int j = 0; are_few(shape) && j < shape->covariates; j++)
        gsel_terms_add(&terms, (gsel_covariate_term){j, GSEL_LINEAR_TERM});
    if (complete_terms(job, &terms, err))
        return err->code;

    gsel_estimate_note(estimate, are_few(shape)
                                     ? "Adjusted for every covariate, whether selected or not."
                                     : "Each variable is adjusted for the covariates that act on "
                                       "it, which were selected together with the graph.");
    gsel_note_names(job->data->covariate_names, terms.curved, shape->covariates,
                    "Adjusted for by a curve, since a line left part of their effect", estimate);
    *candidates = list_candidates(&terms, arena);
    *adjusted = gsel_terms_data(&terms, arena);
    return gsel_team_agree(&job->team, gsel_arena_check(arena, err), err);
}
