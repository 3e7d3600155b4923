/* Reads an entry that has a `command`: an outside program, as a method or as the data's model. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/spelling.h"
#include "external/columns.h"
#include "study/loading.h"

static const char example[] = "command: [Rscript, fit.R]";

static const gsel_setting timeout_key[] = {{"timeout", GSEL_REAL, NULL, 0, 1e9, .exclusive = true},
                                           {0}};

/* What the two roles' entries have beside `command`, `settings`, `timeout` and `files`. */
static const char *const naming_keys[] = {
    [GSEL_PROGRAM_FITS] = "label", [GSEL_PROGRAM_DRAWS] = "model"};

/* Without quotes, YAML takes {data} for a map. NULL for anything else that is not text. */
static const char *word_of(const gsel_node *node, gsel_arena *arena)
{
    if (node->kind == GSEL_NODE_TEXT)
        return gsel_arena_printf(arena, "%s", node->text);
    bool is_placeholder = node->kind == GSEL_NODE_MAP && node->count == 1 &&
                          node->first->kind == GSEL_NODE_TEXT && !*node->first->text;
    return is_placeholder ? gsel_arena_printf(arena, "{%s}", node->first->key) : NULL;
}

static const char **read_words(gsel_loading *loading, const gsel_node *entry)
{
    gsel_arena *arena = &loading->study->arena;
    const gsel_node *list = gsel_node_find(entry, "command");
    bool sound = list && list->kind == GSEL_NODE_LIST && list->count > 0;
    const char **words = sound ? GSEL_NEW(arena, const char *, list->count + 1) : NULL;
    int count = 0;
    for (const gsel_node *item = words ? list->first : NULL; item; item = item->next)
        sound &= (words[count++] = word_of(item, arena)) != NULL;
    if (!sound)
        gsel_document_blame(&loading->document, (list ? list : entry)->line,
                            "command must list a program and its arguments, as in `%s`; no shell "
                            "splits or expands them",
                            example);
    return sound ? words : NULL;
}

static bool is_own_key(const gsel_program *program, const char *key, gsel_spelling *spelling)
{
    const char *keys[] = {"command", "settings", "timeout", "files", naming_keys[program->role]};
    *spelling = (gsel_spelling){.typed = key};
    return gsel_spelling_find(spelling, keys, GSEL_COUNT(keys)) >= 0;
}

/* Outside `settings`, a name is taken only where a slip in it would be noticed. */
static bool may_be_setting(const gsel_program *program, const char *name)
{
    gsel_spelling unused;
    return !is_own_key(program, name, &unused) &&
           (gsel_program_serves(program) || gsel_program_mentions(program, name) ||
            (program->role == GSEL_PROGRAM_DRAWS && gsel_is_column_key(name)));
}

static void declare(gsel_loading *loading, gsel_program *program, const char *name, int line)
{
    gsel_error err;
    const char *kept = gsel_arena_printf(&loading->study->arena, "%s", name);
    if (kept && gsel_program_declare(program, kept, &err) != GSEL_OK)
        gsel_document_blame(&loading->document, line, "%s", err.message);
}

static void declare_settings(gsel_loading *loading, gsel_program *program, const gsel_node *entry,
                             const char *prefix)
{
    gsel_document *document = &loading->document;
    const gsel_node *map = gsel_node_find(entry, "settings");
    if (map && gsel_document_map(document, map, "settings", "lambda: 0.1"))
        for (const gsel_node *item = map->first; item; item = item->next)
            declare(loading, program, item->key, item->line);

    for (const gsel_node *item = entry->first; item; item = item->next) {
        gsel_spelling spelling;
        if (may_be_setting(program, item->key) && !gsel_node_find(map, item->key))
            declare(loading, program, item->key, item->line);
        else if (!is_own_key(program, item->key, &spelling))
            gsel_document_blame(document, item->line,
                                "unknown key '%s'; did you mean '%s'? The program's own settings "
                                "go under `settings`, once each",
                                item->key, spelling.nearest);
    }

    const gsel_node *cells = gsel_node_find(document->root, "cells");
    for (const gsel_node *cell = cells && program->role == GSEL_PROGRAM_DRAWS ? cells->first : NULL;
         cell; cell = cell->next)
        for (const gsel_node *item = cell->first; item; item = item->next)
            if (item->key && may_be_setting(program, gsel_cell_key(item)))
                declare(loading, program, gsel_cell_key(item), item->line);

    const gsel_node *sweep = gsel_node_find(document->root, "sweep");
    size_t length = strlen(prefix);
    for (const gsel_node *item = sweep ? sweep->first : NULL; item; item = item->next)
        if (item->key && strncmp(item->key, prefix, length) == 0 && item->key[length] == '.' &&
            may_be_setting(program, item->key + length + 1))
            declare(loading, program, item->key + length + 1, item->line);
}

static void set_settings(gsel_loading *loading, const gsel_node *entry, gsel_settings *settings)
{
    const gsel_node *map = gsel_node_find(entry, "settings");
    for (int i = 0; i < settings->count; i++) {
        const char *name = settings->values[i].setting->name;
        const gsel_node *given = gsel_node_find(map ? map : entry, name);
        if (given || (given = gsel_node_find(entry, name)))
            gsel_loading_set(loading, settings, name, given);
    }
}

static void read_timeout(gsel_loading *loading, const gsel_node *entry, gsel_program *program)
{
    const gsel_node *given = gsel_node_find(entry, "timeout");
    gsel_settings limit;
    gsel_error err;
    if (given &&
        gsel_settings_init(&limit, (const gsel_setting *[GSEL_MAX_SETTING_LISTS]){timeout_key},
                           &loading->scratch, &err) == GSEL_OK &&
        gsel_loading_set(loading, &limit, "timeout", given))
        program->timeout = gsel_settings_number(&limit, "timeout");
}

static const char *study_folder(gsel_loading *loading)
{
    const char *path = loading->document.path, *slash = strrchr(path, '/');
    const char *folder =
        gsel_arena_printf(&loading->scratch, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    char real[PATH_MAX];
    return gsel_arena_printf(&loading->study->arena, "%s",
                             folder && realpath(folder, real) ? real : ".");
}

static void locate(gsel_loading *loading, const gsel_node *entry, gsel_program *program)
{
    gsel_error err;
    const char *folder = study_folder(loading);
    if (!folder)
        return;
    if (gsel_program_locate(program, folder, &loading->study->arena, &err) != GSEL_OK) {
        gsel_document_blame(&loading->document, gsel_node_find(entry, "command")->line, "%s",
                            err.message);
        return;
    }
    const gsel_node *files = gsel_node_find(entry, "files");
    bool listed = files && files->kind == GSEL_NODE_LIST;
    for (const gsel_node *file = listed ? files->first : files; file;
         file = listed ? file->next : NULL)
        if (gsel_scripts_add(&program->scripts, file->text, true, &err) != GSEL_OK)
            gsel_document_blame(&loading->document, file->line, "%s", err.message);
}

gsel_program *gsel_loading_read_program(gsel_loading *loading, gsel_program_role role,
                                        const char *prefix, gsel_section *section,
                                        gsel_settings *settings)
{
    gsel_arena *arena = &loading->study->arena;
    const gsel_node *entry = section->node;
    const char **words = read_words(loading, entry);
    gsel_program *program = words ? gsel_program_new(role, words, arena) : NULL;
    if (!program)
        return NULL;
    declare_settings(loading, program, entry, prefix);
    gsel_error err;
    if (gsel_settings_init(settings,
                           (const gsel_setting *[GSEL_MAX_SETTING_LISTS]){program->settings}, arena,
                           &err) != GSEL_OK)
        return NULL;
    set_settings(loading, entry, settings);
    read_timeout(loading, entry, program);
    program->echoes = loading->options->shows_output;
    if (!loading->is_stored)
        locate(loading, entry, program);
    section->settings = settings;
    section->sound = loading->document.err->code == GSEL_OK;
    return program;
}
