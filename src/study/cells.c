/* Reads a study's `cells`: combinations of data keys, listed one by one. */
#include <stdio.h>

#include "csv/name_index.h"
#include "study/loading.h"

enum { MAX_CELLS = 10000 };

static const char example[] = "{nodes: 10, samples: 100}";

/* Sets the cell's keys over those of `data`, and notes in `order` the keys not seen before. */
static bool read_cell(gsel_loading *loading, const gsel_node *cell, gsel_settings *keys, int *order,
                      int *key_count)
{
    *keys = *loading->data.settings;
    if (!gsel_document_map(&loading->document, cell, "a cell", example))
        return false;
    bool sound = true;
    for (const gsel_node *item = cell->first; item; item = item->next) {
        const char *name = gsel_cell_key(item);
        if (strcmp(name, "model") == 0)
            gsel_document_blame(&loading->document, item->line,
                                "cells share one model; write one study for each");
        if (strcmp(name, "model") == 0 || !gsel_loading_set(loading, keys, name, item)) {
            sound = false;
            continue;
        }
        int setting = (int)(gsel_settings_find(keys, name) - keys->values), key = 0;
        while (key < *key_count && order[key] != setting)
            key++;
        order[key] = setting;
        *key_count += key == *key_count;
    }
    return sound;
}

static void add_key(gsel_study *study, const gsel_settings *cells, int count, int setting)
{
    gsel_name_index texts = gsel_name_index_new(count, &study->arena);
    int32_t *listed = GSEL_NEW(&study->arena, int32_t, count);
    gsel_value *values = GSEL_NEW(&study->arena, gsel_value, count);
    for (int cell = 0; cell < count && !study->arena.failed; cell++) {
        gsel_value value = cells[cell].values[setting];
        listed[cell] = gsel_name_index_add(&texts, value.text ? value.text : "");
        if (listed[cell] >= 0)
            values[listed[cell]] = value;
    }
    const char *name =
        gsel_arena_printf(&study->arena, "data.%s", cells->values[setting].setting->name);
    if (study->arena.failed)
        return;
    study->swept[study->outline.key_count] = (gsel_swept_values){setting, values};
    study->outline.keys[study->outline.key_count++] =
        (gsel_swept_key){name, GSEL_DATA_KEY, texts.count, texts.names, listed};
}

static void blame_repeats(gsel_loading *loading)
{
    const gsel_outline *outline = &loading->study->outline;
    gsel_name_index seen = gsel_name_index_new(outline->cells, &loading->scratch);
    const gsel_node *node = loading->cells->first;
    for (int cell = 0; cell < outline->cells && !loading->scratch.failed;
         cell++, node = node->next) {
        char positions[GSEL_MAX_SETTINGS * sizeof "10000"] = "", *end = positions;
        for (int key = 0; key < outline->key_count; key++)
            end += sprintf(end, "%d ", outline->keys[key].listed[cell]);
        if (gsel_name_index_find(&seen, positions) >= 0)
            gsel_document_blame(&loading->document, node->line,
                                "this cell is listed twice; keep one");
        gsel_name_index_add(&seen, positions);
    }
}

void gsel_loading_read_cells(gsel_loading *loading)
{
    const gsel_node *list = gsel_node_find(loading->document.root, "cells");
    if (!list || !loading->data.settings)
        return;
    if (list->kind != GSEL_NODE_LIST || list->count == 0 || list->count > MAX_CELLS) {
        gsel_document_blame(&loading->document, list->line,
                            "cells must list from 1 to %d sets of data keys, such as `%s`",
                            MAX_CELLS, example);
        loading->data.sound = false;
        return;
    }
    gsel_settings *cells = GSEL_NEW(&loading->scratch, gsel_settings, list->count), *next = cells;
    int order[GSEL_MAX_SETTINGS + 1], key_count = 0;
    bool sound = cells;
    for (const gsel_node *cell = list->first; cell && cells; cell = cell->next)
        sound &= read_cell(loading, cell, next++, order, &key_count);
    loading->data.sound &= sound;
    if (!sound)
        return;
    loading->cells = list;
    loading->study->outline.cells = list->count;
    for (int key = 0; key < key_count; key++)
        add_key(loading->study, cells, list->count, order[key]);
    blame_repeats(loading);
    if (key_count == 0) /* one empty cell is the data as they are */
        loading->study->outline.cells = 0;
}
