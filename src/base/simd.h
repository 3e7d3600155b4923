/* Run-time choice of instruction set.
 *
 * A file named *_kernel.c is compiled once per level, with GSEL_LANES floats to a vector:
 *
 *     GSEL_DECLARE_KERNEL(float, gsel_dot, (const float *a, const float *b, int n));  // header
 *     float GSEL_KERNEL(gsel_dot)(const float *a, const float *b, int n) { ... }      // kernel
 *     GSEL_DISPATCH(simd, gsel_dot)(a, b, n);                                         // caller
 */
#ifndef GSEL_BASE_SIMD_H
#define GSEL_BASE_SIMD_H

#include "base/error.h"

typedef enum gsel_simd { GSEL_SIMD_GENERIC, GSEL_SIMD_AVX2, GSEL_SIMD_AVX512 } gsel_simd;

/* Arrays padded to this many elements suit every level. */
enum { GSEL_MAX_LANES = 16, GSEL_MIN_LANES = 4 };

/* Runs over the set bits of `lanes`. */
#define GSEL_FOR_LANES(lane, lanes)                                                                \
    for (unsigned lane##_left = (lanes), lane;                                                     \
         lane##_left && (lane = __builtin_ctz(lane##_left), 1); lane##_left &= lane##_left - 1)

/* The highest level that this processor runs. */
gsel_simd gsel_simd_best(void);

/* The level called `name`, or the best if `name` is NULL or empty. */
gsel_status gsel_simd_choose(const char *name, gsel_simd *simd, gsel_error *err);

const char *gsel_simd_name(gsel_simd simd);

#define GSEL_DECLARE_KERNEL(result, name, parameters)                                              \
    result name##_generic parameters, name##_avx2 parameters, name##_avx512 parameters
#define GSEL_DISPATCH(simd, name)                                                                  \
    ((simd) == GSEL_SIMD_AVX512 ? name##_avx512                                                    \
                                : ((simd) == GSEL_SIMD_AVX2 ? name##_avx2 : name##_generic))

#define GSEL_JOIN(name, level) name##_##level
#define GSEL_AT_LEVEL(name, level) GSEL_JOIN(name, level)
#define GSEL_KERNEL(name) GSEL_AT_LEVEL(name, GSEL_LEVEL)

#endif
