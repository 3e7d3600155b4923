#include "study/outline.h"

#include <string.h>

#include "base/numeric.h"

const char *const gsel_store_names[] = {"metrics", "means", "estimates"};

/* Combinations of one owner's keys, from key `first` on; stops counting past the limit. */
static size_t combinations(const gsel_outline *outline, int owner, int first)
{
    size_t count = 1;
    for (int key = first; key < outline->key_count && count <= GSEL_MAX_ARMS; key++)
        if (outline->keys[key].method == owner && !outline->keys[key].listed)
            count *= (size_t)outline->keys[key].count;
    return count;
}

bool gsel_outline_count(gsel_outline *outline)
{
    outline->designs = GSEL_MAX(outline->cells, 1) *
                       GSEL_MIN(combinations(outline, GSEL_DATA_KEY, 0), GSEL_MAX_ARMS + 1);
    outline->variants = 0;
    for (int method = 0; method < outline->method_count; method++)
        outline->variants += combinations(outline, method, 0);
    outline->arms = outline->designs * outline->variants;
    return outline->designs <= GSEL_MAX_ARMS && outline->variants <= GSEL_MAX_ARMS &&
           outline->arms <= GSEL_MAX_ARMS &&
           outline->arms * (size_t)outline->replicates <= GSEL_MAX_TASKS;
}

/* Leaves `variant` as a position among that method's own variants. */
static int split_variant(const gsel_outline *outline, size_t *variant)
{
    for (int method = 0;; method++) {
        size_t own = combinations(outline, method, 0);
        if (*variant < own)
            return method;
        *variant -= own;
    }
}

int gsel_outline_metric(const gsel_outline *outline, const char *name)
{
    for (int metric = 0; metric < outline->metric_count; metric++)
        if (strcmp(outline->metric_names[metric], name) == 0)
            return metric;
    return -1;
}

gsel_status gsel_outline_join_metrics(gsel_outline *outline, const gsel_outline *other,
                                      gsel_arena *arena, gsel_error *err)
{
    for (int metric = 0; metric < other->metric_count; metric++) {
        if (gsel_outline_metric(outline, other->metric_names[metric]) >= 0)
            continue;
        const char **names = GSEL_NEW(arena, const char *, outline->metric_count + 1);
        const char *name = gsel_arena_printf(arena, "%s", other->metric_names[metric]);
        if (gsel_arena_check(arena, err) != GSEL_OK)
            return err->code;
        memcpy(names, outline->metric_names, outline->metric_count * sizeof *names);
        names[outline->metric_count++] = name;
        outline->metric_names = names;
    }
    return GSEL_OK;
}

int gsel_outline_method(const gsel_outline *outline, size_t arm)
{
    size_t variant = arm % outline->variants;
    return split_variant(outline, &variant);
}

static int digit(const gsel_outline *outline, size_t combination, int key)
{
    const gsel_swept_key *swept = &outline->keys[key];
    if (swept->listed)
        return swept->listed[combination / combinations(outline, GSEL_DATA_KEY, 0)];
    return (int)(combination / combinations(outline, swept->method, key + 1) % swept->count);
}

int gsel_outline_design_value(const gsel_outline *outline, size_t design, int key)
{
    return outline->keys[key].method == GSEL_DATA_KEY ? digit(outline, design, key) : -1;
}

int gsel_outline_value(const gsel_outline *outline, size_t arm, int key)
{
    if (outline->keys[key].method == GSEL_DATA_KEY)
        return digit(outline, gsel_outline_design(outline, arm), key);
    size_t variant = arm % outline->variants;
    if (split_variant(outline, &variant) != outline->keys[key].method)
        return -1;
    return digit(outline, variant, key);
}

const char *gsel_outline_describe(const gsel_outline *outline, size_t arm, bool data_keys_only,
                                  gsel_arena *arena)
{
    const char *text = "";
    for (int key = 0; key < outline->key_count && text; key++) {
        const gsel_swept_key *swept = &outline->keys[key];
        int value = gsel_outline_value(outline, arm, key);
        if (value >= 0 && *swept->values[value] &&
            (swept->method == GSEL_DATA_KEY || !data_keys_only))
            text = gsel_arena_printf(arena, "%s%s%s=%s", text, *text ? ", " : "", swept->name,
                                     swept->values[value]);
    }
    return text ? text : "";
}

gsel_tasks gsel_shard_tasks(const gsel_outline *outline, size_t arm)
{
    int step = outline->shards, first = (outline->shard + step - (int)(arm % step)) % step;
    return (gsel_tasks){arm, first, step, (outline->replicates + step - 1 - first) / step};
}

size_t gsel_outline_tasks(const gsel_outline *outline)
{
    size_t tasks = 0;
    for (size_t arm = 0; arm < outline->arms; arm++)
        tasks += (size_t)gsel_shard_tasks(outline, arm).count;
    return tasks;
}

gsel_shape gsel_outline_largest_shape(const gsel_outline *outline)
{
    gsel_shape largest = outline->shapes[0];
    for (size_t design = 1; design < outline->designs; design++) {
        const gsel_shape *shape = &outline->shapes[design];
        largest.p = GSEL_MAX(largest.p, shape->p);
        largest.q = GSEL_MAX(largest.q, shape->q);
        largest.covariates = GSEL_MAX(largest.covariates, shape->covariates);
        largest.n = GSEL_MAX(largest.n, shape->n);
    }
    return largest;
}

gsel_status gsel_outline_names(const gsel_outline *outline, size_t design, gsel_data *names,
                               gsel_error *err)
{
    gsel_shape shape = outline->shapes[design];
    *names = (gsel_data){.shape = shape};
    names->names = GSEL_NEW(&names->arena, const char *, shape.p);
    names->group_names = GSEL_NEW(&names->arena, const char *, shape.q);
    names->covariate_names = GSEL_NEW(&names->arena, const char *, shape.covariates);
    if (gsel_arena_check(&names->arena, err) != GSEL_OK)
        return err->code;
    if (outline->design_graphs[design] >= 0) {
        const gsel_named_graph *file = &outline->graphs[outline->design_graphs[design]];
        const gsel_graph *graph = &file->graph;
        for (int variable = 0; variable < GSEL_MIN(graph->p, shape.p); variable++)
            names->names[variable] = graph->names[variable];
        for (int group = 0; group < shape.q && graph->q == shape.q; group++)
            names->group_names[group] =
                *graph->group_names[group] ? graph->group_names[group] : NULL;
        for (int j = 0; j < GSEL_MIN(file->covariates, shape.covariates); j++)
            names->covariate_names[j] = file->covariate_names[j];
    }
    return gsel_data_name_rest(names, err);
}
