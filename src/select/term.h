/* A term is what can be selected: the weight of one source in the regression of one response, in
 * every group at once. An edge has a term at each of its ends.
 *
 * Responses and sources are columns. A variable is one column, unless it is nominal: then it has
 * one for each level, and an end of its edges has several sibling terms. */
#ifndef GSEL_SELECT_TERM_H
#define GSEL_SELECT_TERM_H

#include <stddef.h>
#include <stdint.h>

typedef struct gsel_term {
    uint16_t response; /* its place among the block's columns */
    uint16_t source;   /* a column */
} gsel_term;

/* Groups may share a weight exactly. A group's label is GSEL_OWN, or else says which of the term's
 * shared weights it has. */
enum { GSEL_OWN, GSEL_FIRST_SHARED, GSEL_MAX_SHARED = 4 };

/* An update site carries a uniform number for each of two choices: whether it has an edge, and
 * whether groups share its weight. */
enum { GSEL_FOR_OCCUPANCY, GSEL_FOR_SHARING, GSEL_CARRIED };

/* Borrowed views of a term's state. Those of a block's terms lie one after another. */
typedef struct gsel_term_state {
    uint64_t *pattern; /* the groups whose weight is not 0; the term is occupied if there are any */
    float *weights;    /* [q] */
    uint8_t *labels;   /* [q] */
} gsel_term_state;

/* The term that lies `index` places after `first`. */
static inline gsel_term_state gsel_term_at(gsel_term_state first, int q, size_t index)
{
    return (gsel_term_state){first.pattern + index, first.weights + index * q,
                             first.labels + index * q};
}

/* The first index from `index` on whose term is occupied, or else `end`. */
static inline size_t gsel_next_occupied(gsel_term_state first, size_t index, size_t end)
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

/* Runs over the members of a set of groups; `break` does not leave it. */
#define GSEL_FOR_GROUPS(x, groups)                                                                 \
    for (uint64_t x##_left = (groups); x##_left; x##_left &= x##_left - 1)                         \
        for (int x = __builtin_ctzll(x##_left), x##_once = 1; x##_once; x##_once = 0)

static inline uint64_t gsel_group_range(int first, int end)
{
    return UINT64_MAX >> (64 - (end - first)) << first;
}

/* The first shared weight, if another group has it and this one has that or none; otherwise 0. */
static inline float gsel_first_shared_weight(gsel_term_state term, int group)
{
    if (term.weights[group] != 0 && term.labels[group] != GSEL_FIRST_SHARED)
        return 0;
    GSEL_FOR_GROUPS (other, *term.pattern & ~(UINT64_C(1) << group))
        if (term.labels[other] == GSEL_FIRST_SHARED)
            return term.weights[other];
    return 0;
}

#endif
