#include "lasso/precision_path.h"

#include <string.h>

#include "base/numeric.h"
#include "lasso/latent.h"
#include "lasso/standard.h"
#include "lasso/tuning.h"

enum { PATH_STEPS = 30 };

static const double last_share = 0.05, least_largest = 1e-3;
static const double tried_rank_penalties[] = {1, 0.5, 0.25};

typedef struct precision_path {
    gsel_estimate *estimate;
    gsel_tuning tuning;
    double n;
    int p;
    double *sample; /* correlations of the covariates that are given, then the responses */
    gsel_graphical *sparse;
    gsel_latent *latent; /* that `sparse` is part of; or NULL */
    double *scores;      /* by pair, along the present path */
    double best;         /* the least criterion of all paths */
    bool converged;
} precision_path;

static void keep(const precision_path *path)
{
    const gsel_graphical *model = path->sparse;
    double *selected = path->estimate->fields[GSEL_EDGE_SELECTED];
    double *partial = path->estimate->fields[GSEL_EDGE_ESTIMATE];
    for (int u = 0; u < path->p; u++)
        for (int v = u + 1; v < path->p; v++) {
            double entry = gsel_graphical_precision(model, u, v);
            *selected++ = entry != 0;
            *partial++ = entry == 0 ? 0 : -entry / sqrt(model->scales[u] * model->scales[v]);
        }
}

/* With no more rows than columns, a dense graph's likelihood grows without bound as the penalty
 * falls, and would outweigh any count of parameters. So the criterion judges only graphs in which
 * a variable's neighbours and covariates take, on average, at most half of its degrees of freedom.
 */
static bool too_dense(const precision_path *path)
{
    const gsel_graphical *model = path->sparse;
    double regressors = (2 * (double)model->edges + (double)model->effects) / path->p;
    return isnan(path->tuning.lambda) && path->n <= model->size && regressors > (path->n - 1) / 2;
}

/* A solution's objective without its penalties, and how many parameters it has beside its edges. */
typedef struct solution {
    double loss, others;
} solution;

/* At a lambda `ratio` times the last. */
static solution solve(precision_path *path, double lambda, double ratio, double rank_penalty)
{
    gsel_graphical *sparse = path->sparse;
    gsel_latent *latent = path->latent;
    if (latent) {
        gsel_latent_shrink(latent, ratio);
        double mu = rank_penalty * lambda * sqrt(path->p);
        path->converged &= gsel_latent_solve(latent, lambda, mu, GSEL_PRECISION_TOLERANCE);
        return (solution){latent->loss, latent->rank * (path->p - (latent->rank - 1) / 2.0)};
    }
    gsel_graphical_shrink(sparse, path->sample, ratio);
    path->converged &= gsel_graphical_solve(sparse, lambda, GSEL_PRECISION_TOLERANCE);
    /* Rescaling a solution cannot improve it, so its trace and penalty add up to its order. */
    double trace = path->p - lambda * sparse->absolute_sum;
    return (solution){trace - sparse->log_det, (double)sparse->effects};
}

/* True if the solution is the new estimate. */
static bool offer(precision_path *path, gsel_penalties *penalties, solution found)
{
    double *score = path->scores;
    for (int u = 0; u < path->p; u++)
        for (int v = u + 1; v < path->p; v++, score++)
            if (*score == 0 && gsel_graphical_precision(path->sparse, u, v) != 0)
                *score = penalties->lambda;

    if (too_dense(path)) {
        penalties->over |= !path->tuning.full_path;
        return false;
    }
    double edges = (double)path->sparse->edges, deviance = path->n * found.loss;
    double complexity = (edges + found.others) * log(path->n) +
                        (path->tuning.extended ? 2 * edges * log(path->p) : 0);
    if (!gsel_penalties_offer(penalties, deviance, complexity) ||
        !(deviance + complexity < path->best))
        return false;
    path->best = deviance + complexity;
    keep(path);
    gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "lambda", penalties->lambda);
    gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "criterion", path->best);
    return true;
}

/* A pair that was never selected ranks by how near its gradient came to the last lambda. */
static void keep_scores(const precision_path *path, double lambda)
{
    const gsel_graphical *model = path->sparse;
    double *kept = path->estimate->fields[GSEL_EDGE_SCORE];
    const double *score = path->scores;
    for (size_t u = model->given, size = model->size; u < size; u++)
        for (size_t cell = u * size + u + 1; cell < (u + 1) * size; cell++, score++) {
            double gradient = fabs(model->sample[cell] - model->covariance[cell]);
            *kept++ = *score > 0 ? *score : GSEL_MIN(gradient, lambda);
        }
}

static void follow_path(precision_path *path, double rank_penalty)
{
    gsel_latent *latent = path->latent;
    double largest = latent ? gsel_latent_reset(latent) : gsel_graphical_reset(path->sparse);
    int lump = latent ? (path->p + 3) / 4 : 1; /* parameters that can arrive at a time */
    gsel_penalties penalties = gsel_penalties_start(path->tuning, GSEL_MAX(largest, least_largest),
                                                    last_share, PATH_STEPS, lump * log(path->n));
    memset(path->scores, 0, gsel_pairs(path->p) * sizeof *path->scores);

    double earlier_best = path->best;
    for (double previous = penalties.lambda; gsel_penalties_next(&penalties);
         previous = penalties.lambda) {
        solution found =
            solve(path, penalties.lambda, fmin(penalties.lambda / previous, 1), rank_penalty);
        if (path->sparse->stopped)
            return;
        if (offer(path, &penalties, found) && latent) {
            gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "rank_penalty",
                                     rank_penalty);
            gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "rank", latent->rank);
        }
    }
    if (path->best < earlier_best)
        keep_scores(path, penalties.lambda);
}

/* With latent variables, one path for each penalty on their rank. */
static gsel_status follow_paths(precision_path *path, const gsel_job *job, gsel_error *err)
{
    path->sparse->monitor = job->monitor;
    double fixed = path->latent ? gsel_settings_number(job->settings, "rank_penalty") : 0;
    size_t paths = isnan(fixed) ? GSEL_COUNT(tried_rank_penalties) : 1;
    for (size_t k = 0; k < paths; k++) {
        follow_path(path, isnan(fixed) ? tried_rank_penalties[k] : fixed);
        if (path->sparse->stopped)
            return gsel_fail(err, GSEL_STOPPED, "stopped on request");
    }
    gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "converged", path->converged);
    if (isinf(path->best))
        return gsel_fail(err, GSEL_NO_FIT,
                         "the precision matrix is singular at this penalty; give a larger lambda");
    return GSEL_OK;
}

static double *correlate(const gsel_data *data, int given, gsel_arena *arena)
{
    int size = given + data->shape.p;
    double *sample = GSEL_NEW(arena, double, (size_t)size *size);
    gsel_arena scratch = {0};
    const double *columns = gsel_standard_columns(data, given > 0, &scratch);
    arena->failed |= scratch.failed;
    if (!arena->failed)
        gsel_correlate(columns, size, data->shape.n, sample);
    gsel_arena_free(&scratch);
    return sample;
}

gsel_status gsel_precision_path_fit(const gsel_job *job, bool with_covariates,
                                    gsel_estimate *estimate, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    gsel_arena arena = {0};
    int given = with_covariates ? shape->covariates : 0, size = given + shape->p;
    precision_path path = {.estimate = estimate,
                           .tuning = gsel_tuning_read(job->settings),
                           .n = (double)shape->n,
                           .p = shape->p,
                           .sample = correlate(job->data, given, &arena),
                           .scores = GSEL_NEW(&arena, double, gsel_pairs(shape->p)),
                           .best = INFINITY,
                           .converged = true};
    gsel_latent model = {0};
    path.sparse = &model.sparse;
    path.latent = gsel_settings_find(job->settings, "rank_penalty") ? &model : NULL;
    if (path.latent)
        model = gsel_latent_new(path.sample, size, job->simd, &arena);
    else
        model.sparse = gsel_graphical_new(path.sample, given, size, job->simd, &arena);

    gsel_estimate_add(estimate, GSEL_EDGE_SELECTED);
    gsel_estimate_add(estimate, GSEL_EDGE_SCORE);
    gsel_estimate_add(estimate, GSEL_EDGE_ESTIMATE);
    if (given < shape->covariates)
        gsel_estimate_note(estimate,
                           "This method ignores the covariates; condit adjusts for them.");
    arena.failed |= estimate->arena.failed;
    gsel_status status =
        arena.failed ? gsel_arena_check(&arena, err) : follow_paths(&path, job, err);
    gsel_arena_free(&arena);
    return status;
}
