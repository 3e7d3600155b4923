/* Sets of small integers, as arrays of 64-bit words. */
#ifndef GSEL_BASE_BITSET_H
#define GSEL_BASE_BITSET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t gsel_bitset_words(size_t members)
{
    return (members + 63) / 64;
}

static inline bool gsel_bitset_has(const uint64_t *set, size_t member)
{
    return set[member / 64] >> member % 64 & 1;
}

static inline void gsel_bitset_add(uint64_t *set, size_t member)
{
    set[member / 64] |= UINT64_C(1) << member % 64;
}

static inline void gsel_bitset_remove(uint64_t *set, size_t member)
{
    set[member / 64] &= ~(UINT64_C(1) << member % 64);
}

/* Removes up to 64 neighbouring members, and returns them as the low bits of a word. */
static inline uint64_t gsel_bitset_take(uint64_t *set, size_t first, int count)
{
    uint64_t *word = set + first / 64, mask = ~UINT64_C(0) >> (64 - count);
    int shift = (int)(first % 64);
    uint64_t taken = word[0] >> shift & mask;
    word[0] &= ~(mask << shift);
    if (shift + count > 64) {
        taken |= word[1] << (64 - shift) & mask;
        word[1] &= ~(mask >> (64 - shift));
    }
    return taken;
}

static inline int gsel_bitset_count(const uint64_t *set, size_t words)
{
    int count = 0;
    for (size_t word = 0; word < words; word++)
        count += __builtin_popcountll(set[word]);
    return count;
}

/* The number of members in both. */
static inline int gsel_bitset_overlap(const uint64_t *a, const uint64_t *b, size_t words)
{
    int count = 0;
    for (size_t word = 0; word < words; word++)
        count += __builtin_popcountll(a[word] & b[word]);
    return count;
}

/* The least member from `from` on, or -1. */
static inline int gsel_bitset_next(const uint64_t *set, size_t words, size_t from)
{
    for (size_t word = from / 64, skip = from % 64; word < words; word++, skip = 0)
        if (set[word] >> skip)
            return (int)(word * 64 + skip) + __builtin_ctzll(set[word] >> skip);
    return -1;
}

/* Runs over the members in rising order. The body may remove members. */
#define GSEL_FOR_MEMBERS(member, set, words)                                                       \
    for (int member = -1; (member = gsel_bitset_next(set, words, member + 1)) >= 0;)

#endif
