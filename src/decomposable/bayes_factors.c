#include "decomposable/bayes_factors.h"

#include <cblas.h>

#include "evidence/partial_correlations.h"

static gsel_residuals adjust(const gsel_reduced_data *columns, const gsel_estimate *estimate,
                             gsel_arena *arena)
{
    int p = columns->responses, rank = 0;
    const double *own = estimate->fields[GSEL_EFFECT_PROBABILITY];
    const double *residuals =
        gsel_reduced_residuals(columns, own ? own : estimate->fields[GSEL_PREDICTOR_PROBABILITY],
                               own, columns->rows, &rank, arena);
    double *cross = GSEL_NEW(arena, double, ((size_t)p * p));
    if (!arena->failed)
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, p, columns->rows, 1, residuals,
                    columns->rows, 0, cross, p);
    return (gsel_residuals){.df = (double)columns->n - 1 - rank, .cross = cross};
}

static gsel_status find_likelihoods(const void *residuals, const gsel_weighed_group *group,
                                    gsel_error *err)
{
    return gsel_partial_likelihoods(*(const gsel_residuals *)residuals, group, err);
}

gsel_status gsel_covariate_bayes_factors(const gsel_job *job, const gsel_reduced_data *columns,
                                         gsel_estimate *estimate, gsel_error *err)
{
    if (!job->wants_weights || estimate->arena.failed)
        return gsel_arena_check(&estimate->arena, err);
    gsel_arena arena = {0};
    gsel_residuals residuals = adjust(columns, estimate, &arena);
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK)
        status = gsel_bayes_factors_report(job, GSEL_GIVEN_NEIGHBOURS, find_likelihoods, &residuals,
                                           estimate, err);
    gsel_arena_free(&arena);
    return status;
}
