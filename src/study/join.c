/* The joined study is written as a tree, and read as any stored study is. */
#include "study/join.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/numeric.h"
#include "base/spelling.h"
#include "csv/name_index.h"
#include "study/loading.h"
#include "study/match.h"

enum { PARTS = 2 };

typedef struct part {
    const gsel_outline *outline;
    gsel_study study;
    const gsel_node *root;
} part;

typedef struct part_design {
    const part *owner;
    size_t design;
    size_t place; /* among the joined study's designs */
} part_design;

typedef struct joiner {
    part parts[PARTS];
    part_design *designs;
    size_t design_count;
    gsel_node *root, *sweep;
    gsel_arena *arena;
} joiner;

static const char *setting_of(const gsel_swept_key *key)
{
    return strrchr(key->name, '.') + 1;
}

static void list_designs(joiner *work)
{
    size_t most = work->parts[0].outline->designs + work->parts[1].outline->designs;
    gsel_name_index seen = gsel_name_index_new((int)most, work->arena);
    work->designs = GSEL_NEW(work->arena, part_design, most);
    for (const part *own = work->parts; own < work->parts + PARTS; own++)
        for (size_t design = 0; design < own->outline->designs && !work->arena->failed; design++) {
            gsel_stream key = gsel_study_design_key(&own->study, design);
            char text[sizeof key * 2 + 1];
            snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, key.key[0], key.key[1]);
            if (own == work->parts || gsel_name_index_find(&seen, text) < 0)
                work->designs[work->design_count++] = (part_design){own, design, 0};
            gsel_name_index_add(&seen, text);
        }
}

/* "" if the design has no value for the key. */
static const char *design_text(const part_design *own, const char *name)
{
    gsel_settings keys = gsel_study_keys(&own->owner->study, own->design);
    const gsel_value *value = gsel_settings_find(&keys, name);
    return value && value->text ? value->text : "";
}

/* The data keys that either part sweeps, and then those in which the parts differ. */
static gsel_name_index varied_keys(const joiner *work)
{
    gsel_name_index names = gsel_name_index_new(PARTS * GSEL_MAX_SETTINGS, work->arena);
    for (const part *own = work->parts; own < work->parts + PARTS && !work->arena->failed; own++)
        for (int key = 0; key < own->outline->key_count; key++)
            if (own->outline->keys[key].method == GSEL_DATA_KEY)
                gsel_name_index_add(&names, setting_of(&own->outline->keys[key]));
    for (const part *own = work->parts; own < work->parts + PARTS && !work->arena->failed; own++)
        for (int i = 0; i < own->study.data.count; i++) {
            const char *name = own->study.data.values[i].setting->name;
            if (strcmp(design_text(work->designs, name),
                       design_text(&work->designs[work->design_count - 1], name)) != 0)
                gsel_name_index_add(&names, name);
        }
    return names;
}

static void add_swept(joiner *work, const char *prefix, const char *name,
                      const gsel_name_index *values)
{
    gsel_arena *arena = work->arena;
    gsel_node *list = gsel_node_add(work->sweep, gsel_arena_printf(arena, "%s.%s", prefix, name),
                                    gsel_node_new(GSEL_NODE_LIST, arena), arena);
    for (int i = 0; i < values->count; i++)
        gsel_node_add(list, NULL, gsel_node_text(values->names[i], arena), arena);
}

/* Sweeps the keys if the designs are every combination of their values. */
static bool sweep_designs(joiner *work, const gsel_name_index *keys)
{
    gsel_name_index values[PARTS * GSEL_MAX_SETTINGS];
    size_t combinations = 1;
    for (int key = 0; key < keys->count; key++) {
        values[key] = gsel_name_index_new((int)work->design_count, work->arena);
        for (size_t i = 0; i < work->design_count && !work->arena->failed; i++)
            gsel_name_index_add(&values[key], design_text(&work->designs[i], keys->names[key]));
        combinations *= values[key].count;
        if (work->arena->failed || combinations > work->design_count ||
            gsel_name_index_find(&values[key], "") >= 0)
            return false;
    }
    for (int key = 0; key < keys->count; key++) {
        add_swept(work, "data", keys->names[key], &values[key]);
        for (part_design *own = work->designs; own < work->designs + work->design_count; own++)
            own->place = own->place * values[key].count +
                         gsel_name_index_find(&values[key], design_text(own, keys->names[key]));
    }
    return true;
}

static void list_cells(joiner *work, const gsel_name_index *keys)
{
    gsel_arena *arena = work->arena;
    gsel_node *list =
        gsel_node_add(work->root, "cells", gsel_node_new(GSEL_NODE_LIST, arena), arena);
    for (size_t i = 0; i < work->design_count; i++) {
        gsel_node *cell = gsel_node_add(list, NULL, gsel_node_new(GSEL_NODE_MAP, arena), arena);
        work->designs[i].place = i;
        for (int key = 0; key < keys->count; key++) {
            const char *text = design_text(&work->designs[i], keys->names[key]);
            if (*text)
                gsel_node_add(cell, keys->names[key], gsel_node_text(text, arena), arena);
        }
    }
}

static void join_data(joiner *work)
{
    gsel_arena *arena = work->arena;
    list_designs(work);
    gsel_name_index keys = varied_keys(work);
    if (arena->failed)
        return;
    gsel_node *data = gsel_node_add(work->root, "data", gsel_node_new(GSEL_NODE_MAP, arena), arena);
    for (const gsel_node *item = gsel_node_find(work->parts->root, "data")->first; item;
         item = item->next)
        if (gsel_name_index_find(&keys, item->key) < 0)
            gsel_node_add(data, item->key, item, arena);
    if (!sweep_designs(work, &keys))
        list_cells(work, &keys);
}

/* A method of one part; its position is -1 if the part lacks it. */
typedef struct part_method {
    const part *owner;
    int position;
} part_method;

/* The values that the method runs with for one setting. Returns whether they are swept. */
static bool values_of(part_method own, const char *name, gsel_swept_key *values)
{
    const gsel_outline *outline = own.owner->outline;
    *values = (gsel_swept_key){0};
    if (own.position < 0)
        return false;
    const gsel_swept_key *keys = own.owner->study.outline.keys;
    for (int key = 0; key < outline->key_count; key++)
        if (keys[key].method == own.position && strcmp(setting_of(&keys[key]), name) == 0) {
            *values = keys[key];
            return true;
        }
    const gsel_value *fixed =
        gsel_settings_find(&own.owner->study.methods[own.position].settings, name);
    if (fixed && fixed->text)
        *values = (gsel_swept_key){.count = 1, (const char **)&fixed->text};
    return false;
}

/* The values of both. Returns whether they need sweeping, and sets whether the two have the same.
 */
static bool join_values(const part_method *pair, const char *name, gsel_name_index *all, bool *same,
                        gsel_arena *arena)
{
    gsel_swept_key values[PARTS];
    bool swept = values_of(pair[0], name, &values[0]);
    swept |= values_of(pair[1], name, &values[1]);
    *all = gsel_name_index_new(values[0].count + values[1].count + 1, arena);
    for (int own = 0; own < PARTS && !arena->failed; own++)
        for (int i = 0; i < values[own].count; i++)
            gsel_name_index_add(all, values[own].values[i]);
    *same &= all->count == values[0].count && all->count == values[1].count;
    return swept || all->count > 1;
}

static const gsel_settings *settings_of(part_method own)
{
    return &own.owner->study.methods[own.position].settings;
}

static bool are_the_same(const part_method *pair, gsel_arena *arena)
{
    bool same = strcmp(pair[0].owner->outline->method_names[pair[0].position],
                       pair[1].owner->outline->method_names[pair[1].position]) == 0;
    const gsel_settings *settings = settings_of(pair[0]);
    gsel_name_index all;
    for (int i = 0; same && i < settings->count; i++)
        join_values(pair, settings->values[i].setting->name, &all, &same, arena);
    return same;
}

static int labelled(const gsel_outline *outline, const char *label)
{
    return gsel_spelling_find(&(gsel_spelling){.typed = label}, outline->labels,
                              outline->method_count);
}

/* The second part's method that has the same label or, failing that, differs only in its label. */
static int partner_of(const joiner *work, int method)
{
    const gsel_outline *first = work->parts[0].outline, *second = work->parts[1].outline;
    int partner = labelled(second, first->labels[method]);
    for (int other = 0; partner < 0 && other < second->method_count; other++)
        if (labelled(first, second->labels[other]) < 0 &&
            are_the_same((part_method[]){{work->parts, method}, {work->parts + 1, other}},
                         work->arena))
            partner = other;
    return partner;
}

/* Adds the entry of pair[0], and sweeps the values of both. */
static void add_method(joiner *work, gsel_node *list, const part_method *pair)
{
    const gsel_outline *outline = pair->owner->outline;
    const gsel_node *entry = gsel_node_find(pair->owner->root, "methods")->first;
    for (int skipped = 0; skipped < pair->position; skipped++)
        entry = entry->next;
    gsel_node_add(list, NULL, entry, work->arena);
    const gsel_settings *settings = settings_of(*pair);
    for (int i = 0; i < settings->count; i++) {
        const char *name = settings->values[i].setting->name;
        gsel_name_index all;
        if (join_values(pair, name, &all, &(bool){true}, work->arena))
            add_swept(work, outline->labels[pair->position], name, &all);
    }
}

static void join_methods(joiner *work)
{
    gsel_arena *arena = work->arena;
    const part *first = work->parts, *second = first + 1;
    gsel_node *list =
        gsel_node_add(work->root, "methods", gsel_node_new(GSEL_NODE_LIST, arena), arena);
    bool *paired = GSEL_NEW(arena, bool, second->outline->method_count);
    for (int method = 0; paired && method < first->outline->method_count; method++) {
        int partner = partner_of(work, method);
        add_method(work, list, (part_method[]){{first, method}, {second, partner}});
        if (partner >= 0)
            paired[partner] = true;
    }
    for (int method = 0; paired && method < second->outline->method_count; method++)
        if (!paired[method])
            add_method(work, list, (part_method[]){{second, method}, {first, -1}});
}

static int graph_named(const gsel_outline *outline, const char *name)
{
    for (int graph = 0; graph < outline->graph_count; graph++)
        if (strcmp(outline->graphs[graph].name, name) == 0)
            return graph;
    return -1;
}

/* The stored text names a graph file by its contents, and the part's tables by its path. */
static void restore_paths(const part *own, gsel_study *joined)
{
    gsel_outline *outline = &joined->outline;
    for (int key = 0; key < own->outline->key_count; key++) {
        const gsel_swept_key *stored = &own->study.outline.keys[key],
                             *shown = &own->outline->keys[key];
        for (int i = 0; i < GSEL_MIN(stored->count, shown->count); i++) {
            if (graph_named(own->outline, stored->values[i]) < 0)
                continue;
            for (gsel_swept_key *to = outline->keys; to < outline->keys + outline->key_count;
                 to++) {
                int place = gsel_spelling_find(&(gsel_spelling){.typed = stored->values[i]},
                                               to->values, to->count);
                if (place >= 0 && gsel_spelling_find(&(gsel_spelling){.typed = shown->values[i]},
                                                     to->values, to->count) < 0)
                    to->values[place] = shown->values[i];
            }
        }
    }
}

/* What only the parts' files know: their graphs, shapes and revisions. */
static void take_from_parts(const joiner *work, gsel_study *joined)
{
    gsel_outline *outline = &joined->outline;
    const gsel_outline *first = work->parts[0].outline, *second = work->parts[1].outline;
    outline->graphs =
        GSEL_NEW(&joined->arena, gsel_named_graph, first->graph_count + second->graph_count);
    outline->shapes = GSEL_NEW(&joined->arena, gsel_shape, outline->designs);
    outline->design_graphs = GSEL_NEW(&joined->arena, int, outline->designs);
    int32_t *revisions = GSEL_NEW(&joined->arena, int32_t, outline->method_count);
    if (joined->arena.failed)
        return;
    for (const part *own = work->parts; own < work->parts + PARTS; own++) {
        restore_paths(own, joined);
        for (int graph = 0; graph < own->outline->graph_count; graph++)
            if (graph_named(outline, own->outline->graphs[graph].name) < 0)
                outline->graphs[outline->graph_count++] = own->outline->graphs[graph];
        for (int method = 0; method < own->outline->method_count; method++)
            for (int place = 0; place < outline->method_count; place++)
                if (strcmp(outline->method_names[place], own->outline->method_names[method]) == 0)
                    revisions[place] = own->outline->method_revisions[method];
    }
    for (const part_design *own = work->designs; own < work->designs + work->design_count; own++) {
        const gsel_outline *from = own->owner->outline;
        int graph = from->design_graphs[own->design];
        outline->shapes[own->place] = from->shapes[own->design];
        outline->design_graphs[own->place] =
            graph < 0 ? -1 : graph_named(outline, from->graphs[graph].name);
    }
    outline->method_revisions = revisions;
    outline->model_revision = first->model_revision;
    outline->metric_names = first->metric_names;
    outline->metric_count = first->metric_count;
}

static gsel_status write_tree(joiner *work, gsel_error *err)
{
    gsel_arena *arena = work->arena;
    for (part *own = work->parts; own < work->parts + PARTS; own++) {
        gsel_document document = {"study/resolved", arena, .err = err};
        if (gsel_study_restore(&own->study, own->outline, err) ||
            gsel_document_parse(&document, own->outline->resolved))
            return err->code;
        own->root = document.root;
    }
    static const char *const common[] = {"seed", "store", "weights"};
    work->root = gsel_node_new(GSEL_NODE_MAP, arena);
    for (size_t i = 0; i < GSEL_COUNT(common); i++)
        gsel_node_add(work->root, common[i], gsel_node_find(work->parts->root, common[i]), arena);
    work->sweep = gsel_node_add(work->root, "sweep", gsel_node_new(GSEL_NODE_MAP, arena), arena);
    join_data(work);
    join_methods(work);
    return gsel_arena_check(arena, err);
}

static gsel_status read_tree(const joiner *work, gsel_loading *loading, gsel_error *err)
{
    gsel_study *joined = loading->study;
    loading->document.root = work->root;
    gsel_loading_read_keys(loading);
    if (gsel_arena_check(&joined->arena, err) || err->code)
        return err->code;
    joined->outline.replicates = work->parts->outline->replicates;
    if (!gsel_outline_count(&joined->outline) || joined->outline.designs != work->design_count)
        return gsel_fail(err, GSEL_BAD_INPUT, "their cells and methods do not make one study");
    take_from_parts(work, joined);
    gsel_study_note_readings(joined);
    joined->outline.resolved = joined->arena.failed ? NULL : gsel_loading_resolve(loading);
    joined->arena.failed |= !joined->outline.resolved;
    return gsel_arena_check(&joined->arena, err);
}

gsel_status gsel_study_join(gsel_study *joined, const gsel_outline *first,
                            const gsel_outline *second, gsel_error *err)
{
    *joined = (gsel_study){.outline.shards = 1};
    gsel_loading loading = {.study = joined,
                            .options = &(gsel_study_options){0},
                            .is_stored = true,
                            .document = {"study/resolved", &loading.scratch, .err = err}};
    joiner work = {.parts = {{.outline = first}, {.outline = second}}, .arena = &loading.scratch};
    bool failed = write_tree(&work, err) || read_tree(&work, &loading, err);
    for (int own = 0; own < PARTS; own++)
        gsel_study_free(&work.parts[own].study);
    gsel_arena_free(&loading.scratch);
    return failed ? err->code : GSEL_OK;
}
