#include "study/where.h"

#include <string.h>

#include "base/spelling.h"

/* What follows "NAME="; NULL if the condition has another name. */
static const char *value_for(const char *name, const char *condition)
{
    size_t length = strlen(name);
    bool same = strncmp(condition, name, length) == 0 && condition[length] == '=';
    return same ? condition + length + 1 : NULL;
}

gsel_status gsel_where_add(gsel_where *where, const char *condition, gsel_arena *arena,
                           gsel_error *err)
{
    const gsel_outline *outline = where->outline;
    if (!where->values && !(where->values = GSEL_NEW(arena, bool *, outline->key_count)))
        return gsel_arena_check(arena, err);
    gsel_swept_key named = {"method", .count = outline->method_count, outline->labels};
    bool **chosen = &where->methods;
    for (int key = 0; key < outline->key_count; key++)
        if (value_for(outline->keys[key].name, condition)) {
            named = outline->keys[key];
            chosen = &where->values[key];
        }
    gsel_spelling spelling = {.typed = value_for(named.name, condition)};
    if (!spelling.typed)
        return gsel_fail(err, GSEL_BAD_INPUT, "'%s' is neither method=LABEL nor a swept KEY=VALUE",
                         condition);
    int position = gsel_spelling_find(&spelling, named.values, named.count);
    if (position < 0)
        return gsel_fail(err, GSEL_BAD_INPUT, "the study has no %s '%s'; did you mean '%s'?",
                         named.name, spelling.typed, spelling.nearest);
    if (!*chosen && !(*chosen = GSEL_NEW(arena, bool, named.count)))
        return gsel_arena_check(arena, err);
    (*chosen)[position] = true;
    return GSEL_OK;
}

bool gsel_where_has(const gsel_where *where, size_t arm)
{
    const gsel_outline *outline = where->outline;
    for (int key = 0; where->values && key < outline->key_count; key++) {
        int value = gsel_outline_value(outline, arm, key);
        if (value >= 0 && where->values[key] && !where->values[key][value])
            return false;
    }
    return !where->methods || where->methods[gsel_outline_method(outline, arm)];
}
