/* Finds the intercepts at which a Markov field has given margins, by iterative proportional fitting
 * on rows drawn from it (Geyer and Thompson, 1992). The rows are reweighted as the intercepts move,
 * and drawn again whenever those have moved too far for them. */
#ifndef GSEL_SIMULATE_INTERCEPTS_H
#define GSEL_SIMULATE_INTERCEPTS_H

#include <stdint.h>

#include "base/arena.h"

/* Borrows every pointer. */
typedef struct gsel_intercept_search {
    int p, most_levels;
    size_t rows;
    const int *levels;     /* [p]; a variable with fewer than two is left alone */
    const double *targets; /* [p][most_levels]: the shares wanted, all above 0 */
    double *intercepts;    /* [p][most_levels]: each level's log weight, which starts as a guess */

    /* Fills drawn[p][rows] with levels, at the intercepts as they are. It may return false to ask
     * that the rows be drawn again. */
    bool (*draw)(void *context, uint8_t *drawn, gsel_arena *arena);
    void *context;
} gsel_intercept_search;

/* A failure to allocate stays in the arena. */
void gsel_intercepts_find(const gsel_intercept_search *search, gsel_arena *arena);

#endif
