/* Logarithms and exponentials for inner loops, where a call would cost more than the arithmetic.
 * They are good to about eleven digits, and check nothing. */
#ifndef GSEL_NUMERIC_ELEMENTARY_H
#define GSEL_NUMERIC_ELEMENTARY_H

#include <math.h>
#include <stdint.h>

typedef union gsel_double_bits {
    double value;
    uint64_t bits;
} gsel_double_bits;

enum { GSEL_MANTISSA_BITS = 52 };

/* For positive normal numbers. It avoids signed shifts and conversions, which few vectors have. */
static inline double gsel_quick_log(double x)
{
    gsel_double_bits mantissa = {x}, one = {1}, lowest = {M_SQRT1_2}, whole = {0x1p52};
    uint64_t biased = (mantissa.bits - lowest.bits + one.bits) >> GSEL_MANTISSA_BITS;
    mantissa.bits += one.bits - (biased << GSEL_MANTISSA_BITS);
    whole.bits |= biased;
    double exponent = whole.value - (0x1p52 + 1023);
    double ratio = (mantissa.value - 1) / (mantissa.value + 1), s = ratio * ratio, s2 = s * s;
    double series = (2 + s * (2.0 / 3)) + s2 * ((2.0 / 5 + s * (2.0 / 7)) +
                                                s2 * (2.0 / 9 + s * (2.0 / 11) + s2 * (2.0 / 13)));
    return exponent * M_LN2 + ratio * series;
}

/* For arguments between -700 and 700. */
static inline double gsel_quick_exp(double x)
{
    const double rounder = 0x1.8p52;
    gsel_double_bits exponent = {x * M_LOG2E + rounder};
    double r = x - (exponent.value - rounder) * M_LN2, r2 = r * r, r4 = r2 * r2;
    double low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
    double middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
    gsel_double_bits result = {low + r4 * (middle + r4 * (1.0 / 40320 + r * (1.0 / 362880)))};
    result.bits += exponent.bits << GSEL_MANTISSA_BITS;
    return result.value;
}

#endif
