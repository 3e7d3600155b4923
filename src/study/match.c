#include "study/match.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "study/loading.h"

typedef struct comparison {
    gsel_study stored, other;
    const char *other_name;
    gsel_arena *arena;
} comparison;

typedef struct keyed_arm {
    gsel_stream key;
    size_t arm;
} keyed_arm;

static gsel_stream add_settings(gsel_stream key, const gsel_settings *settings)
{
    const char *graph = gsel_settings_graph_path(settings);
    const char *against = gsel_settings_file(settings, "against");
    key = gsel_stream_named(gsel_settings_stream(settings, key), graph ? graph : "");
    return against ? gsel_stream_named(key, against) : key;
}

/* The shape stands for these keys, whether they were written out or worked out. */
static bool is_told_by_shape(const gsel_value *value)
{
    if (value->setting->type == GSEL_TEXT)
        return false;
    const char *name = value->setting->name;
    bool all_equal = true;
    for (int i = 1; i < value->count; i++)
        all_equal &= value->numbers[i] == value->number;
    return strcmp(name, "nodes") == 0 || strcmp(name, "groups") == 0 ||
           (strcmp(name, "samples") == 0 && all_equal);
}

gsel_stream gsel_study_design_key(const gsel_study *study, size_t design)
{
    gsel_settings keys = gsel_study_keys(study, design);
    for (int i = 0; i < keys.count; i++)
        if (is_told_by_shape(&keys.values[i]))
            keys.values[i].text = NULL;
    const gsel_shape *shape = &study->outline.shapes[design];
    gsel_stream key = add_settings((gsel_stream){{0}}, &keys);
    key = gsel_stream_numbered(key, (uint64_t)shape->p);
    key = gsel_stream_numbered(key, (uint64_t)shape->q);
    return gsel_stream_numbered(key, shape->n);
}

static int compare_keys(const keyed_arm *a, const keyed_arm *b)
{
    return memcmp(&a->key, &b->key, sizeof a->key);
}

static int by_key_then_arm(const void *first, const void *second)
{
    const keyed_arm *a = first, *b = second;
    int order = compare_keys(a, b);
    return order ? order : (a->arm > b->arm) - (a->arm < b->arm);
}

/* In the study's memory; NULL if that ran out. */
static const keyed_arm *sort_arms(gsel_study *study)
{
    const gsel_outline *outline = &study->outline;
    keyed_arm *arms = GSEL_NEW(&study->arena, keyed_arm, outline->arms);
    if (!arms)
        return NULL;
    for (size_t design = 0, arm = 0; design < outline->designs; design++) {
        gsel_stream of_design = gsel_study_design_key(study, design);
        for (size_t variant = 0; variant < outline->variants; variant++, arm++) {
            gsel_study_method own = gsel_study_arm(study, arm);
            gsel_stream of_method = gsel_stream_named(of_design, own.method->name);
            arms[arm] = (keyed_arm){add_settings(of_method, &own.settings), arm};
        }
    }
    qsort(arms, outline->arms, sizeof *arms, by_key_then_arm);
    return arms;
}

static const char *quote(const char *name, const char *text, gsel_arena *arena)
{
    const char *quoted = text ? gsel_arena_printf(arena, "`%s: %.200s`", name, text)
                              : gsel_arena_printf(arena, "no `%s`", name);
    return quoted ? quoted : name;
}

static const char *contrast(const comparison *pair, const char *name, const char *stored,
                            const char *other)
{
    return gsel_arena_printf(pair->arena, "%s where %s has %s", quote(name, stored, pair->arena),
                             pair->other_name, quote(name, other, pair->arena));
}

static const char *top_level_difference(const comparison *pair)
{
    const gsel_outline *a = &pair->stored.outline, *b = &pair->other.outline;
    if (strcmp(a->model, b->model) != 0)
        return contrast(pair, "model", a->model, b->model);
    if (pair->stored.generator) {
        const char *stored = pair->stored.generator->program->name;
        if (strcmp(stored, pair->other.generator->program->name) != 0)
            return contrast(pair, "command", stored, pair->other.generator->program->name);
    }
    if (a->seed != b->seed)
        return contrast(pair, "seed", gsel_arena_printf(pair->arena, "%d", a->seed),
                        gsel_arena_printf(pair->arena, "%d", b->seed));
    if (a->store != b->store)
        return contrast(pair, "store", gsel_store_names[a->store], gsel_store_names[b->store]);
    if (pair->stored.wants_weights != pair->other.wants_weights)
        return contrast(pair, "weights", pair->stored.wants_weights ? "true" : "false",
                        pair->other.wants_weights ? "true" : "false");
    return NULL;
}

/* How many values differ between two arms, and one of them. */
typedef struct distance {
    int count;
    gsel_value stored, other;
} distance;

static void add_difference(distance *apart, gsel_value stored, gsel_value other)
{
    if (strcmp(stored.text ? stored.text : "", other.text ? other.text : "") == 0)
        return;
    /* A key that only one side writes out may well be the same, so prefer any other. */
    if (apart->count++ == 0 || !apart->stored.text || !apart->other.text) {
        apart->stored = stored;
        apart->other = other;
    }
}

/* An outside program may have other settings on each side. */
static void add_differences(distance *apart, const gsel_settings *a, const gsel_settings *b)
{
    for (int i = 0; i < a->count; i++) {
        const gsel_value *other = gsel_settings_find(b, a->values[i].setting->name);
        add_difference(apart, a->values[i], other ? *other : (gsel_value){0});
    }
    for (int i = 0; i < b->count; i++)
        if (!gsel_settings_find(a, b->values[i].setting->name))
            add_difference(apart, (gsel_value){.setting = b->values[i].setting}, b->values[i]);
}

/* Sets a stored arm against the most similar arm of the other study. */
static const char *arm_difference(const comparison *pair, size_t arm)
{
    const gsel_outline *stored = &pair->stored.outline, *other = &pair->other.outline;
    gsel_study_method lost = gsel_study_arm(&pair->stored, arm);
    gsel_settings lost_keys = gsel_study_keys(&pair->stored, gsel_outline_design(stored, arm));
    distance nearest = {.count = INT_MAX};
    for (size_t candidate = 0; candidate < other->arms; candidate++) {
        gsel_study_method own = gsel_study_arm(&pair->other, candidate);
        if (strcmp(own.method->name, lost.method->name) != 0)
            continue;
        gsel_settings keys = gsel_study_keys(&pair->other, gsel_outline_design(other, candidate));
        distance apart = {0};
        add_differences(&apart, &lost_keys, &keys);
        add_differences(&apart, &lost.settings, &own.settings);
        if (apart.count < nearest.count)
            nearest = apart;
    }
    const char *label = stored->labels[gsel_outline_method(stored, arm)];
    if (!nearest.stored.setting)
        return gsel_arena_printf(pair->arena, "the method %s, which %s lacks", label,
                                 pair->other_name);
    const char *text =
        contrast(pair, nearest.stored.setting->name, nearest.stored.text, nearest.other.text);
    return text ? gsel_arena_printf(pair->arena, "%s run with %s", label, text) : NULL;
}

static void match_arms(comparison *pair, gsel_match *match)
{
    size_t count = pair->stored.outline.arms, other_count = pair->other.outline.arms;
    const keyed_arm *stored = sort_arms(&pair->stored), *other = sort_arms(&pair->other);
    size_t *positions = GSEL_NEW(pair->arena, size_t, count);
    pair->arena->failed |= !stored || !other;
    if (pair->arena->failed)
        return;
    bool in_order = count == other_count;
    size_t first_lost = SIZE_MAX;
    for (size_t i = 0, j = 0; i < count; i++) {
        while (j < other_count && compare_keys(&other[j], &stored[i]) < 0)
            j++;
        if (j < other_count && compare_keys(&other[j], &stored[i]) == 0) {
            positions[stored[i].arm] = other[j++].arm;
            in_order &= positions[stored[i].arm] == stored[i].arm;
        } else if (stored[i].arm < first_lost) {
            first_lost = stored[i].arm;
        }
    }
    if (first_lost < count)
        match->difference = arm_difference(pair, first_lost);
    else if (!in_order)
        match->arms = positions;
}

static const char *revision_difference(const gsel_outline *stored, const gsel_outline *other,
                                       const char *other_name, gsel_arena *arena)
{
    bool revised =
        strcmp(stored->model, other->model) == 0 && stored->model_revision != other->model_revision;
    if (revised && strcmp(stored->model, GSEL_COMMAND_MODEL) == 0)
        return gsel_arena_printf(arena, "another version of the generator's scripts than %s",
                                 other_name);
    if (revised)
        return gsel_arena_printf(arena, "revision %d of the model %s, and %s revision %d",
                                 stored->model_revision, stored->model, other_name,
                                 other->model_revision);
    for (int a = 0; a < stored->method_count; a++)
        for (int b = 0; b < other->method_count; b++)
            if (strcmp(stored->method_names[a], other->method_names[b]) == 0 &&
                stored->method_revisions[a] != other->method_revisions[b])
                return gsel_is_program_name(stored->method_names[a])
                           ? gsel_arena_printf(arena,
                                               "another version of the scripts of %s than %s",
                                               stored->labels[a], other_name)
                           : gsel_arena_printf(arena,
                                               "revision %d of the method %s, and %s revision %d",
                                               stored->method_revisions[a], stored->method_names[a],
                                               other_name, other->method_revisions[b]);
    return NULL;
}

gsel_status gsel_study_match(const gsel_outline *stored, const gsel_outline *other,
                             const char *other_name, gsel_match *match, gsel_arena *arena,
                             gsel_error *err)
{
    *match = (gsel_match){.revision = revision_difference(stored, other, other_name, arena)};
    if (strcmp(stored->resolved, other->resolved) == 0 && stored->arms == other->arms)
        return gsel_arena_check(arena, err);

    comparison pair = {.other_name = other_name, .arena = arena};
    gsel_error problem;
    if (gsel_study_restore(&pair.stored, stored, &problem) ||
        gsel_study_restore(&pair.other, other, &problem)) {
        arena->failed |= problem.code == GSEL_NO_MEMORY;
        match->difference =
            gsel_arena_printf(arena, "settings that this graphsel cannot compare with %s (%s)",
                              other_name, problem.message);
    } else {
        match->difference = top_level_difference(&pair);
        match->only_arms_differ = !match->difference;
        if (!match->difference)
            match_arms(&pair, match);
    }
    gsel_study_free(&pair.stored);
    gsel_study_free(&pair.other);
    return gsel_arena_check(arena, err);
}
