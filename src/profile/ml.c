/* profile-ml: maximum likelihood under a given profile graph. */
#include <string.h>

#include "profile/likelihood.h"
#include "profile/vertices.h"

static const gsel_setting settings[] = {
    {"structure", GSEL_GRAPH, NULL, .choices = "complete, empty",
     .help = "the edges present in each group; it must be given"},
    {0},
};

static gsel_status check(const gsel_shape *shape, const gsel_settings *given, gsel_error *err)
{
    if (!gsel_settings_find(given, "structure")->text)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the setting structure is needed: a graph file, complete or empty");
    return gsel_sample_check(shape, given, err);
}

static gsel_cost cost(const gsel_shape *shape, const gsel_settings *given)
{
    (void)given;
    double p = shape->p, n = (double)shape->n;
    return (gsel_cost){1e-10 * n * p * (p + 100) + 1e-8 * shape->q * p * p * (p + 50),
                       8 * p * (2 * n + (shape->q + 4) * p)};
}

static gsel_status fit_graph(const gsel_job *job, gsel_estimate *estimate, gsel_arena *arena,
                             gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    size_t count = shape->q * gsel_pairs(shape->p);
    gsel_sample sample;
    gsel_graph graph = job->structure ? *job->structure : gsel_graph_new(shape->p, shape->q, arena);
    double *selected = gsel_estimate_add(estimate, GSEL_EDGE_SELECTED);
    double *weights = gsel_estimate_add(estimate, GSEL_EDGE_ESTIMATE);
    if (gsel_arena_check(&estimate->arena, err) || gsel_sample_check_groups(job->data, err) ||
        gsel_sample_init(&sample, job, arena, err))
        return err->code;
    if (!job->structure)
        memset(graph.edges, gsel_settings_is(job->settings, "structure", "complete"), count);
    for (size_t i = 0; i < count; i++)
        selected[i] = graph.edges[i];

    bool converged;
    if (gsel_likelihood_fit(&sample, &graph, true, weights, &converged, estimate, err))
        return err->code;
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "converged", converged);
    if (shape->q == 1)
        return GSEL_OK;
    gsel_estimate_note(estimate, "The circles are the fewest that the graph allows; the fit gives "
                                 "every group its own means and covariances.");
    return gsel_vertices_complete(&graph, gsel_job_reading(job), estimate, err);
}

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_status status = fit_graph(job, estimate, &arena, err);
    gsel_arena_free(&arena);
    return status;
}

const gsel_method gsel_profile_ml = {
    .name = "profile-ml",
    .summary =
        "Gaussian maximum likelihood under a given profile graph, with its test, AIC and BIC",
    .revision = 1,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_groups = true,
    .takes_covariates = true,
    .settings = {settings, gsel_reading_settings},
    .check = check,
    .cost = cost,
    .fit = fit,
};
