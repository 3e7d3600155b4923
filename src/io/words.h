/* The values of an option that takes a list. */
#ifndef GSEL_IO_WORDS_H
#define GSEL_IO_WORDS_H

#include "base/arena.h"

typedef struct gsel_words {
    const char **items;
    int count;
} gsel_words;

/* Adds the items of a list that is separated by commas; "\," is a comma within an item. Check the
 * arena afterwards. */
void gsel_words_add(gsel_words *words, const char *list, gsel_arena *arena);

/* Whether an item spells the same value as `text`. */
bool gsel_words_have(const gsel_words *words, const char *text);

#endif
