/* The values of an option that takes a list. */
#ifndef GSEL_DATASET_WORDS_H
#define GSEL_DATASET_WORDS_H

#include "base/arena.h"

typedef struct gsel_words {
    const char **items;
    int count;
} gsel_words;

/* Adds the items of a list that is separated by commas; "\," is a comma within an item. Check the
 * arena afterwards. */
void gsel_words_add(gsel_words *words, const char *list, gsel_arena *arena);

/* The position of the first item that spells the same value as `text`, or -1. */
int gsel_words_find(const gsel_words *words, const char *text);

static inline bool gsel_words_have(const gsel_words *words, const char *text)
{
    return gsel_words_find(words, text) >= 0;
}

#endif
