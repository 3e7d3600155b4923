/* Least squares from cross-products: what is left of a variable when others are held fixed. */
#ifndef GSEL_NUMERIC_PROJECTION_H
#define GSEL_NUMERIC_PROJECTION_H

#include "base/arena.h"
#include "base/numeric.h"

/* The variables held fixed, with a Cholesky factor of their cross-products that grows by rows.
 * Lower `count` to let go of the last ones. */
typedef struct gsel_held {
    const double *cross; /* [width][width], borrowed; only the lower triangle is read */
    int width, room, count;
    int *members;   /* [room] */
    double *factor; /* [room][room] */
} gsel_held;

/* With room to hold `most`. Check the arena before use. */
gsel_held gsel_held_new(const double *cross, int width, int most, gsel_arena *arena);

/* Does nothing if the variable is already fixed by those held. */
void gsel_held_add(gsel_held *held, int variable);

/* The sums of squares and product of two variables' residuals. A sum of squares that is only
 * rounding error is 0. */
typedef struct gsel_residual_products {
    double first, second, product;
} gsel_residual_products;

gsel_residual_products gsel_held_residuals(const gsel_held *held, int a, int b);
double gsel_held_squares(const gsel_held *held, int variable);

/* The same, and fills slopes[count] with the variable's regression on those held. */
double gsel_held_regress(const gsel_held *held, int variable, double *slopes);

#endif
