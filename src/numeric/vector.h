/* Vectors and their arithmetic, for *_kernel.c files only. Loads need no alignment. */
#ifndef GSEL_NUMERIC_VECTOR_H
#define GSEL_NUMERIC_VECTOR_H

#include <stdint.h>
#include <string.h>

#include "base/numeric.h"
#include "base/simd.h"
#include "numeric/elementary.h"

#define GSEL_INLINE static inline __attribute__((always_inline))

enum { GSEL_DOUBLE_LANES = GSEL_LANES / 2 };

typedef float vfloat __attribute__((vector_size(4 * GSEL_LANES)));
typedef int32_t vint __attribute__((vector_size(4 * GSEL_LANES)));
typedef uint32_t vbits __attribute__((vector_size(4 * GSEL_LANES)));
typedef float vquad __attribute__((vector_size(16)));
typedef double vdouble __attribute__((vector_size(4 * GSEL_LANES)));

GSEL_INLINE vfloat vsplat(float x)
{
    return x - (vfloat){0};
}

GSEL_INLINE vfloat vfloat_of(vint x)
{
    return __builtin_convertvector(x, vfloat);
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

GSEL_INLINE vint vselect_int(vint mask, vint yes, vint no)
{
    return (mask & yes) | (~mask & no);
}

GSEL_INLINE vfloat vmasked(vint mask, vfloat value)
{
    return (vfloat)(mask & (vint)value);
}

/* 1 where `mask` holds, and otherwise 0. A comparison itself gives -1, which has every bit set. */
GSEL_INLINE vint vcount(vint mask)
{
    return -mask;
}

GSEL_INLINE vint vlane_numbers(void)
{
    static const int32_t numbers[GSEL_MAX_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                    8, 9, 10, 11, 12, 13, 14, 15};
    return (vint)vload((const float *)numbers);
}

/* table[index] in every lane. Clang has no name for this, but finds it in the loop. */
GSEL_INLINE vfloat vlookup(vfloat table, vint index)
{
#ifdef __clang__
    vfloat result;
    for (int lane = 0; lane < GSEL_LANES; lane++)
        result[lane] = table[index[lane]];
    return result;
#else
    return __builtin_shuffle(table, index);
#endif
}

/* The same for a table of two vectors. */
GSEL_INLINE vfloat vlookup_two(vfloat first, vfloat second, vint index)
{
#ifdef __clang__
    vfloat result;
    for (int lane = 0; lane < GSEL_LANES; lane++)
        result[lane] = (index[lane] < GSEL_LANES ? first : second)[index[lane] % GSEL_LANES];
    return result;
#else
    return __builtin_shuffle(first, second, index);
#endif
}

/* The lanes where `mask` holds, as bits. Compilers do not find the one instruction for this. */
GSEL_INLINE unsigned vlanes_of(vint mask)
{
#if GSEL_LANES == 16 && defined __AVX512DQ__
    return __builtin_ia32_cvtd2mask512(mask);
#elif GSEL_LANES == 8 && defined __AVX__
    return (unsigned)__builtin_ia32_movmskps256((vfloat)mask);
#else
    typedef uint64_t pair __attribute__((vector_size(16)));
    vint bits = mask & (1 << vlane_numbers());
    pair parts[GSEL_LANES / 4];
    memcpy(parts, &bits, sizeof bits);
    for (int part = 1; part < GSEL_LANES / 4; part++)
        parts[0] |= parts[part];
    uint64_t halves = parts[0][0] | parts[0][1];
    return (unsigned)(halves | halves >> 32);
#endif
}

/* The reverse: a mask of the lanes whose bits are set. */
GSEL_INLINE vint vmask_of(unsigned lanes)
{
    return (1 << vlane_numbers() & (int32_t)lanes) != 0;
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

GSEL_INLINE vfloat vclamp(vfloat x, float lowest, float highest)
{
    return vmax(vmin(x, vsplat(highest)), vsplat(lowest));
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

GSEL_INLINE vquad vfold(vfloat x)
{
    vquad parts[GSEL_LANES / 4];
    memcpy(parts, &x, sizeof x);
    for (int part = 1; part < GSEL_LANES / 4; part++)
        parts[0] += parts[part];
    return parts[0];
}

GSEL_INLINE float vsum(vfloat x)
{
    vquad quad = vfold(x);
    return (quad[0] + quad[2]) + (quad[1] + quad[3]);
}

/* The sums of four vectors. */
GSEL_INLINE vquad vsums(vfloat a, vfloat b, vfloat c, vfloat d)
{
    vquad w = vfold(a), x = vfold(b), y = vfold(c), z = vfold(d);
    vquad low = (vquad){w[0], w[2], x[0], x[2]} + (vquad){w[1], w[3], x[1], x[3]};
    vquad high = (vquad){y[0], y[2], z[0], z[2]} + (vquad){y[1], y[3], z[1], z[3]};
    return (vquad){low[0], low[2], high[0], high[2]} + (vquad){low[1], low[3], high[1], high[3]};
}

/* Integers in the lanes of a vdouble. */
typedef int64_t vlong __attribute__((vector_size(4 * GSEL_LANES)));

GSEL_INLINE vlong vload_long(const void *from)
{
    vlong x;
    memcpy(&x, from, sizeof x);
    return x;
}

GSEL_INLINE vlong vlong_numbers(void)
{
    static const int64_t numbers[GSEL_MAX_LANES / 2] = {0, 1, 2, 3, 4, 5, 6, 7};
    return vload_long(numbers);
}

/* The bits that are set in any lane. */
GSEL_INLINE int64_t vunion_long(vlong x)
{
    typedef int64_t couple __attribute__((vector_size(16)));
    couple parts[GSEL_DOUBLE_LANES / 2];
    memcpy(parts, &x, sizeof x);
#pragma GCC unroll 4
    for (int part = 1; part < GSEL_DOUBLE_LANES / 2; part++)
        parts[0] |= parts[part];
    return parts[0][0] | parts[0][1];
}

typedef double vcouple __attribute__((vector_size(16)));

GSEL_INLINE double vsum_double(vdouble x)
{
    vcouple parts[GSEL_DOUBLE_LANES / 2];
    memcpy(parts, &x, sizeof x);
#pragma GCC unroll 4
    for (int part = 1; part < GSEL_DOUBLE_LANES / 2; part++)
        parts[0] += parts[part];
    return parts[0][0] + parts[0][1];
}

GSEL_INLINE double vproduct_double(vdouble x)
{
    vcouple parts[GSEL_DOUBLE_LANES / 2];
    memcpy(parts, &x, sizeof x);
#pragma GCC unroll 4
    for (int part = 1; part < GSEL_DOUBLE_LANES / 2; part++)
        parts[0] *= parts[part];
    return parts[0][0] * parts[0][1];
}

GSEL_INLINE vdouble vmax_double(vdouble a, vdouble b)
{
    vdouble result;
#pragma omp simd
    for (int lane = 0; lane < GSEL_DOUBLE_LANES; lane++)
        result[lane] = GSEL_MAX(a[lane], b[lane]);
    return result;
}

GSEL_INLINE vdouble vlog_double(vdouble x)
{
    vdouble result;
#pragma omp simd
    for (int lane = 0; lane < GSEL_DOUBLE_LANES; lane++)
        result[lane] = gsel_quick_log(x[lane]);
    return result;
}

/* Keeps the size under `largest`, in two instructions: floats of one sign order as their bits do.
 */
GSEL_INLINE vfloat vlimit(vfloat x, float largest)
{
    vint above = (vint)vsplat(largest), bits = (vint)x;
    vbits below = (vbits)vsplat(-largest), result;
#pragma omp simd
    for (int lane = 0; lane < GSEL_LANES; lane++)
        result[lane] = GSEL_MIN((uint32_t)GSEL_MIN(bits[lane], above[lane]), below[lane]);
    return (vfloat)result;
}

/* To float rounding; the argument is clamped to [-80, 80]. */
GSEL_INLINE vfloat vexp(vfloat x)
{
    const float rounder = 0x1.8p23f;
    x = vlimit(x, 80);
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
    return vfloat_of(exponent) * (float)M_LN2 + ratio * series;
}

#endif
