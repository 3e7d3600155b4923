/* A pair's marks, which say for each group whether it has the edge and with whom it shares it. */
#ifndef GSEL_GAUSSIAN_MARKS_H
#define GSEL_GAUSSIAN_MARKS_H

#include "prior/learned.h"

/* A mark is GSEL_ABSENT_MARK, or GSEL_OWN_MARK plus the group's label. */
enum {
    GSEL_ABSENT_MARK,
    GSEL_OWN_MARK,
    GSEL_FIRST_SHARED_MARK,
    GSEL_MOST_MARKS = GSEL_FIRST_SHARED_MARK + GSEL_MAX_SHARED
};

/* The groups that have this mark. */
static inline uint64_t gsel_marked(const uint8_t *marks, int q, int mark)
{
    uint64_t groups = 0;
    for (int x = 0; x < q; x++)
        groups |= (uint64_t)(marks[x] == mark) << x;
    return groups;
}

/* The groups that have the same weight as one that has the edge. */
static inline uint64_t gsel_sharers(const uint8_t *marks, int q, int group)
{
    return marks[group] == GSEL_OWN_MARK ? UINT64_C(1) << group
                                         : gsel_marked(marks, q, marks[group]);
}

#endif
