/* Finds the mistakes that only a combination of keys shows. */
#include <string.h>

#include "methods/table.h"
#include "study/loading.h"

enum { MOST_BLAMED = 20 };

typedef struct checker {
    gsel_loading *loading;
    const char *blamed[MOST_BLAMED];
    int blamed_count;
    bool missing; /* whether the design in hand has missing values */
} checker;

/* A message names the key at fault first, perhaps after the method's name. */
static int line_named_by(const gsel_loading *loading, int owner, const char *message)
{
    const gsel_outline *outline = &loading->study->outline;
    const gsel_node *section =
        owner == GSEL_DATA_KEY ? loading->data.node : loading->methods[owner].node;
    for (const char *rest = message; *rest;) {
        char word[64] = "";
        size_t length = strspn(rest, "abcdefghijklmnopqrstuvwxyz0123456789_");
        if (length < sizeof word)
            memcpy(word, rest, length);
        rest += length ? length : 1;
        for (int key = 0; key < outline->key_count; key++) {
            const gsel_swept_key *swept = &outline->keys[key];
            if (swept->method == owner && strcmp(strrchr(swept->name, '.') + 1, word) == 0)
                return swept->listed ? loading->cells->line
                                     : gsel_node_find(loading->sweep, swept->name)->line;
        }
        if (gsel_node_find(section, word))
            return gsel_node_find(section, word)->line;
    }
    return section->line;
}

/* A mistake that many combinations share is shown once, with the first of them. */
static void blame(checker *check, int owner, size_t arm, const char *message)
{
    gsel_loading *loading = check->loading;
    const gsel_outline *outline = &loading->study->outline;
    for (int i = 0; i < check->blamed_count; i++)
        if (strcmp(check->blamed[i], message) == 0)
            return;
    const char *copy = check->blamed_count < MOST_BLAMED
                           ? gsel_arena_printf(&loading->scratch, "%s", message)
                           : NULL;
    if (!copy)
        return;
    check->blamed[check->blamed_count++] = copy;
    const char *where = outline->arms ? gsel_outline_describe(outline, arm, owner == GSEL_DATA_KEY,
                                                              &loading->scratch)
                                      : "";
    gsel_document_blame(&loading->document, line_named_by(loading, owner, message), "%s%s%s%s",
                        message, *where ? " (with " : "", where, *where ? ")" : "");
}

static gsel_status find_shape(checker *check, size_t design, gsel_error *err)
{
    gsel_loading *loading = check->loading;
    gsel_outline *outline = &loading->study->outline;
    if (loading->study->generator)
        return gsel_loading_probe(loading, design, &check->missing, err);
    gsel_settings keys = gsel_study_keys(loading->study, design);
    const gsel_value *missing = gsel_settings_find(&keys, "missing");
    check->missing = missing && missing->number > 0;
    outline->design_graphs[design] =
        gsel_loading_find_graph(loading, gsel_settings_graph_path(&keys));
    gsel_shape *shape = &outline->shapes[design];
    gsel_design own = gsel_study_design(loading->study, design, &keys);
    if (loading->study->simulator->shape(&own, shape, err) != GSEL_OK)
        return err->code;
    if (shape->n > GSEL_MAX_ROWS)
        return gsel_fail(err, GSEL_BAD_INPUT, "samples add up to %zu rows; the most is %d",
                         shape->n, GSEL_MAX_ROWS);
    return GSEL_OK;
}

/* Whether typed columns are all categories is known only once they are drawn. */
static gsel_status check_method(const checker *check, const gsel_study_method *own,
                                const gsel_shape *shape, gsel_error *err)
{
    const gsel_study *study = check->loading->study;
    const gsel_method *other = own->method->for_categories;
    bool has_types = study->generator || study->simulator->draws_types;
    if (other && has_types && !gsel_method_check(other, shape, check->missing, &own->settings, err))
        return GSEL_OK;
    return gsel_method_check(own->method, shape, check->missing, &own->settings, err);
}

static void check_arm(checker *check, size_t arm)
{
    gsel_loading *loading = check->loading;
    const gsel_outline *outline = &loading->study->outline;
    int method = gsel_outline_method(outline, arm);
    if (!loading->methods[method].sound || loading->study->methods[method].program)
        return;
    gsel_study_method own = gsel_study_arm(loading->study, arm);
    const gsel_shape *shape = &outline->shapes[gsel_outline_design(outline, arm)];
    gsel_error err;
    if (check_method(check, &own, shape, &err) ||
        gsel_loading_add_structure(loading, arm, gsel_settings_file(&own.settings, "structure"),
                                   &err) ||
        gsel_loading_add_structure(loading, arm, gsel_settings_file(&own.settings, "against"),
                                   &err))
        blame(check, method, arm, err.message);
}

void gsel_loading_check_arms(gsel_loading *loading)
{
    gsel_study *study = loading->study;
    gsel_outline *outline = &study->outline;
    if (!gsel_outline_count(outline)) {
        gsel_document_blame(&loading->document,
                            (loading->sweep ? loading->sweep : loading->document.root)->line,
                            "a study may have %d combinations of cell and method, and %d tasks; "
                            "sweep fewer values or ask for fewer replicates",
                            GSEL_MAX_ARMS, GSEL_MAX_TASKS);
        return;
    }
    outline->shapes = GSEL_NEW(&study->arena, gsel_shape, outline->designs);
    outline->design_graphs = GSEL_NEW(&study->arena, int, outline->designs);
    if (!loading->data.sound || study->arena.failed)
        return;
    checker check = {.loading = loading};
    for (size_t design = 0; design < outline->designs && check.blamed_count < MOST_BLAMED;
         design++) {
        gsel_error err;
        size_t first_arm = design * outline->variants;
        if (find_shape(&check, design, &err) != GSEL_OK) {
            blame(&check, GSEL_DATA_KEY, first_arm, err.message);
            if (study->generator) /* each further try would take seconds */
                return;
            continue;
        }
        for (size_t variant = 0; variant < outline->variants; variant++)
            check_arm(&check, first_arm + variant);
    }
}
