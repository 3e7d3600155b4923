/* Reads a study's `sweep`. */
#include <stdlib.h>
#include <string.h>

#include "base/spelling.h"
#include "study/loading.h"

static gsel_section *section_of(gsel_loading *loading, int owner)
{
    return owner == GSEL_DATA_KEY ? &loading->data : &loading->methods[owner];
}

static const char *prefix_of(const gsel_loading *loading, int owner)
{
    return owner == GSEL_DATA_KEY ? "data" : loading->study->outline.labels[owner];
}

static void blame_unknown_key(gsel_loading *loading, const gsel_node *item, bool has_owner)
{
    const char *dot = strrchr(item->key, '.');
    bool is_elsewhere = false; /* the setting exists, under another prefix */
    gsel_spelling spelling = {.typed = item->key};
    for (int owner = GSEL_DATA_KEY; owner < loading->study->outline.method_count; owner++) {
        const gsel_settings *settings = section_of(loading, owner)->settings;
        for (int i = 0; settings && i < settings->count; i++) {
            const char *name = settings->values[i].setting->name;
            const char *key =
                gsel_arena_printf(&loading->scratch, "%s.%s", prefix_of(loading, owner), name);
            is_elsewhere |= dot && strcmp(name, dot + 1) == 0;
            if (key && strcmp(name, item->key) == 0)
                spelling = (gsel_spelling){item->key, key, 0};
            else if (key)
                gsel_spelling_offer(&spelling, key);
        }
    }
    if (strcmp(item->key, "data.model") == 0)
        gsel_document_blame(&loading->document, item->line,
                            "data.model cannot be swept; write one study for each model");
    else if (dot && !has_owner && !is_elsewhere)
        gsel_document_blame(
            &loading->document, item->line,
            "unknown key '%s': no method in `methods` has the label '%.*s'. A swept "
            "key is data.KEY or LABEL.SETTING",
            item->key, (int)(dot - item->key), item->key);
    else if (spelling.nearest)
        gsel_document_blame(
            &loading->document, item->line,
            "unknown key '%s'; did you mean '%s'? A swept key is data.KEY or LABEL.SETTING",
            item->key, spelling.nearest);
}

/* Splits OWNER.SETTING. An owner whose own name is wrong has been blamed already. */
static const gsel_value *find_setting(gsel_loading *loading, const gsel_node *item, int *owner)
{
    const char *dot = strrchr(item->key, '.');
    bool has_owner = false;
    for (*owner = GSEL_DATA_KEY; dot && *owner < loading->study->outline.method_count; ++*owner) {
        const char *prefix = prefix_of(loading, *owner);
        if (strlen(prefix) != (size_t)(dot - item->key) ||
            strncmp(prefix, item->key, strlen(prefix)) != 0)
            continue;
        gsel_section *section = section_of(loading, *owner);
        const gsel_value *value =
            section->settings ? gsel_settings_find(section->settings, dot + 1) : NULL;
        if (value || !section->settings)
            return value;
        section->sound = false;
        has_owner = true;
    }
    blame_unknown_key(loading, item, has_owner);
    return NULL;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void blame_repeats(gsel_loading *loading, const gsel_swept_key *key, int line)
{
    const char **sorted = GSEL_NEW(&loading->scratch, const char *, key->count);
    if (!sorted)
        return;
    memcpy(sorted, key->values, key->count * sizeof *sorted);
    qsort(sorted, key->count, sizeof *sorted, compare_texts);
    for (int i = 1; i < key->count; i++) {
        if (strcmp(sorted[i - 1], sorted[i]) == 0) {
            gsel_document_blame(&loading->document, line, "%s lists %s twice; keep one", key->name,
                                sorted[i]);
            return;
        }
    }
}

static void read_key(gsel_loading *loading, const gsel_node *item)
{
    gsel_study *study = loading->study;
    int owner;
    const gsel_value *base = find_setting(loading, item, &owner);
    if (!base)
        return;
    gsel_section *section = section_of(loading, owner);
    int count = item->kind == GSEL_NODE_LIST ? item->count : 1;
    for (int i = 0; i < study->outline.key_count; i++)
        if (study->outline.keys[i].listed && strcmp(study->outline.keys[i].name, item->key) == 0) {
            gsel_document_blame(&loading->document, item->line,
                                "%s is also in `cells`; keep it in one place", item->key);
            return;
        }
    gsel_swept_key key = {gsel_arena_printf(&study->arena, "%s", item->key), owner,
                          .values = GSEL_NEW(&study->arena, const char *, count)};
    gsel_swept_values parsed = {(int)(base - section->settings->values),
                                GSEL_NEW(&study->arena, gsel_value, count)};
    if (study->arena.failed)
        return;
    if (count == 0)
        gsel_document_blame(&loading->document, item->line, "%s needs at least one value",
                            key.name);

    gsel_settings trial = *section->settings;
    const gsel_node *value = item->kind == GSEL_NODE_LIST ? item->first : item;
    for (int i = 0; i < count; i++, value = value->next) {
        if (gsel_loading_set(loading, &trial, base->setting->name, value)) {
            parsed.values[key.count] = trial.values[parsed.setting];
            key.values[key.count++] = trial.values[parsed.setting].text;
        }
    }
    blame_repeats(loading, &key, item->line);
    section->sound &= key.count > 0;
    if (key.count > 0) {
        study->swept[study->outline.key_count] = parsed;
        study->outline.keys[study->outline.key_count++] = key;
    }
}

void gsel_loading_read_sweep(gsel_loading *loading)
{
    gsel_study *study = loading->study;
    const gsel_node *sweep = gsel_node_find(loading->document.root, "sweep");
    int most_keys = GSEL_MAX_SETTINGS + (sweep && sweep->kind == GSEL_NODE_MAP ? sweep->count : 0);
    study->outline.keys = GSEL_NEW(&study->arena, gsel_swept_key, most_keys);
    study->swept = GSEL_NEW(&study->arena, gsel_swept_values, most_keys);
    if (!study->arena.failed)
        gsel_loading_read_cells(loading);
    if (!sweep || (sweep->kind != GSEL_NODE_MAP && sweep->count == 0 && !*sweep->text) ||
        !gsel_document_map(&loading->document, sweep, "sweep", "data.nodes: [10, 20]"))
        return;
    loading->sweep = sweep;
    for (const gsel_node *item = sweep->first; item && !study->arena.failed; item = item->next)
        read_key(loading, item);
}
