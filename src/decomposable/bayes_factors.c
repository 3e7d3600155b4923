#include "decomposable/bayes_factors.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "evidence/partial_correlations.h"

/* Orthonormal columns that span some predictors. */
typedef struct basis {
    const gsel_reduced_data *columns;
    int rank;
    double *vectors; /* [rank][rows] */
} basis;

static double dot(const gsel_reduced_data *columns, const double *x, const double *y)
{
    return GSEL_DISPATCH(columns->simd, gsel_dot)(x, y, columns->rows);
}

/* Returns the residual's sum of squares. */
static double find_residual(const basis *span, int column, double *residual)
{
    const gsel_reduced_data *columns = span->columns;
    memcpy(residual, gsel_reduced_column(columns, column), columns->rows * sizeof *residual);
    for (int i = 0; i < span->rank; i++) {
        const double *vector = span->vectors + (size_t)i * columns->rows;
        gsel_reduced_add(columns, -dot(columns, vector, residual), vector, residual);
    }
    return dot(columns, residual, residual);
}

/* Spans the predictors j whose probability[j * stride] is over a half. */
static void span_selected(basis *span, const double *probability, size_t stride)
{
    const gsel_reduced_data *columns = span->columns;
    span->rank = 0;
    for (int j = 0; j < columns->predictors && span->rank < columns->rows; j++) {
        double *vector = span->vectors + (size_t)span->rank * columns->rows;
        double squares = probability[j * stride] > 0.5 ? find_residual(span, j, vector) : 0;
        if (squares <= columns->negligible)
            continue;
        for (int row = 0; row < columns->rows; row++)
            vector[row] /= sqrt(squares);
        span->rank++;
    }
}

static gsel_residuals adjust(const gsel_reduced_data *columns, const gsel_estimate *estimate,
                             gsel_arena *arena)
{
    size_t p = columns->responses, rows = columns->rows;
    size_t room = GSEL_MIN(columns->predictors, columns->rows);
    basis span = {columns, 0, GSEL_NEW(arena, double, room *rows)};
    double *residuals = GSEL_NEW(arena, double, p *rows), *cross = GSEL_NEW(arena, double, p *p);
    if (arena->failed)
        return (gsel_residuals){0};
    const double *own = estimate->fields[GSEL_EFFECT_PROBABILITY];
    if (!own)
        span_selected(&span, estimate->fields[GSEL_PREDICTOR_PROBABILITY], 1);
    int largest_rank = 0;
    for (size_t a = 0; a < p; a++) {
        if (own)
            span_selected(&span, own + a, p);
        largest_rank = GSEL_MAX(largest_rank, span.rank);
        find_residual(&span, columns->predictors + (int)a, residuals + a * rows);
        for (size_t b = 0; b <= a; b++)
            cross[a * p + b] = dot(columns, residuals + a * rows, residuals + b * rows);
    }
    return (gsel_residuals){.df = (double)columns->n - 1 - largest_rank, .cross = cross};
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
