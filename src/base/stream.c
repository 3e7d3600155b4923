#include "base/stream.h"

#include <limits.h>
#include <pthread.h>
#include <sprng/sprng.h>

gsel_stream gsel_stream_root(int seed, int replicate)
{
    /* SPRNG counts its streams in unlocked globals. */
    static pthread_mutex_t sprng_lock = PTHREAD_MUTEX_INITIALIZER;
    gsel_stream stream = {0};

    pthread_mutex_lock(&sprng_lock);
    int *generator = init_sprng(SPRNG_MLFG, replicate, INT_MAX, seed, SPRNG_DEFAULT);
    for (int word = 0; word < 4; word++)
        for (int draw = 0; draw < 3; draw++)
            stream.key[word] = stream.key[word] << 31 | (uint64_t)isprng(generator);
    free_sprng(generator);
    pthread_mutex_unlock(&sprng_lock);
    return stream;
}

gsel_stream gsel_stream_numbered(gsel_stream parent, uint64_t number)
{
    uint64_t carry = gsel_splitmix64(number) ^ parent.key[3];
    for (int word = 0; word < 4; word++)
        carry = parent.key[word] = gsel_splitmix64(parent.key[word] + carry);
    return parent;
}

gsel_stream gsel_stream_named(gsel_stream parent, const char *name)
{
    uint64_t word = 0;
    for (; *name; name++) {
        if (word >> 56) {
            parent = gsel_stream_numbered(parent, word);
            word = 0;
        }
        word = word << 8 | (unsigned char)*name;
    }
    return gsel_stream_numbered(parent, ~word);
}
