/* The nearest valid word to a mistyped one, for error messages. */
#ifndef GSEL_BASE_SPELLING_H
#define GSEL_BASE_SPELLING_H

/* Start as {.typed = word}, offer every valid word, then read `nearest`. Borrows all strings. */
typedef struct gsel_spelling {
    const char *typed, *nearest;
    int distance;
} gsel_spelling;

void gsel_spelling_offer(gsel_spelling *spelling, const char *valid);

/* The position of the typed word among `count` valid ones; if it is not there, -1, and every one
 * has been offered. */
int gsel_spelling_find(gsel_spelling *spelling, const char *const *valid, int count);

#endif
