/* A path of penalties for each penalty on the rank. */
#include "base/numeric.h"
#include "lasso/latent.h"
#include "lasso/precision_path.h"

static const double tried_rank_penalties[] = {1, 0.5, 0.25};

static gsel_status follow_path(gsel_precision_path *path, gsel_latent *model, double rank_penalty)
{
    int p = model->size;
    gsel_penalties penalties =
        gsel_precision_path_begin(path, gsel_latent_reset(model), (p + 3) / 4);
    for (double previous = penalties.lambda; gsel_penalties_next(&penalties);
         previous = penalties.lambda) {
        gsel_latent_shrink(model, fmin(penalties.lambda / previous, 1));
        double mu = rank_penalty * penalties.lambda * sqrt(p);
        path->converged &= gsel_latent_solve(model, penalties.lambda, mu, GSEL_PRECISION_TOLERANCE);
        if (model->sparse.stopped)
            return GSEL_STOPPED;
        double loadings = model->rank * (p - (model->rank - 1) / 2.0);
        if (gsel_precision_path_offer(path, &penalties, &model->sparse, model->loss, loadings)) {
            gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "rank_penalty",
                                     rank_penalty);
            gsel_estimate_set_scalar(path->estimate, GSEL_DIAGNOSTICS, "rank", model->rank);
        }
    }
    gsel_precision_path_end(path, &penalties, &model->sparse);
    return GSEL_OK;
}

gsel_status gsel_lowrank_fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_precision_path path;
    gsel_status status = gsel_precision_path_init(&path, job, false, estimate, err);
    if (status != GSEL_OK)
        return gsel_precision_path_finish(&path, status, err);

    gsel_latent model = gsel_latent_new(path.sample, path.size, job->simd, &path.arena);
    status = gsel_arena_check(&path.arena, err);
    model.sparse.monitor = job->monitor;
    double fixed = gsel_settings_number_or(job->settings, "rank_penalty", NAN);
    size_t paths = isnan(fixed) ? GSEL_COUNT(tried_rank_penalties) : 1;
    for (size_t k = 0; k < paths && status == GSEL_OK; k++)
        status = follow_path(&path, &model, isnan(fixed) ? tried_rank_penalties[k] : fixed);
    return gsel_precision_path_finish(&path, status, err);
}
