/* Vectors and their arithmetic, for *_kernel.c files only. Loads need no alignment. */
#ifndef GSEL_BASE_VECTOR_H
#define GSEL_BASE_VECTOR_H

#include <stdint.h>
#include <string.h>

#include "base/numeric.h"
#include "base/simd.h"

#define GSEL_INLINE static inline __attribute__((always_inline))

enum { GSEL_DOUBLE_LANES = GSEL_LANES / 2 };

typedef float vfloat __attribute__((vector_size(4 * GSEL_LANES)));
typedef int32_t vint __attribute__((vector_size(4 * GSEL_LANES)));
typedef double vdouble __attribute__((vector_size(4 * GSEL_LANES)));

GSEL_INLINE vfloat vsplat(float x)
{
    return x - (vfloat){0};
}

GSEL_INLINE vfloat vload(const float *from)
{
    vfloat x;
    memcpy(&x, from, sizeof x);
    return x;
}

GSEL_INLINE void vstore(float *to, vfloat x)
{
    memcpy(to, &x, sizeof x);
}

GSEL_INLINE vdouble vload_double(const double *from)
{
    vdouble x;
    memcpy(&x, from, sizeof x);
    return x;
}

GSEL_INLINE void vstore_double(double *to, vdouble x)
{
    memcpy(to, &x, sizeof x);
}

/* `mask` comes from a comparison. */
GSEL_INLINE vfloat vselect(vint mask, vfloat yes, vfloat no)
{
    return (vfloat)((mask & (vint)yes) | (~mask & (vint)no));
}

/* The compiler turns each of these lane loops into one instruction. */
GSEL_INLINE vfloat vmin(vfloat a, vfloat b)
{
    vfloat result;
#pragma omp simd
    for (int lane = 0; lane < GSEL_LANES; lane++)
        result[lane] = GSEL_MIN(a[lane], b[lane]);
    return result;
}

GSEL_INLINE vfloat vmax(vfloat a, vfloat b)
{
    vfloat result;
#pragma omp simd
    for (int lane = 0; lane < GSEL_LANES; lane++)
        result[lane] = GSEL_MAX(a[lane], b[lane]);
    return result;
}

GSEL_INLINE vfloat vsqrt(vfloat x)
{
    vfloat result;
#pragma omp simd
    for (int lane = 0; lane < GSEL_LANES; lane++)
        result[lane] = sqrtf(x[lane]);
    return result;
}

GSEL_INLINE vfloat vabs(vfloat x)
{
    return (vfloat)((vint)x & INT32_MAX);
}

GSEL_INLINE float vsum(vfloat x)
{
    typedef float quad __attribute__((vector_size(16)));
    quad parts[GSEL_LANES / 4];
    memcpy(parts, &x, sizeof x);
    for (int part = 1; part < GSEL_LANES / 4; part++)
        parts[0] += parts[part];
    return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
}

GSEL_INLINE double vsum_double(vdouble x)
{
    double sum = x[0];
    for (int lane = 1; lane < GSEL_DOUBLE_LANES; lane++)
        sum += x[lane];
    return sum;
}

/* To float rounding; the argument is clamped to [-80, 80]. */
GSEL_INLINE vfloat vexp(vfloat x)
{
    const float rounder = 0x1.8p23f;
    x = vmax(vmin(x, vsplat(80)), vsplat(-80));
    vfloat shifted = x * (float)M_LOG2E + rounder, exponent = shifted - rounder;
    vfloat r = x - exponent * 0x1.63p-1f + exponent * 2.12194440e-4f, square = r * r;
    vfloat high = (1.0f / 24 + r * (1.0f / 120)) + square * (1.0f / 720 + r * (1.0f / 5040));
    vfloat series = (1 + r) + square * ((0.5f + r * (1.0f / 6)) + square * high);
    return (vfloat)((vint)series + (((vint)shifted - (vint)vsplat(rounder)) * (1 << 23)));
}

/* To float rounding, for positive normal numbers. */
GSEL_INLINE vfloat vlog(vfloat x)
{
    vint exponent = ((vint)x - (vint)vsplat((float)M_SQRT1_2)) >> 23;
    vfloat mantissa = (vfloat)((vint)x - exponent * (1 << 23));
    vfloat ratio = (mantissa - 1) / (mantissa + 1), square = ratio * ratio;
    vfloat series = (2 + square * (2.0f / 3)) +
                    square * square * (2.0f / 5 + square * (2.0f / 7 + square * (2.0f / 9)));
    return __builtin_convertvector(exponent, vfloat) * (float)M_LN2 + ratio * series;
}

#endif
