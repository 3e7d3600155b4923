/* Reads back what resolve.c wrote, in this build or in any other. */
#include <string.h>

#include "methods/table.h"
#include "simulate/table.h"
#include "study/document.h"
#include "study/study.h"

static gsel_status damaged(gsel_error *err)
{
    return gsel_fail(err, GSEL_BAD_INPUT, "study/resolved does not describe the stored study");
}

static gsel_status set_from_node(gsel_document *document, gsel_settings *settings, const char *name,
                                 const gsel_node *node)
{
    const char *text = gsel_document_value(document, node, name);
    if (!text)
        return damaged(document->err);
    return gsel_settings_set(settings, name, text, document->arena, document->err);
}

static bool names_owner(const char *key)
{
    return strcmp(key, "model") == 0 || strcmp(key, "name") == 0 || strcmp(key, "label") == 0;
}

static gsel_status restore_settings(gsel_document *document, const gsel_node *map,
                                    const gsel_setting *const *lists, gsel_settings *settings)
{
    if (!map || map->kind != GSEL_NODE_MAP)
        return damaged(document->err);
    gsel_status status = gsel_settings_init(settings, lists, document->arena, document->err);
    for (const gsel_node *item = map->first; item && status == GSEL_OK; item = item->next)
        if (!names_owner(item->key))
            status = set_from_node(document, settings, item->key, item);
    return status;
}

static gsel_status restore_methods(gsel_document *document, gsel_study *study)
{
    const gsel_outline *outline = &study->outline;
    const gsel_node *list = gsel_node_find(document->root, "methods");
    if (!list || list->count != outline->method_count)
        return damaged(document->err);
    const gsel_node *entry = list->first;
    for (int method = 0; method < outline->method_count; method++, entry = entry->next) {
        gsel_study_method *own = &study->methods[method];
        if (gsel_method_find(outline->method_names[method], &own->method, document->err) ||
            restore_settings(document, entry, own->method->settings, &own->settings))
            return gsel_fail_at(document->err, "%s", outline->labels[method]);
    }
    return GSEL_OK;
}

static gsel_status restore_axis(gsel_document *document, gsel_study *study, int key)
{
    const gsel_swept_key *swept = &study->outline.keys[key];
    const gsel_node *list = gsel_node_find(gsel_node_find(document->root, "sweep"), swept->name);
    const char *dot = strrchr(swept->name, '.');
    if (!list || list->count != swept->count || !dot)
        return damaged(document->err);
    gsel_swept_values *axis = &study->swept[key];
    axis->values = GSEL_NEW(&study->arena, gsel_value, swept->count);
    if (!axis->values)
        return gsel_arena_check(&study->arena, document->err);

    gsel_settings trial =
        swept->method == GSEL_DATA_KEY ? study->data : study->methods[swept->method].settings;
    const gsel_node *node = list->first;
    for (int i = 0; i < swept->count; i++, node = node->next) {
        if (set_from_node(document, &trial, dot + 1, node) != GSEL_OK)
            return document->err->code;
        axis->setting = (int)(gsel_settings_find(&trial, dot + 1) - trial.values);
        axis->values[i] = trial.values[axis->setting];
    }
    return GSEL_OK;
}

gsel_status gsel_study_restore(gsel_study *study, const gsel_outline *outline, gsel_error *err)
{
    *study = (gsel_study){.outline = *outline};
    *err = (gsel_error){0};
    study->methods = GSEL_NEW(&study->arena, gsel_study_method, outline->method_count);
    study->swept = GSEL_NEW(&study->arena, gsel_swept_values, outline->key_count);
    gsel_document document = {.path = "study/resolved", .arena = &study->arena, .err = err};
    if (gsel_arena_check(&study->arena, err) || gsel_document_parse(&document, outline->resolved) ||
        gsel_simulator_find(outline->model, &study->simulator, err) ||
        restore_settings(&document, gsel_node_find(document.root, "data"), study->simulator->keys,
                         &study->data) ||
        restore_methods(&document, study))
        return err->code;
    for (int key = 0; key < outline->key_count; key++)
        if (restore_axis(&document, study, key) != GSEL_OK)
            return err->code;
    const gsel_node *weights = gsel_node_find(document.root, "weights");
    study->wants_weights = weights && strcmp(weights->text, "true") == 0;
    return GSEL_OK;
}
