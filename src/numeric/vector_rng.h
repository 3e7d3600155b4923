/* One random stream per lane, from xoshiro128+, for *_kernel.c files only. */
#ifndef GSEL_NUMERIC_VECTOR_RNG_H
#define GSEL_NUMERIC_VECTOR_RNG_H

#include "base/rng.h"
#include "numeric/vector.h"

typedef struct vrng {
    vbits state[4];
} vrng;

static inline vrng vrng_start(gsel_rng *seeder)
{
    uint64_t words[sizeof(vrng) / sizeof(uint64_t)];
    for (size_t i = 0; i < GSEL_COUNT(words); i++)
        words[i] = gsel_rng_bits(seeder);
    vrng rng;
    memcpy(&rng, words, sizeof rng);
    return rng;
}

/* The high bits are the best. */
GSEL_INLINE vbits vrandom(vrng *rng)
{
    vbits *s = rng->state, result = s[0] + s[3], shifted = s[1] << 9;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = s[3] << 11 | s[3] >> 21;
    return result;
}

/* In the open interval (0, 1), in steps of 2^-30 near 0. */
GSEL_INLINE vfloat vuniform(vrng *rng)
{
    return vfloat_of((vint)(vrandom(rng) >> 1 | 1)) * 0x1.fffffep-32f;
}

/* With 2 degrees of freedom. */
GSEL_INLINE vfloat vchi_square(vrng *rng)
{
    return -2 * vlog(vuniform(rng));
}

/* Box and Muller, with the sine's series over a half turn. */
GSEL_INLINE vfloat vnormal(vrng *rng)
{
    vfloat angle = (vuniform(rng) - 0.5f) * (float)M_PI, square = angle * angle;
    vfloat high = -1.0f / 5040 + square * (1.0f / 362880 - square * (1.0f / 39916800));
    vfloat sine = angle + angle * square * (-1.0f / 6 + square * (1.0f / 120 + square * high));
    return vsqrt(vchi_square(rng)) * sine;
}

#endif
