/* A slot is one coefficient, across the groups. */
#ifndef GSEL_MCMC_SLOT_H
#define GSEL_MCMC_SLOT_H

#include <stddef.h>
#include <stdint.h>

/* Borrowed views of its state. */
typedef struct gsel_slot {
    uint64_t *pattern; /* the groups whose weight is not 0 */
    float *weights;    /* [q] */
    uint8_t *atoms;    /* [q]: 0, or which of the slot's shared weights the group has */
} gsel_slot;

/* The slot that lies `index` places after `first`. */
static inline gsel_slot gsel_slot_at(gsel_slot first, int q, size_t index)
{
    return (gsel_slot){first.pattern + index, first.weights + index * q, first.atoms + index * q};
}

/* The first index from `index` on whose slot has an edge, or else `end`. */
static inline size_t gsel_next_occupied(gsel_slot first, size_t index, size_t end)
{
    const uint64_t *patterns = first.pattern;
    while (index + 4 <= end &&
           !(patterns[index] | patterns[index + 1] | patterns[index + 2] | patterns[index + 3]))
        index += 4;
    while (index < end && !patterns[index])
        index++;
    return index;
}

#define GSEL_FOR_OCCUPIED(index, first, end)                                                       \
    for (size_t index = 0; (index = gsel_next_occupied(first, index, end)) < (size_t)(end); index++)

/* The first atom's weight, if another group has it and this one has that or none; otherwise 0. */
static inline float gsel_slot_weight_on_offer(gsel_slot slot, int group)
{
    if (slot.weights[group] != 0 && slot.atoms[group] != 1)
        return 0;
    for (uint64_t rest = *slot.pattern & ~(UINT64_C(1) << group); rest; rest &= rest - 1)
        if (slot.atoms[__builtin_ctzll(rest)] == 1)
            return slot.weights[__builtin_ctzll(rest)];
    return 0;
}

static inline uint64_t gsel_group_range(int first, int end)
{
    return UINT64_MAX >> (64 - (end - first)) << first;
}

#endif
