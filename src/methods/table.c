#include "methods/table.h"

#include <strings.h>

#include "base/spelling.h"
#include "compare/dependent_rows.h"
#include "methods/each_group.h"

#define GSEL_METHOD(method) extern const gsel_method method;
#include "methods/list.h"
#undef GSEL_METHOD

#define GSEL_METHOD(method) &method,
const gsel_method *const gsel_methods[] = {
#include "methods/list.h"
    NULL};

gsel_status gsel_method_find(const char *name, const gsel_method **method, gsel_error *err)
{
    gsel_spelling spelling = {.typed = name};
    for (const gsel_method *const *entry = gsel_methods; *entry; entry++) {
        if (strcasecmp((*entry)->name, name) == 0) {
            *method = *entry;
            return GSEL_OK;
        }
        gsel_spelling_offer(&spelling, (*entry)->name);
    }
    return gsel_fail(err, GSEL_BAD_INPUT, "unknown method '%s'; did you mean '%s'?", name,
                     spelling.nearest);
}

const gsel_method *gsel_method_for(const gsel_method *method, const gsel_data *data)
{
    bool is_categorical = gsel_data_find_type(data, GSEL_TYPE_CONTINUOUS) < 0 &&
                          (gsel_data_find_type(data, GSEL_TYPE_ORDINAL) < 0 ||
                           gsel_data_find_type(data, GSEL_TYPE_NOMINAL) >= 0);
    return method->for_categories && is_categorical ? method->for_categories : method;
}

/* The same, where the types are not known yet. */
static const gsel_method *method_for_shape(const gsel_method *method, const gsel_shape *shape)
{
    return method->for_categories && shape->kind == GSEL_BINARY ? method->for_categories : method;
}

static bool fits_each_group(const gsel_method *method, const gsel_shape *shape)
{
    return shape->q > 1 && !method->takes_groups;
}

gsel_cost gsel_method_cost(const gsel_method *method, const gsel_shape *shape,
                           const gsel_settings *settings)
{
    method = method_for_shape(method, shape);
    return fits_each_group(method, shape) ? gsel_each_group_cost(method, shape, settings)
                                          : method->cost(shape, settings);
}

gsel_status gsel_method_check(const gsel_method *method, const gsel_shape *shape, bool missing,
                              const gsel_settings *settings, gsel_error *err)
{
    method = method_for_shape(method, shape);
    const char *problem = NULL;
    if (shape->kind != method->kind && !method->takes_any_type)
        problem = method->kind == GSEL_BINARY ? "needs binary data, and these are continuous"
                                              : "needs continuous data, and these are binary";
    else if (shape->covariates > 0 && !method->takes_covariates)
        problem = "cannot adjust for covariates";
    else if (missing && !method->takes_missing)
        problem = "needs complete rows, and these data have missing values";
    if (problem)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s %s; `graphsel methods` lists the alternatives",
                         method->name, problem);
    gsel_status status = GSEL_OK;
    if (fits_each_group(method, shape))
        status = gsel_each_group_check(method, shape, settings, err);
    else if (method->check)
        status = method->check(shape, settings, err);
    return status == GSEL_OK ? status : gsel_fail_at(err, "%s", method->name);
}

gsel_status gsel_method_check_data(const gsel_method *method, const gsel_data *data,
                                   const gsel_settings *settings, gsel_error *err)
{
    method = gsel_method_for(method, data);
    int nominal = gsel_data_find_type(data, GSEL_TYPE_NOMINAL);
    if (nominal >= 0 && method->for_categories)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s cannot take the nominal variable '%s' with the continuous '%s'; leave "
                         "out one kind, or use mixed",
                         method->name, data->names[nominal],
                         data->names[gsel_data_find_type(data, GSEL_TYPE_CONTINUOUS)]);
    if (nominal >= 0 && !method->takes_any_type)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s cannot take the nominal variable '%s'; leave it out, or use mixed",
                         method->name, data->names[nominal]);
    if (data->row_weights && !method->takes_row_weights)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s cannot use row weights; mixed can", method->name);
    if (data->subjects && !method->takes_subjects)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s cannot allow for a subject's repeated rows; the default method can",
                         method->name);
    bool missing = !method->takes_missing && gsel_data_missing(data) > 0;
    gsel_status status = gsel_method_check(method, &data->shape, missing, settings, err);
    if (status == GSEL_OK && fits_each_group(method, &data->shape))
        status = gsel_each_group_check_sizes(method, data, settings, err);
    return status;
}

static bool takes_levels_as_numbers(const gsel_method *method, const gsel_data *data)
{
    return method->kind == GSEL_CONTINUOUS && !method->takes_any_type &&
           (gsel_data_find_type(data, GSEL_TYPE_ORDINAL) >= 0 ||
            gsel_data_find_type(data, GSEL_TYPE_BINARY) >= 0);
}

gsel_status gsel_method_run(const gsel_method *method, const gsel_job *job, gsel_estimate *estimate,
                            gsel_error *err)
{
    method = gsel_method_for(method, job->data);
    const gsel_shape *shape = &job->data->shape;
    *estimate = (gsel_estimate){.shape = *shape};
    gsel_status status = gsel_method_check_data(method, job->data, job->settings, err);
    if (status != GSEL_OK)
        return status;

    gsel_job own = *job;
    own.stream = gsel_settings_stream(job->settings, gsel_stream_named(job->stream, method->name));
    if (!method->spans_ranks)
        own.team = GSEL_TEAM_OF(job->team.threads);
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "rows_used", (double)shape->n);
    if (takes_levels_as_numbers(method, job->data))
        gsel_estimate_note(estimate,
                           method->for_categories
                               ? "Ordinal and binary variables are taken as continuous. To fit a "
                                 "table of categories, make every variable binary or nominal."
                               : "This method takes ordinal and binary variables as continuous, "
                                 "which can make groups seem to differ; mixed does not.");
    if (job->data->subjects)
        status = gsel_team_agree(&job->team, gsel_allow_for_subjects(&own, estimate, err), err);
    if (status == GSEL_OK && (method->spans_ranks || job->team.rank == 0))
        status = fits_each_group(method, shape) ? gsel_each_group_fit(method, &own, estimate, err)
                                                : method->fit(&own, estimate, err);
    if (status == GSEL_OK)
        status = gsel_arena_check(&estimate->arena, err);
    return gsel_team_agree(&job->team, status, err);
}
