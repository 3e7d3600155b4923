#include "methods/each_group.h"

#include <string.h>

#include "base/numeric.h"
#include "evidence/bayes_factor.h"

static gsel_shape shape_of_one(gsel_shape shape, size_t rows)
{
    shape.q = 1;
    shape.n = rows;
    return shape;
}

gsel_status gsel_each_group_check(const gsel_method *method, const gsel_shape *shape,
                                  const gsel_settings *settings, gsel_error *err)
{
    if (gsel_settings_find(settings, "graph") && gsel_settings_is(settings, "graph", "dag"))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "graph=dag fits one group, and these data have several; fit each group to "
                         "a file of its own");
    gsel_shape one = shape_of_one(*shape, shape->n / shape->q);
    return method->check ? method->check(&one, settings, err) : GSEL_OK;
}

gsel_status gsel_each_group_check_sizes(const gsel_method *method, const gsel_data *data,
                                        const gsel_settings *settings, gsel_error *err)
{
    for (int x = 0; method->check && x < data->shape.q; x++) {
        gsel_shape one = shape_of_one(data->shape, gsel_data_rows(data, x));
        if (method->check(&one, settings, err))
            return gsel_fail_at(err, "%s: group %s", method->name, data->group_names[x]);
    }
    return GSEL_OK;
}

gsel_cost gsel_each_group_cost(const gsel_method *method, const gsel_shape *shape,
                               const gsel_settings *settings)
{
    const double kept_per_pair = 64; /* bytes of each group's results */
    gsel_shape one = shape_of_one(*shape, shape->n / shape->q);
    gsel_cost cost = method->cost(&one, settings);
    double copy = sizeof(double) * (double)shape->n * (shape->p + shape->covariates);
    return (gsel_cost){shape->q * cost.seconds,
                       cost.bytes + copy + kept_per_pair * shape->q * (double)gsel_pairs(shape->p)};
}

static void *copy_rows(const gsel_data *data, int group, const void *columns, int count,
                       size_t size, gsel_arena *arena)
{
    size_t rows = gsel_data_rows(data, group);
    char *copy = columns ? gsel_arena_alloc(arena, count * rows, size) : NULL;
    for (size_t j = 0; copy && j < (size_t)count; j++)
        memcpy(copy + j * rows * size,
               (const char *)columns + (j * data->shape.n + data->group_start[group]) * size,
               rows * size);
    return copy;
}

/* Borrows the names and types. Check its arena before use. */
static gsel_data group_alone(const gsel_data *data, int group)
{
    gsel_data one = *data;
    one.shape = shape_of_one(data->shape, gsel_data_rows(data, group));
    one.group_start[1] = one.shape.n;
    one.group_names += group;
    one.grouping = (gsel_grouping){.factors = 1, .names = {"group"}};
    one.arena = (gsel_arena){0};
    int p = data->shape.p, covariates = data->shape.covariates;
    one.binary = copy_rows(data, group, data->binary, p, sizeof(uint8_t), &one.arena);
    one.values = copy_rows(data, group, data->values, p, sizeof(double), &one.arena);
    one.row_weights = copy_rows(data, group, data->row_weights, 1, sizeof(double), &one.arena);
    one.covariates =
        copy_rows(data, group, data->covariates, covariates, sizeof(double), &one.arena);
    return one;
}

/* What the caller hears of one group's fit. */
typedef struct relay {
    const gsel_job *job;
    int group;
} relay;

static bool relay_stop(void *context)
{
    const gsel_monitor *monitor = &((relay *)context)->job->monitor;
    return monitor->stop && monitor->stop(monitor->context);
}

static void relay_progress(void *context, double fraction)
{
    const relay *from = context;
    const gsel_monitor *monitor = &from->job->monitor;
    if (monitor->progress)
        monitor->progress(monitor->context, (from->group + fraction) / from->job->data->shape.q);
}

static gsel_status fit_group(const gsel_method *method, const gsel_job *job, int group,
                             gsel_estimate *estimate, gsel_error *err)
{
    gsel_data data = group_alone(job->data, group);
    gsel_job own = *job;
    own.data = &data;
    own.stream = gsel_stream_numbered(job->stream, group);
    own.monitor = (gsel_monitor){&(relay){job, group}, relay_stop, .progress = relay_progress};
    estimate->shape = data.shape;

    gsel_status status = gsel_team_agree(&job->team, gsel_arena_check(&data.arena, err), err);
    if (status == GSEL_OK)
        status = method->fit(&own, estimate, err);
    if (status == GSEL_OK)
        status = gsel_arena_check(&estimate->arena, err);
    if (status == GSEL_NO_FIT || status == GSEL_BAD_INPUT)
        gsel_fail_at(err, "group %s", data.group_names[0]);
    gsel_data_free(&data);
    return gsel_team_agree(&job->team, status, err);
}

/* A covariate is a predictor if it is one in any group, and its effect is the groups' mean. */
static bool takes_largest(gsel_field field)
{
    return field == GSEL_PREDICTOR_SELECTED || field == GSEL_PREDICTOR_PROBABILITY ||
           field == GSEL_PREDICTOR_BEST || field == GSEL_EFFECT_PROBABILITY;
}

static void join_field(const gsel_estimate *parts, gsel_field field, gsel_estimate *estimate)
{
    int q = estimate->shape.q;
    bool by_group = gsel_field_layouts[field].axes[0] == GSEL_AXIS_GROUP;
    if (!by_group && !takes_largest(field) && field != GSEL_EFFECT_ESTIMATE)
        return;
    for (int x = 0; x < q; x++)
        if (!parts[x].fields[field])
            return;
    double *joined = gsel_estimate_add(estimate, field);
    size_t length = gsel_estimate_field_length(parts, field);
    for (int x = 0; joined && x < q; x++) {
        const double *own = parts[x].fields[field];
        if (by_group)
            memcpy(joined + x * length, own, length * sizeof *own);
        for (size_t i = 0; !by_group && i < length; i++)
            joined[i] = takes_largest(field) ? fmax(joined[i], own[i]) : joined[i] + own[i] / q;
    }
}

/* Those diagnostics of which the largest is the worst. */
static bool is_worst_if_largest(const char *name)
{
    static const char *const names[] = {"spread_ratio", "rhat",    "max_mcse",     "sweeps",
                                        "burn_in",      "hit_cap", "sweeps_needed"};
    for (size_t i = 0; i < GSEL_COUNT(names); i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

/* Any other value that differs between the groups, such as a penalty, is listed in a note. */
static void join_scalar(const gsel_estimate *parts, gsel_scalar first, const gsel_data *data,
                        gsel_estimate *estimate)
{
    double least = first.value, largest = first.value;
    const char *listed = gsel_arena_printf(&estimate->arena, "By group, %s is", first.name);
    for (int x = 0; listed && x < data->shape.q; x++) {
        double value = gsel_estimate_scalar(&parts[x], first.name);
        least = fmin(least, value);
        largest = fmax(largest, value);
        listed = gsel_arena_printf(&estimate->arena, "%s %.6g in %s%s", listed, value,
                                   data->group_names[x], x + 1 < data->shape.q ? "," : ".");
    }
    if (strcmp(first.name, "converged") == 0)
        gsel_estimate_set_scalar(estimate, first.table, first.name, least);
    else if (is_worst_if_largest(first.name) || !(least < largest))
        gsel_estimate_set_scalar(estimate, first.table, first.name, largest);
    else
        gsel_estimate_note(estimate, listed);
}

static bool has_note(const gsel_estimate *part, const char *line)
{
    return part->notes && strstr(part->notes, line);
}

/* A note that every group has is given once. */
static void join_notes(const gsel_estimate *parts, const gsel_data *data, gsel_estimate *estimate)
{
    gsel_arena *arena = &estimate->arena;
    for (int x = 0; x < data->shape.q; x++) {
        char *rest = parts[x].notes ? gsel_arena_printf(arena, "%s", parts[x].notes) : NULL;
        for (const char *line; (line = strsep(&rest, "\n")) && *line;) {
            bool is_common = true;
            for (int h = 0; h < data->shape.q; h++)
                is_common &= has_note(&parts[h], line);
            if (!is_common)
                line = gsel_arena_printf(arena, "Group %s: %s", data->group_names[x], line);
            if (!is_common || x == 0)
                gsel_estimate_note(estimate, line);
        }
    }
}

/* The groups' posteriors are independent, so any pairing of their draws is a joint draw. */
static void join_draws(const gsel_estimate *parts, gsel_estimate *estimate)
{
    int q = estimate->shape.q;
    size_t count = SIZE_MAX, weights = 0;
    for (int x = 0; x < q; x++)
        count = GSEL_MIN(count, parts[x].draws.count);
    if (count == 0)
        return;
    for (int x = 0; x < q; x++)
        weights += parts[x].draws.starts[parts[x].draws.count];
    gsel_graph_draws joined = {count, GSEL_NEW(&estimate->arena, size_t, count + 1),
                               GSEL_NEW(&estimate->arena, gsel_drawn_weight, weights)};
    if (estimate->arena.failed)
        return;
    for (size_t draw = 0, next = 0; draw < count; draw++) {
        for (int x = 0; x < q; x++) {
            const gsel_graph_draws *own = &parts[x].draws;
            const size_t *start = own->starts + draw * own->count / count;
            for (size_t i = start[0]; i < start[1]; i++) {
                joined.weights[next] = own->weights[i];
                joined.weights[next++].group = x;
            }
        }
        joined.starts[draw + 1] = next;
    }
    estimate->draws = joined;
}

static void join_likelihoods(const gsel_estimate *parts, gsel_estimate *estimate)
{
    size_t q = estimate->shape.q, pairs = gsel_pairs(estimate->shape.p);
    for (size_t x = 0; x < q; x++)
        if (!parts[x].likelihoods)
            return;
    gsel_weight_likelihood *joined =
        GSEL_NEW(&estimate->arena, gsel_weight_likelihood, (q * pairs));
    for (size_t x = 0; joined && x < q; x++)
        memcpy(joined + x * pairs, parts[x].likelihoods, pairs * sizeof *joined);
    estimate->likelihoods = joined;
    estimate->is_marginal = parts->is_marginal;
}

static void join(const gsel_estimate *parts, const gsel_data *data, gsel_estimate *estimate)
{
    gsel_estimate_note(estimate, "Each group was fitted apart, so an edge that only some groups "
                                 "have is no evidence that they differ.");
    for (gsel_field field = 0; field < GSEL_FIELDS; field++)
        join_field(parts, field, estimate);
    if (estimate->fields[GSEL_PREDICTOR_SELECTED])
        gsel_estimate_note(estimate, "A predictor is selected if any group selects it, and its "
                                     "probability is the largest of the groups'.");
    join_notes(parts, data, estimate);
    for (int i = 0; i < parts->scalar_count; i++)
        join_scalar(parts, parts->scalars[i], data, estimate);
    join_draws(parts, estimate);
    join_likelihoods(parts, estimate);
}

gsel_status gsel_each_group_fit(const gsel_method *method, const gsel_job *job,
                                gsel_estimate *estimate, gsel_error *err)
{
    int q = job->data->shape.q;
    gsel_arena arena = {0};
    gsel_estimate *parts = GSEL_NEW(&arena, gsel_estimate, q);
    gsel_status status = gsel_team_agree(&job->team, gsel_arena_check(&arena, err), err);
    for (int x = 0; parts && status == GSEL_OK && x < q; x++)
        status = fit_group(method, job, x, &parts[x], err);
    if (parts && status == GSEL_OK && job->team.rank == 0)
        join(parts, job->data, estimate);
    for (int x = 0; parts && x < q; x++)
        gsel_estimate_free(&parts[x]);
    gsel_arena_free(&arena);
    return status;
}
