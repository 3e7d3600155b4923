/* Inner products and updates of double vectors, without BLAS's call overhead on short ones. */
#ifndef GSEL_NUMERIC_DOT_H
#define GSEL_NUMERIC_DOT_H

#include <stddef.h>

#include "base/simd.h"

GSEL_DECLARE_KERNEL(double, gsel_dot, (const double *x, const double *y, size_t length));

/* y += scale * x */
GSEL_DECLARE_KERNEL(void, gsel_axpy, (double scale, const double *x, double *y, size_t length));

/* Sums in order, so that its bits do not depend on the instruction set. */
static inline double gsel_plain_dot(const double *x, const double *y, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

#endif
