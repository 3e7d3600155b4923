#include "base/numeric.h"

#include <lapacke.h>

/* log 2 in two parts; the first has enough trailing zeros for exact products with exponents. */
static const double LOG2_HIGH = 0x1.62e42feep-1, LOG2_LOW = 0x1.a39ef35793c76p-33;

double gsel_portable_exp(double x)
{
    if (!(fabs(x) < 750))
        return x < 0 ? 0 : x * INFINITY;
    int exponent = (int)(x * M_LOG2E + copysign(0.5, x));
    double rest = x - exponent * LOG2_HIGH - exponent * LOG2_LOW, series = 1;
#pragma GCC unroll 13
    for (int term = 13; term > 0; term--)
        series = 1 + series * (rest * (1.0 / term));
    return ldexp(series, exponent);
}

double gsel_portable_log(double x)
{
    if (!(x > 0 && x < INFINITY))
        return log(x);
    int exponent;
    double mantissa = frexp(x, &exponent);
    if (mantissa < M_SQRT1_2) {
        mantissa *= 2;
        exponent--;
    }
    /* log m = 2 atanh((m - 1) / (m + 1)) */
    double ratio = (mantissa - 1) / (mantissa + 1), square = ratio * ratio, series = 0;
#pragma GCC unroll 11
    for (int power = 21; power > 0; power -= 2)
        series = 1.0 / power + series * square;
    return exponent * LOG2_HIGH + (exponent * LOG2_LOW + 2 * ratio * series);
}

void gsel_sort_rising(double *values, size_t count)
{
    LAPACKE_dlasrt_work('I', (lapack_int)count, values);
}
