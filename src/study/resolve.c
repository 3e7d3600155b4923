/* Writes a study back as YAML, with every default and one spelling for each value. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <yaml.h>

#include "study/loading.h"

/* libyaml numbers the nodes of a document from 1, and gives 0 if memory ran out. */
typedef struct writer {
    gsel_loading *loading;
    yaml_document_t yaml;
    bool failed;
} writer;

/* Users' own words are quoted, so that no reader takes one for a number. */
static int text_node(writer *out, const char *text, bool quoted)
{
    return yaml_document_add_scalar(&out->yaml, NULL, (const yaml_char_t *)(text ? text : ""), -1,
                                    quoted ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                           : YAML_ANY_SCALAR_STYLE);
}

static int put(writer *out, int map, const char *key, int value)
{
    int name = text_node(out, key, false);
    out->failed = out->failed || !map || !name || !value ||
                  !yaml_document_append_mapping_pair(&out->yaml, map, name, value);
    return value;
}

static int append(writer *out, int list, int item)
{
    out->failed = out->failed || !list || !item ||
                  !yaml_document_append_sequence_item(&out->yaml, list, item);
    return item;
}

static int map_node(writer *out)
{
    return yaml_document_add_mapping(&out->yaml, NULL, YAML_BLOCK_MAPPING_STYLE);
}

static int value_node(writer *out, const gsel_value *value)
{
    const gsel_outline *outline = &out->loading->study->outline;
    if (value->setting->type == GSEL_GRAPH && value->number < 0 && !out->loading->is_stored)
        return text_node(
            out, outline->graphs[gsel_loading_find_graph(out->loading, value->text)].name, false);
    if (value->count <= 1)
        return text_node(out, value->text, value->setting->type == GSEL_TEXT);
    int list = yaml_document_add_sequence(&out->yaml, NULL, YAML_FLOW_SEQUENCE_STYLE);
    for (char *rest = gsel_arena_printf(&out->loading->scratch, "%s", value->text); rest;)
        append(out, list, text_node(out, strsep(&rest, ","), false));
    return list;
}

/* A swept key has no single value, and nor has a reading that follows a swept one. */
static gsel_settings without_swept(const gsel_study *study, int owner, gsel_settings settings)
{
    for (int key = 0; key < study->outline.key_count; key++)
        if (study->outline.keys[key].method == owner)
            settings.values[study->swept[key].setting].text = NULL;
    return settings;
}

static void put_settings(writer *out, int map, gsel_settings settings)
{
    for (int i = 0; i < settings.count; i++)
        if (settings.values[i].text)
            put(out, map, settings.values[i].setting->name, value_node(out, &settings.values[i]));
}

/* A time limit changes no result, and the revision stands for the files. */
static void put_program(writer *out, int map, const gsel_program *program, gsel_settings settings)
{
    int words = put(out, map, "command",
                    yaml_document_add_sequence(&out->yaml, NULL, YAML_FLOW_SEQUENCE_STYLE));
    for (const char **word = program->words; *word; word++)
        append(out, words, text_node(out, *word, true));
    for (int i = 0; i < settings.count; i++)
        if (!settings.values[i].text)
            settings.values[i].text = "swept";
    put_settings(out, put(out, map, "settings", map_node(out)), settings);
}

static void put_cells(writer *out, int root)
{
    const gsel_study *study = out->loading->study;
    const gsel_outline *outline = &study->outline;
    int list = put(out, root, "cells",
                   yaml_document_add_sequence(&out->yaml, NULL, YAML_BLOCK_SEQUENCE_STYLE));
    for (int cell = 0; cell < outline->cells; cell++) {
        int map = append(out, list, map_node(out));
        for (int key = 0; key < outline->key_count && outline->keys[key].listed; key++) {
            const gsel_value *value = &study->swept[key].values[outline->keys[key].listed[cell]];
            if (value->text)
                put(out, map, value->setting->name, value_node(out, value));
        }
    }
}

static void put_study(writer *out)
{
    const gsel_study *study = out->loading->study;
    const gsel_outline *outline = &study->outline;
    int root = map_node(out);
    put(out, root, "seed",
        text_node(out, gsel_arena_printf(&out->loading->scratch, "%d", outline->seed), false));
    put(out, root, "store", text_node(out, gsel_store_names[outline->store], false));
    put(out, root, "weights", text_node(out, study->wants_weights ? "true" : "false", false));
    int data = put(out, root, "data", map_node(out));
    put(out, data, "model", text_node(out, outline->model, false));
    gsel_settings keys = without_swept(study, GSEL_DATA_KEY, study->data);
    if (study->generator)
        put_program(out, data, study->generator->program, keys);
    else
        put_settings(out, data, keys);

    int methods = put(out, root, "methods",
                      yaml_document_add_sequence(&out->yaml, NULL, YAML_BLOCK_SEQUENCE_STYLE));
    for (int method = 0; method < outline->method_count; method++) {
        int entry = append(out, methods, map_node(out));
        const gsel_program *program = study->methods[method].program;
        if (!program)
            put(out, entry, "name", text_node(out, outline->method_names[method], false));
        put(out, entry, "label", text_node(out, outline->labels[method], true));
        gsel_settings settings = study->methods[method].settings;
        gsel_settings_follow_reading(&settings, &keys);
        settings = without_swept(study, method, settings);
        if (program)
            put_program(out, entry, program, settings);
        else
            put_settings(out, entry, settings);
    }
    if (outline->cells > 0)
        put_cells(out, root);
    int sweep = put(out, root, "sweep", map_node(out));
    for (int key = 0; key < outline->key_count; key++) {
        if (outline->keys[key].listed)
            continue;
        int list = put(out, sweep, outline->keys[key].name,
                       yaml_document_add_sequence(&out->yaml, NULL, YAML_FLOW_SEQUENCE_STYLE));
        for (int i = 0; i < outline->keys[key].count; i++)
            append(out, list, value_node(out, &study->swept[key].values[i]));
    }
}

const char *gsel_loading_resolve(gsel_loading *loading)
{
    const gsel_outline *outline = &loading->study->outline;
    writer out = {.loading = loading};
    yaml_emitter_t emitter = {0};
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return NULL;
    fprintf(file, "# revisions: %s %d", outline->model, outline->model_revision);
    for (int method = 0; method < outline->method_count; method++)
        fprintf(file, ", %s %d",
                loading->study->methods[method].program ? "command" : outline->method_names[method],
                outline->method_revisions[method]);
    putc('\n', file);
    bool written = yaml_emitter_initialize(&emitter) &&
                   yaml_document_initialize(&out.yaml, NULL, NULL, NULL, true, true);
    if (written) {
        put_study(&out);
        yaml_emitter_set_output_file(&emitter, file);
        yaml_emitter_set_unicode(&emitter, true);
        written = yaml_emitter_dump(&emitter, &out.yaml) && !out.failed && !loading->scratch.failed;
    }
    yaml_emitter_delete(&emitter);
    const char *kept =
        fclose(file) == 0 && written ? gsel_arena_printf(&loading->study->arena, "%s", text) : NULL;
    free(text);
    return kept;
}
