#include "graph/elimination.h"

#include <limits.h>

#include "base/bitset.h"

enum { TAKEN = INT_MAX };

static int least(const int *degrees, int count)
{
    int best = 0;
    for (int vertex = 1; vertex < count && degrees[best] > 1; vertex++)
        if (degrees[vertex] < degrees[best])
            best = vertex;
    return best;
}

static gsel_bucket take(uint64_t *neighbours, size_t words, int *degrees, int vertex)
{
    gsel_bucket bucket = {.vertex = vertex, .width = degrees[vertex], .target = -1};
    const uint64_t *own = neighbours + vertex * words;
    for (int i = 0, parent = -1; i < bucket.width; i++) {
        parent = bucket.parents[i] = gsel_bitset_next(own, words, parent + 1);
        uint64_t *theirs = neighbours + parent * words;
        for (size_t word = 0; word < words; word++)
            theirs[word] |= own[word];
        gsel_bitset_remove(theirs, parent);
        gsel_bitset_remove(theirs, vertex);
        degrees[parent] = gsel_bitset_count(theirs, words);
    }
    degrees[vertex] = TAKEN;
    return bucket;
}

/* The table goes to the parent taken first, whose bucket holds all the others. The parents are
 * put in the order of their bits there. */
static void find_target(gsel_bucket *bucket, const gsel_bucket *buckets, const int *positions)
{
    int first = 0;
    for (int i = 1; i < bucket->width; i++)
        if (positions[bucket->parents[i]] < positions[bucket->parents[first]])
            first = i;
    if (bucket->width == 0 || positions[bucket->parents[first]] == TAKEN)
        return;
    bucket->target = positions[bucket->parents[first]];
    const gsel_bucket *target = &buckets[bucket->target];
    for (int i = 0; i < bucket->width; i++)
        for (int j = 0; j < target->width; j++)
            bucket->within |= (uint32_t)(bucket->parents[i] == target->parents[j]) << (j + 1);
    bucket->within |= 1;
    bucket->parents[0] = target->vertex;
    for (int i = 1, j = 0; j < target->width; j++)
        if (bucket->within >> (j + 1) & 1)
            bucket->parents[i++] = target->parents[j];
}

int gsel_eliminate(uint64_t *neighbours, int count, const uint64_t *wanted, gsel_bucket *buckets,
                   int *scratch)
{
    size_t words = gsel_bitset_words(count);
    int *degrees = scratch, taken = 0;
    for (int vertex = 0; vertex < count; vertex++)
        degrees[vertex] = wanted && !gsel_bitset_has(wanted, vertex)
                              ? TAKEN
                              : gsel_bitset_count(neighbours + vertex * words, words);
    for (int vertex; degrees[vertex = least(degrees, count)] <= GSEL_MAX_WIDTH;)
        buckets[taken++] = take(neighbours, words, degrees, vertex);

    int *positions = scratch;
    for (int vertex = 0; vertex < count; vertex++)
        positions[vertex] = TAKEN;
    for (int i = 0; i < taken; i++)
        positions[buckets[i].vertex] = i;
    for (int i = taken - 1; i >= 0; i--)
        find_target(&buckets[i], buckets, positions);
    return taken;
}
