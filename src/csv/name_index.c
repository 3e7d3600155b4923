#include "csv/name_index.h"

#include <stdint.h>
#include <string.h>

#include "base/spelling.h"

static size_t slot_count(int capacity)
{
    return 2 * (size_t)capacity + 1;
}

gsel_name_index gsel_name_index_new(int capacity, gsel_arena *arena)
{
    return (gsel_name_index){.names = GSEL_NEW(arena, const char *, capacity),
                             .capacity = capacity,
                             .slots = GSEL_NEW(arena, int, slot_count(capacity)),
                             .arena = arena};
}

/* The slot that holds the name, or the empty one where it belongs. */
static int *slot_of(const gsel_name_index *index, const char *name)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (const char *c = name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 16777619U;
    size_t slots = slot_count(index->capacity), slot = hash % slots;
    while (index->slots[slot] && strcmp(index->names[index->slots[slot] - 1], name) != 0)
        slot = (slot + 1) % slots;
    return &index->slots[slot];
}

int gsel_name_index_find(const gsel_name_index *index, const char *name)
{
    return *slot_of(index, name) - 1;
}

int gsel_name_index_add(gsel_name_index *index, const char *name)
{
    int *slot = slot_of(index, name);
    if (!*slot && index->count < index->capacity &&
        (index->names[index->count] = gsel_arena_printf(index->arena, "%s", name)))
        *slot = ++index->count;
    return *slot - 1;
}

const char *gsel_name_index_nearest(const gsel_name_index *index, const char *typed)
{
    gsel_spelling spelling = {.typed = typed};
    for (int i = 0; i < index->count; i++)
        gsel_spelling_offer(&spelling, index->names[i]);
    return spelling.nearest ? spelling.nearest : "";
}
