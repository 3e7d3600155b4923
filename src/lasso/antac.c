#include "lasso/antac.h"

#include <string.h>

#include "base/numeric.h"
#include "lasso/scaled.h"
#include "lasso/standard.h"

enum { NODES_BETWEEN_POLLS = 64 };

/* One node's scaled lasso on the others. */
typedef struct regression {
    const double *beta, *gradient;
    double sigma;
} regression;

typedef struct workspace {
    gsel_wide_lasso wide;
    gsel_lasso lassos[2];
    int *support;
    bool overflowed;
} workspace;

typedef struct antac {
    int p, first;
    size_t n;
    double covariate_lambda, lambda, cutoff;
    double *responses;                  /* [p][n] */
    double *sample, *betas, *gradients; /* [p][p] */
    double *sigmas;
    workspace *spaces; /* by thread */
    gsel_estimate *estimate;
} antac;

static void adjust_response(void *context, size_t index, int thread)
{
    antac *work = context;
    workspace *space = &work->spaces[thread];
    double *response = work->responses + (work->first + index) * work->n;
    double sigma = gsel_wide_scaled_lasso(&space->wide, response, work->covariate_lambda);
    space->overflowed |= isnan(sigma);
    for (size_t i = 0; i < work->n; i++)
        response[i] = sigma > GSEL_LEAST_SIGMA ? space->wide.residual[i] : 0;
    gsel_standardise(response, work->n);
}

static regression fit_without(const antac *work, gsel_lasso *lasso, size_t node, size_t partner)
{
    memcpy(lasso->beta, work->betas + node * work->p, work->p * sizeof(double));
    lasso->beta[partner] = 0;
    lasso->factor[node] = lasso->factor[partner] = INFINITY;
    gsel_lasso_start(lasso, work->sample, work->p, work->p, work->sample + node * work->p);
    double sigma = gsel_scaled_lasso(lasso, work->lambda, node == partner ? 1 : work->sigmas[node]);
    lasso->factor[node] = lasso->factor[partner] = 1;
    return (regression){lasso->beta, lasso->gradient, sigma};
}

static void fit_node(void *context, size_t index, int thread)
{
    antac *work = context;
    size_t node = work->first + index, bytes = work->p * sizeof(double);
    regression fit = fit_without(work, work->spaces[thread].lassos, node, node);
    memcpy(work->betas + node * work->p, fit.beta, bytes);
    memcpy(work->gradients + node * work->p, fit.gradient, bytes);
    work->sigmas[node] = fit.sigma;
}

/* Leaving out a partner that the node did not use changes nothing. */
static regression pair_fit(const antac *work, gsel_lasso *lasso, size_t node, size_t partner)
{
    size_t row = node * work->p;
    if (work->betas[row + partner] != 0)
        return fit_without(work, lasso, node, partner);
    return (regression){work->betas + row, work->gradients + row, work->sigmas[node]};
}

static void test_pairs(void *context, size_t index, int thread)
{
    antac *work = context;
    gsel_lasso *lassos = work->spaces[thread].lassos;
    int u = work->first + (int)index, count = 0, *support = work->spaces[thread].support;
    const double *listed = NULL;
    for (int v = u + 1; v < work->p; v++) {
        regression one = pair_fit(work, &lassos[0], u, v), other = pair_fit(work, &lassos[1], v, u);
        if (one.beta != listed || one.beta == lassos[0].beta) {
            listed = one.beta;
            count = 0;
            for (int j = 0; j < work->p; j++)
                if (listed[j] != 0)
                    support[count++] = j;
        }
        /* A gradient holds the mean products of the residuals with every column. */
        double covariance = other.gradient[u];
        for (int k = 0; k < count; k++)
            covariance -= one.beta[support[k]] * other.gradient[support[k]];
        double r = fmax(-1, fmin(1, covariance / (one.sigma * other.sigma)));
        double statistic = (double)work->n * r * r / (1 + r * r);
        size_t pair = gsel_pair_index(work->p, u, v);
        work->estimate->fields[GSEL_EDGE_SCORE][pair] = statistic;
        work->estimate->fields[GSEL_EDGE_SELECTED][pair] = statistic > work->cutoff;
        work->estimate->fields[GSEL_EDGE_ESTIMATE][pair] = statistic > work->cutoff ? r : 0;
    }
}

static gsel_status for_nodes(antac *work, const gsel_job *job, gsel_team_body *body,
                             gsel_error *err)
{
    int batch = NODES_BETWEEN_POLLS * job->team.threads;
    for (work->first = 0; work->first < work->p; work->first += batch) {
        if (gsel_job_poll(job, err) != GSEL_OK)
            return err->code;
        gsel_team_for(&job->team, GSEL_MIN(batch, work->p - work->first), body, work);
    }
    return GSEL_OK;
}

static gsel_status prepare(antac *work, const gsel_job *job, gsel_arena *arena, gsel_error *err)
{
    int p = work->p, covariates = job->data->shape.covariates;
    double *columns = gsel_standard_columns(job->data, true, arena);
    work->responses = columns ? columns + covariates * work->n : NULL;
    work->sample = GSEL_NEW(arena, double, (size_t)p *p);
    work->betas = GSEL_NEW(arena, double, (size_t)p *p);
    work->gradients = GSEL_NEW(arena, double, (size_t)p *p);
    work->sigmas = GSEL_NEW(arena, double, p);
    work->spaces = GSEL_NEW(arena, workspace, job->team.threads);
    for (int thread = 0; thread < job->team.threads && !arena->failed; thread++)
        work->spaces[thread] = (workspace){
            .wide = gsel_wide_lasso_new(columns, covariates, work->n, job->simd, arena),
            .lassos = {gsel_lasso_new(p, job->simd, arena), gsel_lasso_new(p, job->simd, arena)},
            .support = GSEL_NEW(arena, int, p)};
    gsel_estimate_add(work->estimate, GSEL_EDGE_SELECTED);
    gsel_estimate_add(work->estimate, GSEL_EDGE_SCORE);
    gsel_estimate_add(work->estimate, GSEL_EDGE_ESTIMATE);
    arena->failed |= work->estimate->arena.failed;
    return gsel_arena_check(arena, err);
}

static gsel_status adjust(antac *work, const gsel_job *job, gsel_error *err)
{
    work->covariate_lambda = sqrt(2 * log(job->data->shape.covariates) / (double)work->n);
    gsel_status status = for_nodes(work, job, adjust_response, err);
    for (int thread = 0; thread < job->team.threads && status == GSEL_OK; thread++)
        if (work->spaces[thread].overflowed)
            status = gsel_fail(err, GSEL_NO_FIT, "a response depends on more than %d covariates",
                               work->spaces[thread].wide.capacity);
    return status;
}

gsel_status gsel_antac_fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    gsel_arena arena = {0};
    antac work = {.p = shape->p,
                  .n = shape->n,
                  .lambda = sqrt(2 * log(shape->p) / (double)shape->n),
                  .cutoff = 2 * gsel_settings_number(job->settings, "threshold") * log(shape->p),
                  .estimate = estimate};
    gsel_status status = prepare(&work, job, &arena, err);
    if (status == GSEL_OK && shape->covariates > 0)
        status = adjust(&work, job, err);
    if (status == GSEL_OK) {
        gsel_correlate(work.responses, work.p, work.n, work.sample);
        status = for_nodes(&work, job, fit_node, err);
    }
    if (status == GSEL_OK)
        status = for_nodes(&work, job, test_pairs, err);
    gsel_arena_free(&arena);
    return status;
}
