/* The Newton step of a log likelihood whose information matrix may be singular. */
#ifndef GSEL_CATEGORICAL_NEWTON_H
#define GSEL_CATEGORICAL_NEWTON_H

#include "base/arena.h"

typedef struct gsel_newton {
    int size;
    double unit;         /* a ridge adds its share of this, and of the diagonal, to the diagonal */
    double *information; /* [size][size], lower triangle; the caller fills it */
    double *gradient, *step; /* [size]; the caller fills the gradient */
    double decrement;        /* gradient' step: twice the gain that the step promises */
    double *factor;
} gsel_newton;

/* Check the arena before use. */
gsel_newton gsel_newton_new(int size, double unit, gsel_arena *arena);

/* False if the information, with this ridge, is not positive definite. */
bool gsel_newton_try(gsel_newton *newton, double ridge);

/* Raises the ridge from `ridge`, which is positive, until there is a step. False if none is. */
bool gsel_newton_solve(gsel_newton *newton, double ridge);

/* Whether a share `length` of the step gained enough (Armijo), allowing for rounding `noise`. */
static inline bool gsel_newton_gained(const gsel_newton *newton, double length, double gain,
                                      double noise)
{
    return gain >= 0.01 * length * newton->decrement - noise;
}

enum { GSEL_MAX_STEP_HALVINGS = 60 };

#endif
