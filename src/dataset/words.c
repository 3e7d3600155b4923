#include "dataset/words.h"

#include <string.h>

#include "csv/datum.h"

/* Copies one item without the spaces round it, and returns where it ended. */
static const char *copy_item(const char *list, char *item)
{
    char *end = item;
    for (list += strspn(list, " "); *list && *list != ','; list++) {
        list += list[0] == '\\' && list[1] == ',';
        *end++ = *list;
    }
    while (end > item && end[-1] == ' ')
        end--;
    *end = '\0';
    return list;
}

void gsel_words_add(gsel_words *words, const char *list, gsel_arena *arena)
{
    size_t size = strlen(list) + 1;
    const char **items = GSEL_NEW(arena, const char *, words->count + size);
    char *item = GSEL_NEW(arena, char, size);
    if (arena->failed)
        return;
    for (int i = 0; i < words->count; i++)
        items[i] = words->items[i];
    words->items = items;
    do {
        list = copy_item(list, item);
        items[words->count++] = item;
        item += strlen(item) + 1;
    } while (*list++);
}

int gsel_words_find(const gsel_words *words, const char *text)
{
    for (int i = 0; i < words->count; i++)
        if (gsel_datum_same(words->items[i], text))
            return i;
    return -1;
}
