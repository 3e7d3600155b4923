/* Every way in which a few groups can have a pair's weights. A *pattern* says which groups share
 * each weight, which is all that the likelihood sees. A *marking* gives each group a mark. */
#ifndef GSEL_GAUSSIAN_PATTERNS_H
#define GSEL_GAUSSIAN_PATTERNS_H

#include "base/simd.h"
#include "gaussian/products.h"

/* Four groups have 52 patterns; the rest of the room pads them to whole vectors. */
enum { GSEL_PATTERN_ROOM = 64, GSEL_MARKING_ROOM = 256, GSEL_MARK_BITS = 2 };

/* The terms of (16b), in a table with a row for each set of groups: the set's products with each
 * single group, and then with the response, with itself, and with all the other groups. */
enum { GSEL_WITH_RESPONSE = GSEL_FOUR, GSEL_WITH_ITSELF, GSEL_WITH_OTHERS, GSEL_TERMS_PER_SET = 8 };

/* The upper triangle of a system of this many weights and the response, less its corner. */
#define GSEL_SYSTEM_SIZE(weights) ((weights) * ((weights) + 3) / 2)

/* The patterns are in order of their number of weights, from the empty one on. A vector holds both
 * ends of some patterns of one such size, so each size is padded with patterns without markings. */
typedef struct gsel_patterns {
    int per_vector;
    int starts[GSEL_FOUR + 2]; /* by size; the empty pattern counts among those of one weight */
    uint8_t blocks[GSEL_PATTERN_ROOM][GSEL_FOUR]; /* the groups that have each weight, or 0 */
    int32_t edges[GSEL_PATTERN_ROOM];             /* the groups that have any */

    /* Where the table has each entry of the systems: by vector, then entry, then pattern. */
    int entries;
    uint8_t terms[GSEL_PATTERN_ROOM * GSEL_SYSTEM_SIZE(GSEL_FOUR)];

    /* A marking has GSEL_MARK_BITS for each group. */
    uint8_t pattern_of[GSEL_MARKING_ROOM];
    uint8_t markings[GSEL_MARKING_ROOM]; /* in order of their patterns */
    int first_markings[GSEL_PATTERN_ROOM + 1];
} gsel_patterns;

/* The prior (5) at the present parameters. */
typedef struct gsel_pattern_prior {
    double markings[GSEL_MARKING_ROOM]; /* in their list's order, cumulated within each pattern */
    double log_patterns[GSEL_PATTERN_ROOM];
} gsel_pattern_prior;

static inline int gsel_marking_mark(unsigned marking, int group)
{
    return (int)(marking >> GSEL_MARK_BITS * group) & ((1 << GSEL_MARK_BITS) - 1);
}

/* For two to four groups, with this many marks. Check the arena before use. */
const gsel_patterns *gsel_patterns_new(int q, int marks, gsel_simd simd, gsel_arena *arena);

#endif
