/* Writes a study back as YAML, with every default and one spelling for each value. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "study/loading.h"

static void put_quoted(FILE *out, const char *text)
{
    putc('\'', out);
    for (; *text; text++)
        fprintf(out, *text == '\'' ? "'%c" : "%c", *text);
    putc('\'', out);
}

static void put_value(FILE *out, const gsel_loading *loading, const gsel_value *value)
{
    const gsel_outline *outline = &loading->study->outline;
    if (value->setting->type == GSEL_GRAPH && value->number < 0)
        fputs(outline->graphs[gsel_loading_find_graph(loading, value->text)].name, out);
    else
        fprintf(out, value->count > 1 ? "[%s]" : "%s", value->text);
}

static bool is_swept(const gsel_study *study, int owner, int setting)
{
    for (int key = 0; key < study->outline.key_count; key++)
        if (study->outline.keys[key].method == owner && study->swept[key].setting == setting)
            return true;
    return false;
}

static void put_settings(FILE *out, const gsel_loading *loading, int owner,
                         const gsel_settings *settings)
{
    for (int i = 0; i < settings->count; i++) {
        const gsel_value *value = &settings->values[i];
        if (!value->text || is_swept(loading->study, owner, i))
            continue;
        fprintf(out, "  %s: ", value->setting->name);
        put_value(out, loading, value);
        putc('\n', out);
    }
}

/* A reading that follows a swept one has no single value, and is left out. */
static gsel_settings fixed_settings(const gsel_study *study, int method)
{
    gsel_settings settings = study->methods[method].settings, keys = study->data;
    int reading = gsel_settings_reading(&keys);
    if (reading >= 0 && is_swept(study, GSEL_DATA_KEY, reading))
        keys.values[reading].text = NULL;
    gsel_settings_follow_reading(&settings, &keys);
    return settings;
}

static void put_sweep(FILE *out, const gsel_loading *loading)
{
    const gsel_study *study = loading->study;
    for (int key = 0; key < study->outline.key_count; key++) {
        fputs(key == 0 ? "sweep:\n  " : "  ", out);
        put_quoted(out, study->outline.keys[key].name);
        for (int i = 0; i < study->outline.keys[key].count; i++) {
            fputs(i == 0 ? ": [" : ", ", out);
            put_value(out, loading, &study->swept[key].values[i]);
        }
        fputs("]\n", out);
    }
}

const char *gsel_loading_resolve(const gsel_loading *loading)
{
    gsel_study *study = loading->study;
    const gsel_outline *outline = &study->outline;
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fprintf(out, "seed: %d\nstore: %s\nweights: %s\ndata:\n  model: %s # revision %d\n",
            outline->seed, gsel_store_names[outline->store],
            study->wants_weights ? "true" : "false", outline->model, outline->model_revision);
    put_settings(out, loading, GSEL_DATA_KEY, &study->data);
    fputs("methods:\n", out);
    for (int method = 0; method < outline->method_count; method++) {
        fprintf(out, "- name: %s # revision %d\n  label: ", outline->method_names[method],
                study->methods[method].method->revision);
        put_quoted(out, outline->labels[method]);
        putc('\n', out);
        gsel_settings settings = fixed_settings(study, method);
        put_settings(out, loading, method, &settings);
    }
    put_sweep(out, loading);
    const char *kept = fclose(out) == 0 ? gsel_arena_printf(&study->arena, "%s", text) : NULL;
    free(text);
    return kept;
}
