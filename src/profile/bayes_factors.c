#include "profile/bayes_factors.h"

#include <string.h>

#include "evidence/partial_correlations.h"

/* The sample's own residuals have means in the gaps, which would weaken every correlation. */
static gsel_residuals completed_residuals(const gsel_sample *sample, int level, gsel_arena *arena)
{
    const gsel_basis *basis = &sample->levels[level];
    size_t p = sample->p;
    double *columns = GSEL_NEW(arena, double, p * basis->rows);
    double *cross = GSEL_NEW(arena, double, p *p);
    for (size_t a = 0; a < p && !arena->failed; a++) {
        if (gsel_sample_cross(sample, level)[a * p + a] == 0)
            continue;
        double *column = columns + a * basis->rows;
        memcpy(column, sample->values + a * sample->n + basis->first, basis->rows * sizeof *column);
        gsel_basis_remove(basis, sample->job->simd, column);
    }
    if (!arena->failed)
        gsel_cross_products(columns, sample->p, basis->rows, basis->rows, cross);
    return (gsel_residuals){gsel_sample_df(sample, level), cross, columns};
}

static gsel_status find_likelihoods(const void *model, const gsel_weighed_group *group,
                                    gsel_error *err)
{
    const gsel_sample *sample = model;
    gsel_arena arena = {0};
    gsel_residuals residuals = {.df = gsel_sample_df(sample, group->group),
                                .cross = gsel_sample_cross(sample, group->group)};
    if (group->answers.observed)
        residuals = completed_residuals(sample, group->group, &arena);
    /* The design effect is part of the inflation, but is allowed for with the factors. */
    residuals.df /= sample->inflation / gsel_job_design_effect(sample->job);
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK)
        status = gsel_partial_likelihoods(residuals, group, err);
    gsel_arena_free(&arena);
    return status;
}

gsel_status gsel_profile_bayes_factors(const gsel_sample *sample, gsel_estimate *estimate,
                                       gsel_error *err)
{
    bool undirected = gsel_job_reading(sample->job) == GSEL_UNDIRECTED;
    return gsel_bayes_factors_report(sample->job,
                                     undirected ? GSEL_GIVEN_NEIGHBOURS : GSEL_GIVEN_NOTHING,
                                     find_likelihoods, sample, estimate, err);
}
