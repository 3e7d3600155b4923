/* Names, numbered in order of first appearance. */
#ifndef GSEL_CSV_NAME_INDEX_H
#define GSEL_CSV_NAME_INDEX_H

#include "base/arena.h"

typedef struct gsel_name_index {
    const char **names;
    int count, capacity;
    int *slots; /* a hash table of positions plus one */
    gsel_arena *arena;
} gsel_name_index;

/* The index and its copies of the names lie in the arena; check it before use. */
gsel_name_index gsel_name_index_new(int capacity, gsel_arena *arena);

/* The name's position, or -1 if it is absent. */
int gsel_name_index_find(const gsel_name_index *index, const char *name);

/* The name's position, old or new; -1 if the index is full or memory has run out. */
int gsel_name_index_add(gsel_name_index *index, const char *name);

/* The name most like `typed`, for a message; "" if there is none. */
const char *gsel_name_index_nearest(const gsel_name_index *index, const char *typed);

#endif
