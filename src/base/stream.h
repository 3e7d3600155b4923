/* Names for random streams. SPRNG gives each replicate a key; every stream below it is a hash of
 * that key and a path of names and numbers, so none depends on rank, thread or order of work. */
#ifndef GSEL_BASE_STREAM_H
#define GSEL_BASE_STREAM_H

#include <stdint.h>

enum { GSEL_DEFAULT_SEED = 1, GSEL_MAX_SEED = INT32_MAX - 1 };

typedef struct gsel_stream {
    uint64_t key[4];
} gsel_stream;

static inline uint64_t gsel_splitmix64(uint64_t x)
{
    x += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* Seed and replicate lie in [0, 2^31 - 1). SPRNG keeps 128 bytes per call: cache the result. */
gsel_stream gsel_stream_root(int seed, int replicate);

gsel_stream gsel_stream_numbered(gsel_stream parent, uint64_t number);
gsel_stream gsel_stream_named(gsel_stream parent, const char *name);

#endif
