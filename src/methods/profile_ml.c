/* profile-ml: maximum likelihood under a given profile graph, and its test within a larger one. */
#include <string.h>

#include "categorical/fit.h"
#include "profile/likelihood.h"
#include "profile/vertices.h"

static const gsel_setting settings[] = {
    {"structure", GSEL_GRAPH, NULL, .choices = "complete, empty",
     .help = "the edges present in each group; it must be given"},
    {"against", GSEL_GRAPH, "complete", .choices = "complete",
     .help = "the larger graph that the test compares it with"},
    {"resamples", GSEL_INTEGER, NULL, 0, 1e6,
     .help = "for the p-value of categorical data, where 0 takes the chi-square distribution; by "
             "default 0 if every cell has enough rows, and otherwise 199 to 999"},
    {"counts", GSEL_FLAG, "false",
     .help = "whether to keep every cell's observed and fitted count, which reveal the data"},
    {0},
};

static gsel_status check_structure(const gsel_settings *given, gsel_error *err)
{
    if (!gsel_settings_find(given, "structure")->text)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the setting structure is needed: a graph file, complete or empty");
    return GSEL_OK;
}

/* The setting's file, if it names one. Check the arena before use. */
static gsel_graph graph_of(const gsel_job *job, const char *setting, const gsel_graph *file,
                           gsel_arena *arena)
{
    const gsel_shape *shape = &job->data->shape;
    gsel_graph graph = file ? *file : gsel_graph_new(shape->p, shape->q, arena);
    if (!file && graph.edges)
        memset(graph.edges, gsel_settings_is(job->settings, setting, "complete"),
               shape->q * gsel_pairs(shape->p));
    return graph;
}

static gsel_status check_nested(const gsel_data *data, const gsel_graph *graph,
                                const gsel_graph *larger, gsel_error *err)
{
    size_t pairs = gsel_pairs(graph->p);
    for (size_t i = 0; i < graph->q * pairs; i++) {
        if (!graph->edges[i] || larger->edges[i])
            continue;
        int ends[2];
        gsel_pair_ends(graph->p, i % pairs, ends);
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the graphs are not nested: in group %s, structure joins %s and %s, and "
                         "against does not; fit each alone, and compare their aic or bic",
                         data->group_names[i / pairs], data->names[ends[0]], data->names[ends[1]]);
    }
    return GSEL_OK;
}

typedef gsel_status model_fit(const gsel_job *job, const gsel_graph *graph,
                              const gsel_graph *larger, gsel_estimate *estimate, gsel_error *err);

static gsel_status fit_graph(model_fit *fit, const gsel_job *job, gsel_estimate *estimate,
                             gsel_arena *arena, gsel_error *err)
{
    gsel_graph graph = graph_of(job, "structure", job->structure, arena);
    gsel_graph larger = graph_of(job, "against", job->against, arena);
    double *selected = gsel_estimate_add(estimate, GSEL_EDGE_SELECTED);
    if (gsel_arena_check(arena, err) || gsel_arena_check(&estimate->arena, err) ||
        check_nested(job->data, &graph, &larger, err) || fit(job, &graph, &larger, estimate, err))
        return err->code;
    for (size_t i = 0; i < graph.q * gsel_pairs(graph.p); i++)
        selected[i] = graph.edges[i];
    if (job->against)
        gsel_estimate_note(estimate, "df, lrt and p_value compare the graph with the larger one in "
                                     "against, and not with the saturated model.");
    if (graph.q == 1)
        return GSEL_OK;
    gsel_estimate_note(estimate, "The circles are the fewest that the graph allows; the fit gives "
                                 "every group its own distribution.");
    return gsel_vertices_complete(&graph, gsel_job_reading(job), estimate, err);
}

static gsel_status fit_by(model_fit *fit, const gsel_job *job, gsel_estimate *estimate,
                          gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_status status = fit_graph(fit, job, estimate, &arena, err);
    gsel_arena_free(&arena);
    return status;
}

static gsel_status check_categorical(const gsel_shape *shape, const gsel_settings *given,
                                     gsel_error *err)
{
    return check_structure(given, err) ? err->code : gsel_categorical_check(shape, err);
}

static gsel_status fit_categorical(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    return fit_by(gsel_categorical_fit, job, estimate, err);
}

static const gsel_method for_categories = {
    .name = "profile-ml",
    .kind = GSEL_BINARY,
    .weight_scale = "a partial correlation, which has a sign only between binary variables",
    .takes_any_type = true,
    .takes_groups = true,
    .takes_missing = true,
    .settings = {settings, gsel_reading_settings},
    .check = check_categorical,
    .cost = gsel_categorical_cost,
    .fit = fit_categorical,
};

static gsel_status check_gaussian(const gsel_shape *shape, const gsel_settings *given,
                                  gsel_error *err)
{
    bool resamples = gsel_settings_find(given, "resamples")->text;
    if (resamples || gsel_settings_number(given, "counts"))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s is for binary and nominal variables, and these are taken as "
                         "continuous",
                         resamples ? "resamples" : "counts");
    return check_structure(given, err) ? err->code : gsel_sample_check(shape, given, err);
}

static gsel_cost gaussian_cost(const gsel_shape *shape, const gsel_settings *given)
{
    (void)given;
    double p = shape->p, n = (double)shape->n;
    return (gsel_cost){1e-10 * n * p * (p + 100) + 1e-8 * shape->q * p * p * (p + 50),
                       8 * p * (2 * n + (shape->q + 4) * p)};
}

static gsel_status fit_gaussian(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    return fit_by(gsel_likelihood_test, job, estimate, err);
}

const gsel_method gsel_profile_ml = {
    .name = "profile-ml",
    .summary = "maximum likelihood under a given profile graph, with its test, AIC and BIC",
    .revision = 1,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_groups = true,
    .takes_covariates = true,
    .settings = {settings, gsel_reading_settings},
    .for_categories = &for_categories,
    .check = check_gaussian,
    .cost = gaussian_cost,
    .fit = fit_gaussian,
};
