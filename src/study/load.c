/* Reads a study's top-level keys, data and methods. */
#include <ctype.h>
#include <string.h>

#include "base/numeric.h"
#include "base/spelling.h"
#include "external/fit.h"
#include "graph/profile.h"
#include "methods/table.h"
#include "simulate/table.h"
#include "study/loading.h"
#include "study/task.h"

enum { MAX_METHODS = 1000 };

static const gsel_setting top_level[] = {
    {.name = "seed", .type = GSEL_INTEGER, .max = GSEL_MAX_SEED},
    {.name = "replicates",
     .type = GSEL_INTEGER,
     .preset = "10",
     .min = 1,
     .max = GSEL_MAX_REPLICATES},
    {.name = "store",
     .type = GSEL_CHOICE,
     .preset = "means",
     .choices = "metrics, means, estimates"},
    {.name = "weights", .type = GSEL_FLAG, .preset = "false"},
    {0},
};

/* Sets every key of a map but those in `others`, which ends with NULL. */
static bool read_settings(gsel_loading *loading, const gsel_node *map, gsel_settings *settings,
                          const char *const *others)
{
    bool sound = true;
    for (const gsel_node *item = map->first; item; item = item->next) {
        gsel_spelling spelling = {.typed = item->key};
        for (const char *const *other = others; *other; other++)
            gsel_spelling_offer(&spelling, *other);
        if (strcmp(spelling.nearest, item->key) == 0)
            continue;
        if (gsel_settings_find(settings, item->key)) {
            sound &= gsel_loading_set(loading, settings, item->key, item);
            continue;
        }
        for (int i = 0; i < settings->count; i++)
            gsel_spelling_offer(&spelling, settings->values[i].setting->name);
        gsel_document_blame(&loading->document, item->line, "unknown key '%s'; did you mean '%s'?",
                            item->key, spelling.nearest);
        sound = false;
    }
    return sound;
}

static bool start_settings(gsel_loading *loading, gsel_settings *settings,
                           const gsel_setting *const *lists)
{
    gsel_error err;
    return gsel_settings_init(settings, lists, &loading->study->arena, &err) == GSEL_OK;
}

static void override(gsel_loading *loading, gsel_settings *settings, const char *name,
                     const char *text)
{
    gsel_error err;
    if (text && gsel_settings_set(settings, name, text, &loading->study->arena, &err) != GSEL_OK)
        gsel_fail_also(loading->document.err, err.code, "--%s", err.message);
}

static void read_top_level(gsel_loading *loading)
{
    gsel_study *study = loading->study;
    gsel_settings top;
    if (!start_settings(loading, &top, (const gsel_setting *[GSEL_MAX_SETTING_LISTS]){top_level}))
        return;
    read_settings(loading, loading->document.root, &top,
                  (const char *[]){"data", "methods", "cells", "sweep", NULL});
    override(loading, &top, "seed", loading->options->seed);
    override(loading, &top, "replicates", loading->options->replicates);
    study->outline.seed = (int)gsel_settings_number_or(&top, "seed", GSEL_DEFAULT_SEED);
    study->outline.replicates = (int)gsel_settings_number(&top, "replicates");
    study->outline.store = (gsel_store)gsel_settings_number(&top, "store");
    study->wants_weights = gsel_settings_number(&top, "weights") != 0;
}

/* The node under `key`; blames its absence. */
static const gsel_node *require(gsel_loading *loading, const gsel_node *map, const char *key,
                                const char *example)
{
    const gsel_node *node = gsel_node_find(map, key);
    if (!node)
        gsel_document_blame(&loading->document, map->line, "the key '%s' is missing; write `%s`",
                            key, example);
    return node;
}

static void read_generator(gsel_loading *loading, const gsel_node *data)
{
    gsel_study *study = loading->study;
    gsel_simulator *simulator = GSEL_NEW(&study->arena, gsel_simulator, 1);
    gsel_generator *generator = GSEL_NEW(&study->arena, gsel_generator, 1);
    loading->data.node = data;
    gsel_program *program = gsel_loading_read_program(loading, GSEL_PROGRAM_DRAWS, "data",
                                                      &loading->data, &study->data);
    if (!program || study->arena.failed)
        return;
    *simulator = gsel_program_simulator(program);
    generator->program = program;
    study->simulator = simulator;
    study->generator = generator;
    study->outline.model = simulator->name;
}

static void read_data(gsel_loading *loading)
{
    gsel_study *study = loading->study;
    gsel_document *document = &loading->document;
    const gsel_node *data = require(loading, document->root, "data", "data: {model: ising}");
    if (!data || !gsel_document_map(document, data, "data", "model: ising"))
        return;
    bool has_command = gsel_node_find(data, "command");
    const gsel_node *model =
        require(loading, data, "model", has_command ? "model: command" : "model: ising");
    const char *name = model ? gsel_document_value(document, model, "model") : NULL;
    if (name && strcmp(name, GSEL_COMMAND_MODEL) == 0) {
        read_generator(loading, data);
        return;
    }
    if (name && has_command) {
        gsel_document_blame(document, model->line, "data with a `command` need `model: command`");
        return;
    }
    gsel_error err;
    if (name && gsel_simulator_find(name, &study->simulator, &err) != GSEL_OK)
        gsel_document_blame(document, model->line, "%s", err.message);
    if (!study->simulator || !start_settings(loading, &study->data, study->simulator->keys))
        return;
    study->outline.model = study->simulator->name;
    loading->data =
        (gsel_section){data, &study->data,
                       read_settings(loading, data, &study->data, (const char *[]){"model", NULL})};
}

static void read_label(gsel_loading *loading, int position, const gsel_node *entry,
                       const char *name)
{
    const char **labels = loading->study->outline.labels;
    const gsel_node *given = gsel_node_find(entry, "label");
    const char *label = given ? given->text : name;
    int line = given ? given->line : entry->line;
    bool printable = *label;
    for (const char *c = label; *c; c++)
        printable &= !iscntrl((unsigned char)*c);
    if (given && (!printable || strcmp(label, "data") == 0))
        gsel_document_blame(&loading->document, line,
                            "a label must be one line of text other than 'data'");
    for (int earlier = 0; earlier < position && *label; earlier++) {
        if (strcmp(labels[earlier], label) == 0) {
            gsel_document_blame(&loading->document, line,
                                "'%s' is already used on line %d; give this one its own `label`",
                                label, loading->methods[earlier].node->line);
            break;
        }
    }
    labels[position] = gsel_arena_printf(&loading->study->arena, "%s", label);
    if (!labels[position])
        labels[position] = "";
}

static void read_outside_method(gsel_loading *loading, int position, const gsel_node *entry)
{
    gsel_study *study = loading->study;
    gsel_study_method *own = &study->methods[position];
    require(loading, entry, "label", "label: mine");
    read_label(loading, position, entry, "");
    gsel_method *method = GSEL_NEW(&study->arena, gsel_method, 1);
    own->program =
        gsel_loading_read_program(loading, GSEL_PROGRAM_FITS, study->outline.labels[position],
                                  &loading->methods[position], &own->settings);
    if (!method || !own->program)
        return;
    *method = gsel_program_method(own->program);
    own->method = method;
    study->outline.method_names[position] = method->name;
}

static void read_method(gsel_loading *loading, int position, const gsel_node *entry)
{
    static const char example[] = "{name: bal, slab_variance: 10}";
    gsel_document *document = &loading->document;
    gsel_study_method *own = &loading->study->methods[position];
    gsel_section *section = &loading->methods[position];
    section->node = entry;
    if (gsel_node_find(entry, "command")) {
        if (gsel_document_map(document, entry, "a method", example))
            read_outside_method(loading, position, entry);
        return;
    }

    const gsel_node *name = entry;
    if (entry->kind != GSEL_NODE_TEXT)
        name = gsel_document_map(document, entry, "a method with settings", example)
                   ? require(loading, entry, "name", example)
                   : NULL;
    gsel_error err;
    if (name && gsel_method_find(name->text, &own->method, &err) != GSEL_OK)
        gsel_document_blame(document, name->line, "%s", err.message);
    read_label(loading, position, entry, own->method ? own->method->name : name ? name->text : "");
    if (!own->method || !start_settings(loading, &own->settings, own->method->settings))
        return;
    loading->study->outline.method_names[position] = own->method->name;
    section->settings = &own->settings;
    section->sound =
        read_settings(loading, entry, &own->settings, (const char *[]){"name", "label", NULL});
}

static void read_methods(gsel_loading *loading)
{
    gsel_study *study = loading->study;
    const gsel_node *root = loading->document.root;
    const gsel_node *list = loading->options->needs_methods
                                ? require(loading, root, "methods", "methods: [ba, bal]")
                                : gsel_node_find(root, "methods");
    if (!list)
        return;
    bool single = list->kind == GSEL_NODE_MAP
                      ? gsel_node_find(list, "name") || gsel_node_find(list, "command")
                      : *list->text;
    int count = single ? 1 : list->kind == GSEL_NODE_LIST ? list->count : 0;
    if (count > MAX_METHODS || (count == 0 && loading->options->needs_methods)) {
        gsel_document_blame(&loading->document, list->line,
                            "methods must list from 1 to %d methods, such as `[ba, bal]`",
                            MAX_METHODS);
        return;
    }
    study->methods = GSEL_NEW(&study->arena, gsel_study_method, count);
    study->outline.labels = GSEL_NEW(&study->arena, const char *, count);
    study->outline.method_names = GSEL_NEW(&study->arena, const char *, count);
    loading->methods = GSEL_NEW(&study->arena, gsel_section, count);
    if (study->arena.failed)
        return;
    study->outline.method_count = count;
    const gsel_node *entry = single ? list : list->first;
    for (int position = 0; position < count; position++, entry = entry->next)
        read_method(loading, position, entry);
}

static void note_revisions(gsel_study *study)
{
    gsel_outline *outline = &study->outline;
    int32_t *revisions = GSEL_NEW(&study->arena, int32_t, outline->method_count);
    for (int method = 0; revisions && method < outline->method_count; method++)
        revisions[method] = study->methods[method].method->revision;
    outline->method_revisions = revisions;
    outline->model_revision = study->simulator->revision;
}

void gsel_study_note_readings(gsel_study *study)
{
    gsel_outline *outline = &study->outline;
    uint8_t *bidirected = GSEL_NEW(&study->arena, uint8_t, outline->arms);
    for (size_t arm = 0; bidirected && arm < outline->arms; arm++) {
        gsel_study_method own = gsel_study_arm(study, arm);
        int reading = gsel_settings_reading(&own.settings);
        bidirected[arm] = reading >= 0 && own.settings.values[reading].number == GSEL_BIDIRECTED;
        if (bidirected[arm])
            outline->bidirected = bidirected;
    }
}

static void finish(gsel_loading *loading)
{
    gsel_study *study = loading->study;
    gsel_outline *outline = &study->outline;
    note_revisions(study);
    gsel_study_note_readings(study);
    gsel_loading_list_inputs(loading);
    outline->resolved = study->arena.failed ? NULL : gsel_loading_resolve(loading);
    outline->metric_names =
        gsel_task_metric_names(&study->simulator->scoring, &outline->metric_count, &study->arena);
    gsel_study_roots *roots = study->roots = GSEL_NEW(&study->arena, gsel_study_roots, 1);
    study->arena.failed |= !outline->resolved;
    if (study->arena.failed)
        return;
    *roots = (gsel_study_roots){PTHREAD_MUTEX_INITIALIZER,
                                GSEL_NEW(&study->arena, bool, outline->replicates),
                                GSEL_NEW(&study->arena, gsel_stream, outline->replicates)};
}

void gsel_loading_read_keys(gsel_loading *loading)
{
    read_top_level(loading);
    read_data(loading);
    read_methods(loading);
    gsel_loading_read_sweep(loading);
    loading->study->arena.failed |= loading->scratch.failed;
}

gsel_status gsel_study_load(gsel_study *study, const char *path, const gsel_study_options *options,
                            gsel_error *err)
{
    *study = (gsel_study){.outline.shards = 1};
    *err = (gsel_error){0};
    gsel_loading loading = {
        .study = study,
        .options = options,
        .document = {.path = path, .arena = &loading.scratch, .err = err, .root = options->tree}};
    if ((options->tree || gsel_document_read(&loading.document) == GSEL_OK) &&
        gsel_document_map(&loading.document, loading.document.root, "a study",
                          "data: {model: ising}")) {
        gsel_loading_read_keys(&loading);
        if (!study->arena.failed)
            gsel_loading_check_arms(&loading);
    }
    study->arena.failed |= loading.scratch.failed;
    gsel_job_poll(&(gsel_job){.monitor = options->monitor}, err);
    if (err->code == GSEL_OK && !study->arena.failed)
        finish(&loading);
    gsel_arena_free(&loading.scratch);
    gsel_arena_check(&study->arena, err);
    return err->code;
}

gsel_status gsel_study_restore(gsel_study *study, const gsel_outline *outline, gsel_error *err)
{
    *study = (gsel_study){0};
    *err = (gsel_error){0};
    gsel_loading loading = {.study = study,
                            .options = &(gsel_study_options){.replicates = "1"},
                            .is_stored = true,
                            .document = {"study/resolved", &loading.scratch, .err = err}};
    if (gsel_document_parse(&loading.document, outline->resolved) == GSEL_OK &&
        gsel_document_map(&loading.document, loading.document.root, "a study", "seed: 1"))
        gsel_loading_read_keys(&loading);
    gsel_arena_free(&loading.scratch);
    gsel_outline *own = &study->outline;
    if (gsel_arena_check(&study->arena, err) || err->code)
        return err->code;
    if (!gsel_outline_count(own) || own->designs != outline->designs || own->arms != outline->arms)
        return gsel_fail(err, GSEL_BAD_INPUT, "study/resolved does not describe the stored study");
    own->shapes = outline->shapes;
    return GSEL_OK;
}
