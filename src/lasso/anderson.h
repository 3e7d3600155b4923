/* Anderson acceleration of a fixed-point iteration x <- g(x) (Walker and Ni 2011). */
#ifndef GSEL_LASSO_ANDERSON_H
#define GSEL_LASSO_ANDERSON_H

#include "base/arena.h"
#include "base/simd.h"

enum { GSEL_ANDERSON_DEPTH = 8 };

typedef struct gsel_anderson {
    size_t length;
    gsel_simd simd;
    int seen;                   /* iterates so far; set it to 0 to start afresh */
    double *images, *residuals; /* [depth][length]: g(x), and g(x) - x */
    double products[GSEL_ANDERSON_DEPTH][GSEL_ANDERSON_DEPTH];
} gsel_anderson;

/* Check the arena before use. */
gsel_anderson gsel_anderson_new(size_t length, gsel_simd simd, gsel_arena *arena);

/* Takes g(x) in `image`, and leaves there the next point to try. */
void gsel_anderson_step(gsel_anderson *history, const double *x, double *image);

/* The g(x) that the last step was given. */
const double *gsel_anderson_last(const gsel_anderson *history);

#endif
