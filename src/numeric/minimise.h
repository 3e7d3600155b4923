/* The minimum of a smooth function of many variables, by limited-memory BFGS (Nocedal 1980). */
#ifndef GSEL_NUMERIC_MINIMISE_H
#define GSEL_NUMERIC_MINIMISE_H

#include "base/arena.h"

typedef struct gsel_objective {
    size_t size;
    const double *curvatures; /* [size]: rough second derivatives, all positive */
    void *context;
    double (*evaluate)(void *context, const double *point, double *gradient);
} gsel_objective;

/* Moves `point` downhill until a step gains less than `tolerance`. It is left alone if the arena
 * fails. */
void gsel_minimise(const gsel_objective *objective, double *point, double tolerance,
                   gsel_arena *arena);

#endif
