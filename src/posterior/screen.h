/* The sums that screen a pattern in a variable's residuals. */
#ifndef GSEL_POSTERIOR_SCREEN_H
#define GSEL_POSTERIOR_SCREEN_H

#include <stddef.h>

#include "base/simd.h"

typedef struct gsel_screen_sums {
    double first, second;
} gsel_screen_sums;

/* The sums of first[i] x[i] and of second[i] x[i]^2, in one pass over x[rows]. */
GSEL_DECLARE_KERNEL(gsel_screen_sums, gsel_screen,
                    (const double *x, const double *first, const double *second, size_t rows));

#endif
