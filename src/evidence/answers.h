/* Which values were observed. An imputed value is no evidence. */
#ifndef GSEL_EVIDENCE_ANSWERS_H
#define GSEL_EVIDENCE_ANSWERS_H

#include "fit/data.h"

/* One group's rows in which each variable was observed and, if it is binary, was 1. */
typedef struct gsel_answers {
    size_t rows, words;
    uint64_t *observed, *ones; /* [p][words]; NULL if the data have no gaps */
} gsel_answers;

/* Check the arena before use. */
gsel_answers gsel_answers_of(const gsel_data *data, int group, gsel_arena *arena);

/* Whether a pair has so many gaps that it must be weighed on its observed rows alone. If so, fills
 * rows[words] with them. */
bool gsel_answers_restrict(const gsel_answers *answers, int a, int b, uint64_t *rows);

/* The share of a pair's information that its observed rows hold. */
double gsel_answers_share(const gsel_answers *answers, int a, int b);

#endif
