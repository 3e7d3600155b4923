#include "lasso/precision_path.h"

#include <string.h>

#include "base/numeric.h"
#include "lasso/standard.h"

enum { PATH_STEPS = 30 };

static const double last_share = 0.05, least_largest = 1e-3;

gsel_status gsel_precision_path_init(gsel_precision_path *path, const gsel_job *job,
                                     bool with_covariates, gsel_estimate *estimate, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    int given = with_covariates ? shape->covariates : 0, size = given + shape->p;
    *path = (gsel_precision_path){.job = job,
                                  .estimate = estimate,
                                  .tuning = gsel_tuning_read(job->settings),
                                  .given = given,
                                  .size = size,
                                  .best = INFINITY,
                                  .converged = true};
    path->sample = GSEL_NEW(&path->arena, double, (size_t)size *size);
    path->scores = GSEL_NEW(&path->arena, double, gsel_pairs(shape->p));
    gsel_estimate_add(estimate, GSEL_EDGE_SELECTED);
    gsel_estimate_add(estimate, GSEL_EDGE_SCORE);
    gsel_estimate_add(estimate, GSEL_EDGE_ESTIMATE);
    if (given < shape->covariates)
        gsel_estimate_note(estimate,
                           "This method ignores the covariates; condit adjusts for them.");

    gsel_arena scratch = {0};
    const double *columns = gsel_standard_columns(job->data, with_covariates, &scratch);
    path->arena.failed |= scratch.failed || estimate->arena.failed;
    if (!path->arena.failed)
        gsel_correlate(columns, size, shape->n, path->sample);
    gsel_arena_free(&scratch);
    return gsel_arena_check(&path->arena, err);
}

gsel_penalties gsel_precision_path_begin(gsel_precision_path *path, double largest, int lump)
{
    const gsel_shape *shape = &path->job->data->shape;
    memset(path->scores, 0, gsel_pairs(shape->p) * sizeof *path->scores);
    path->leads = false;
    return gsel_penalties_start(path->tuning, GSEL_MAX(largest, least_largest), last_share,
                                PATH_STEPS, lump * log((double)shape->n));
}

static void keep(gsel_precision_path *path, const gsel_graphical *model)
{
    int p = path->size - path->given;
    double *selected = path->estimate->fields[GSEL_EDGE_SELECTED];
    double *partial = path->estimate->fields[GSEL_EDGE_ESTIMATE];
    for (int u = 0; u < p; u++)
        for (int v = u + 1; v < p; v++) {
            double entry = gsel_graphical_precision(model, u, v);
            *selected++ = entry != 0;
            *partial++ = entry == 0 ? 0 : -entry / sqrt(model->scales[u] * model->scales[v]);
        }
}

/* With no more rows than columns, a dense graph's likelihood grows without bound as the penalty
 * falls, and would outweigh any count of parameters. So the criterion judges only graphs in which
 * a variable's neighbours and covariates take, on average, at most half of its degrees of freedom.
 */
static bool too_dense(const gsel_precision_path *path, const gsel_graphical *model)
{
    double n = (double)path->job->data->shape.n, p = path->size - path->given;
    double regressors = (2 * (double)model->edges + (double)model->effects) / p;
    return isnan(path->tuning.lambda) && n <= path->size && regressors > (n - 1) / 2;
}

bool gsel_precision_path_offer(gsel_precision_path *path, gsel_penalties *penalties,
                               const gsel_graphical *model, double loss, double others)
{
    int p = path->size - path->given;
    double *score = path->scores;
    for (int u = 0; u < p; u++)
        for (int v = u + 1; v < p; v++, score++)
            if (*score == 0 && gsel_graphical_precision(model, u, v) != 0)
                *score = penalties->lambda;

    double n = (double)path->job->data->shape.n, edges = (double)model->edges;
    if (too_dense(path, model)) {
        penalties->over |= !path->tuning.full_path;
        return false;
    }
    double complexity =
        (edges + others) * log(n) + (path->tuning.extended ? 2 * edges * log(p) : 0);
    if (!gsel_penalties_offer(penalties, n * loss, complexity) ||
        !(n * loss + complexity < path->best))
        return false;
    path->best = n * loss + complexity;
    path->leads = true;
    keep(path, model);
    gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "lambda", penalties->lambda);
    gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "criterion", path->best);
    return true;
}

/* A pair that was never selected ranks by how near its gradient came to the last lambda. */
void gsel_precision_path_end(gsel_precision_path *path, const gsel_penalties *penalties,
                             const gsel_graphical *model)
{
    double *kept = path->estimate->fields[GSEL_EDGE_SCORE];
    const double *score = path->scores;
    for (size_t u = path->given, size = path->size; u < size && path->leads; u++)
        for (size_t cell = u * size + u + 1; cell < (u + 1) * size; cell++, score++) {
            double gradient = fabs(model->sample[cell] - model->covariance[cell]);
            *kept++ = *score > 0 ? *score : GSEL_MIN(gradient, penalties->lambda);
        }
}

gsel_status gsel_precision_path_finish(gsel_precision_path *path, gsel_status status,
                                       gsel_error *err)
{
    gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "converged", path->converged);
    gsel_arena_free(&path->arena);
    if (status == GSEL_STOPPED)
        return gsel_fail(err, status, "stopped on request");
    if (status == GSEL_OK && isinf(path->best))
        return gsel_fail(err, GSEL_NO_FIT,
                         "the precision matrix is singular at this penalty; give a larger lambda");
    return status;
}

static gsel_status follow_path(gsel_precision_path *path, gsel_graphical *model)
{
    model->monitor = path->job->monitor;
    gsel_penalties penalties = gsel_precision_path_begin(path, gsel_graphical_reset(model), 1);
    for (double previous = penalties.lambda; gsel_penalties_next(&penalties);
         previous = penalties.lambda) {
        gsel_graphical_shrink(model, path->sample, fmin(penalties.lambda / previous, 1));
        path->converged &= gsel_graphical_solve(model, penalties.lambda, GSEL_PRECISION_TOLERANCE);
        if (model->stopped)
            return GSEL_STOPPED;
        /* Rescaling a solution cannot improve it, so its trace and penalty add up to its order. */
        double trace = path->size - path->given - penalties.lambda * model->absolute_sum;
        gsel_precision_path_offer(path, &penalties, model, trace - model->log_det,
                                  (double)model->effects);
    }
    gsel_precision_path_end(path, &penalties, model);
    return GSEL_OK;
}

gsel_status gsel_precision_path_fit(const gsel_job *job, bool with_covariates,
                                    gsel_estimate *estimate, gsel_error *err)
{
    gsel_precision_path path;
    gsel_status status = gsel_precision_path_init(&path, job, with_covariates, estimate, err);
    if (status == GSEL_OK) {
        gsel_graphical model =
            gsel_graphical_new(path.sample, path.given, path.size, job->simd, &path.arena);
        status =
            path.arena.failed ? gsel_arena_check(&path.arena, err) : follow_path(&path, &model);
    }
    return gsel_precision_path_finish(&path, status, err);
}
