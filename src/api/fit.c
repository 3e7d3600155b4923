#include "api/fit.h"

#include <stdlib.h>
#include <string.h>

#include "compare/comparisons.h"
#include "compare/dependent_rows.h"
#include "methods/table.h"
#include "posterior/posterior.h"
#include "posterior/sensitivity.h"

/* mixed fills the gaps in covariates, but keeps them all in, which takes rows. */
static bool has_gaps_in_few_covariates(const gsel_data *data)
{
    enum { ROWS_PER_COVARIATE = 4 };
    const gsel_shape *shape = &data->shape;
    if ((size_t)shape->covariates * shape->q * ROWS_PER_COVARIATE > shape->n)
        return false;
    for (size_t at = 0; at < shape->covariates * shape->n; at++)
        if (isnan(data->covariates[at]))
            return true;
    return false;
}

static const char *default_method(const gsel_data *data)
{
    if (data->row_weights)
        return "mixed";
    if (data->shape.kind == GSEL_BINARY)
        return data->shape.covariates > 0 ? "mixed" : "adaptive";
    for (int i = 0; i < data->shape.p; i++)
        if (data->variables[i].type != GSEL_TYPE_CONTINUOUS)
            return "mixed";
    return has_gaps_in_few_covariates(data) ? "mixed" : "profile-bayes";
}

static bool is_cancelled(void *fit)
{
    return ((gsel_fit *)fit)->cancelled;
}

gsel_status gsel_fit_create(const gsel_data *data, const char *method, gsel_fit **fit,
                            gsel_error *err)
{
    gsel_fit *made = calloc(1, sizeof *made);
    *fit = NULL;
    if (!made)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    if (gsel_method_find(method ? method : default_method(data), &made->method, err) ||
        gsel_settings_init(&made->settings, made->method->settings, &made->arena, err)) {
        gsel_fit_destroy(made);
        return err->code;
    }
    made->method = gsel_method_for(made->method, data);
    made->seed = GSEL_DEFAULT_SEED;
    made->job = (gsel_job){.data = data,
                           .settings = &made->settings,
                           .team = GSEL_TEAM_OF(1),
                           .simd = gsel_simd_best(),
                           .wants_weights = true,
                           .wants_posterior = true,
                           .monitor = {.context = made, .stop = is_cancelled}};
    *fit = made;
    return GSEL_OK;
}

void gsel_fit_destroy(gsel_fit *fit)
{
    if (!fit)
        return;
    gsel_estimate_free(&fit->estimate);
    gsel_arena_free(&fit->arena);
    free(fit);
}

const char *gsel_fit_method(const gsel_fit *fit)
{
    return fit->method->name;
}

/* With covariates, a setting that the fit refuses is often meant for obfbf. */
static bool suits_obfbf(gsel_fit *fit, const char *name, const char *value)
{
    const gsel_method *obfbf;
    gsel_settings settings;
    gsel_error ignored = {0};
    return fit->job.data->shape.covariates > 0 && fit->job.data->shape.q == 1 &&
           gsel_method_find("obfbf", &obfbf, &ignored) == GSEL_OK &&
           gsel_settings_init(&settings, obfbf->settings, &fit->arena, &ignored) == GSEL_OK &&
           gsel_settings_set(&settings, name, value, &fit->arena, &ignored) == GSEL_OK;
}

gsel_status gsel_fit_set(gsel_fit *fit, const char *name, const char *value, gsel_error *err)
{
    if (gsel_settings_set(&fit->settings, name, value, &fit->arena, err) != GSEL_OK) {
        if (suits_obfbf(fit, name, value))
            gsel_fail_also(err, err->code, "The method obfbf takes %s=%s; give --method obfbf.",
                           name, value);
        return gsel_fail_at(err, "%s", fit->method->name);
    }
    if (strcmp(name, "structure") == 0)
        fit->job.structure = NULL;
    if (strcmp(name, "against") == 0)
        fit->job.against = NULL;
    return GSEL_OK;
}

gsel_status gsel_fit_set_seed(gsel_fit *fit, int seed, gsel_error *err)
{
    if (seed < 0 || seed > GSEL_MAX_SEED)
        return gsel_fail(err, GSEL_BAD_INPUT, "the seed must be from 0 to %d, not %d",
                         GSEL_MAX_SEED, seed);
    fit->seed = seed;
    return GSEL_OK;
}

gsel_status gsel_fit_set_threads(gsel_fit *fit, int threads, gsel_error *err)
{
    if (threads < 1 || threads > GSEL_MAX_THREADS)
        return gsel_fail(err, GSEL_BAD_INPUT, "threads must be from 1 to %d, not %d",
                         GSEL_MAX_THREADS, threads);
    fit->job.team.threads = threads;
    return GSEL_OK;
}

gsel_status gsel_fit_set_draws(gsel_fit *fit, int draws, gsel_error *err)
{
    if (draws < 0)
        return gsel_fail(err, GSEL_BAD_INPUT, "the number of draws cannot be %d", draws);
    fit->job.draws_saved = draws;
    return GSEL_OK;
}

gsel_status gsel_fit_set_sensitivity(gsel_fit *fit, int wanted, gsel_error *err)
{
    if (wanted && gsel_sensitivity_check(fit->method, &fit->settings, err))
        return err->code;
    fit->job.wants_sensitivity = wanted;
    return GSEL_OK;
}

/* Copies the edges into `graph`, and points the job's `given` at that. */
static gsel_status set_graph(gsel_fit *fit, const char *name, const unsigned char *edges,
                             gsel_graph *graph, const gsel_graph **given, gsel_error *err)
{
    if (!gsel_settings_find(&fit->settings, name))
        return gsel_fail(err, GSEL_BAD_INPUT, "%s takes no structure", fit->method->name);
    const gsel_shape *shape = &fit->job.data->shape;
    if (!graph->edges)
        *graph = gsel_graph_new(shape->p, shape->q, &fit->arena);
    if (gsel_arena_check(&fit->arena, err) ||
        (!gsel_settings_file(&fit->settings, name) && gsel_fit_set(fit, name, "(given)", err)))
        return err->code;
    for (size_t slot = 0; slot < shape->q * gsel_pairs(shape->p); slot++)
        graph->edges[slot] = edges[slot] != 0;
    *given = graph;
    return GSEL_OK;
}

gsel_status gsel_fit_set_structure(gsel_fit *fit, const unsigned char *edges, gsel_error *err)
{
    return set_graph(fit, "structure", edges, &fit->structure, &fit->job.structure, err);
}

gsel_status gsel_fit_set_against(gsel_fit *fit, const unsigned char *edges, gsel_error *err)
{
    return set_graph(fit, "against", edges, &fit->against, &fit->job.against, err);
}

static gsel_status describe_posterior(gsel_fit *fit, gsel_error *err)
{
    const gsel_team *team = &fit->job.team;
    gsel_status status = GSEL_OK;
    if (team->rank == 0)
        status = gsel_posterior_report(fit->method, &fit->job, &fit->estimate, err);
    return gsel_team_agree(team, status, err);
}

gsel_status gsel_fit_run(gsel_fit *fit, gsel_error *err)
{
    gsel_estimate_free(&fit->estimate);
    *err = (gsel_error){0};
    bool lacks_structure = gsel_settings_file(&fit->settings, "structure") && !fit->job.structure;
    if (lacks_structure || (gsel_settings_file(&fit->settings, "against") && !fit->job.against))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the library reads no files; give the graph to gsel_fit_set_%s",
                         lacks_structure ? "structure" : "against");
    fit->job.stream = gsel_stream_root(fit->seed, 0);
    gsel_status status = fit->cancelled
                             ? gsel_fail(err, GSEL_STOPPED, "stopped on request")
                             : gsel_method_run(fit->method, &fit->job, &fit->estimate, err);
    if (status == GSEL_OK)
        status = describe_posterior(fit, err);
    if (status == GSEL_OK && fit->job.wants_sensitivity)
        status = gsel_sensitivity_run(fit->method, &fit->job, &fit->estimate, err);
    if (status == GSEL_OK && !fit->job.data->subjects)
        gsel_note_serial_dependence(fit->job.data, &fit->estimate);
    if (status == GSEL_OK && fit->method->compares_groups)
        status = gsel_compare_groups(&fit->job, &fit->estimate, err);
    fit->cancelled = false;
    if (status != GSEL_OK)
        gsel_estimate_free(&fit->estimate);
    return status;
}

void gsel_fit_cancel(gsel_fit *fit)
{
    fit->cancelled = true;
}

const double *gsel_fit_array(const gsel_fit *fit, const char *name, size_t *length)
{
    gsel_field field = 0;
    while (field < GSEL_FIELDS && strcmp(gsel_field_layouts[field].path, name) != 0)
        field++;
    const double *array = field < GSEL_FIELDS ? fit->estimate.fields[field] : NULL;
    if (length)
        *length = array ? gsel_estimate_field_length(&fit->estimate, field) : 0;
    return array;
}

double gsel_fit_value(const gsel_fit *fit, const char *name)
{
    return gsel_estimate_scalar(&fit->estimate, name);
}

const char *gsel_fit_notes(const gsel_fit *fit)
{
    return fit->estimate.notes ? fit->estimate.notes : "";
}
