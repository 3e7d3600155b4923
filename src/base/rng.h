/* xoshiro256++ and the distributions drawn from it. No draw depends on the processor. */
#ifndef GSEL_BASE_RNG_H
#define GSEL_BASE_RNG_H

#include <stddef.h>
#include <stdint.h>

#include "base/stream.h"

typedef struct gsel_rng {
    uint64_t state[4];
} gsel_rng;

gsel_rng gsel_rng_start(gsel_stream stream);

static inline uint64_t gsel_rng_bits(gsel_rng *rng)
{
    uint64_t *s = rng->state, sum = s[0] + s[3], shifted = s[1] << 17;
    uint64_t result = (sum << 23 | sum >> 41) + s[0];
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = s[3] << 45 | s[3] >> 19;
    return result;
}

/* In the open interval (0, 1). */
static inline double gsel_rng_uniform(gsel_rng *rng)
{
    return ((double)(int64_t)(gsel_rng_bits(rng) >> 12) + 0.5) * 0x1p-52;
}

/* In [0, bound); the bias is below bound / 2^64. */
static inline size_t gsel_rng_below(gsel_rng *rng, size_t bound)
{
    return (size_t)((__uint128_t)gsel_rng_bits(rng) * bound >> 64);
}

double gsel_rng_normal(gsel_rng *rng);
double gsel_rng_gamma(gsel_rng *rng, double shape); /* rate 1 */
double gsel_rng_beta(gsel_rng *rng, double a, double b);

static inline double gsel_rng_chi_square(gsel_rng *rng, double df)
{
    return 2 * gsel_rng_gamma(rng, df / 2);
}

/* An index drawn in proportion to weights that are not negative and not all zero. */
int gsel_rng_choice(gsel_rng *rng, const double *weights, int count);

void gsel_rng_shuffle(gsel_rng *rng, int *values, size_t count);

#endif
