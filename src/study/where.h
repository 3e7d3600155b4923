/* Part of a study, chosen by conditions such as method=bal and data.nodes=10. */
#ifndef GSEL_STUDY_WHERE_H
#define GSEL_STUDY_WHERE_H

#include "study/outline.h"

/* The caller sets `outline` and zeroes the rest, which chooses every arm. */
typedef struct gsel_where {
    const gsel_outline *outline;
    bool *methods; /* [method_count]: those named; NULL if none is */
    bool **values; /* [key_count]: the same for each key's values; NULL before any condition */
} gsel_where;

/* Several conditions on one key accept any of their values. */
gsel_status gsel_where_add(gsel_where *where, const char *condition, gsel_arena *arena,
                           gsel_error *err);

/* A condition on one method's setting leaves the other methods in. */
bool gsel_where_has(const gsel_where *where, size_t arm);

#endif
