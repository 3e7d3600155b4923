#include "gaussian/patterns.h"

#include <string.h>

#include "base/numeric.h"
#include "gaussian/marks.h"

/* A marking's weights, in order of their first groups. */
typedef struct weights {
    int count; /* -1 if the marking has a mark that the model lacks */
    uint8_t blocks[GSEL_FOUR];
} weights;

static weights weights_of(unsigned marking, int q, int allowed_marks)
{
    uint8_t marks[GSEL_FOUR];
    for (int x = 0; x < q; x++)
        if ((marks[x] = (uint8_t)gsel_marking_mark(marking, x)) >= allowed_marks)
            return (weights){.count = -1};
    weights found = {0};
    for (int x = 0; x < q; x++)
        if (marks[x] != GSEL_ABSENT_MARK && __builtin_ctzll(gsel_sharers(marks, q, x)) == x)
            found.blocks[found.count++] = (uint8_t)gsel_sharers(marks, q, x);
    return found;
}

/* Appends the patterns of one size to the first `count`, and returns the new count. */
static int list_patterns(gsel_patterns *self, int count, int size, int q, int marks)
{
    for (unsigned marking = 0; marking < 1u << GSEL_MARK_BITS * q; marking++) {
        weights found = weights_of(marking, q, marks);
        if (found.count != size)
            continue;
        int pattern = 0;
        while (pattern < count && memcmp(self->blocks[pattern], found.blocks, GSEL_FOUR) != 0)
            pattern++;
        count += pattern == count;
        memcpy(self->blocks[pattern], found.blocks, GSEL_FOUR);
        for (int i = 0; i < size; i++)
            self->edges[pattern] |= found.blocks[i];
        self->pattern_of[marking] = (uint8_t)pattern;
    }
    return count;
}

static void list_markings(gsel_patterns *self, int q, int marks)
{
    int listed = 0;
    for (int pattern = 0; pattern < GSEL_PATTERN_ROOM; pattern++) {
        for (unsigned marking = 0; marking < 1u << GSEL_MARK_BITS * q; marking++)
            if (self->pattern_of[marking] == pattern && weights_of(marking, q, marks).count >= 0)
                self->markings[listed++] = (uint8_t)marking;
        self->first_markings[pattern + 1] = listed;
    }
}

/* Of two blocks among four groups, one is a single group, or each is all that the other is not. */
static int term_of(const uint8_t *blocks, int size, int i, int j)
{
    int row = blocks[i] * GSEL_TERMS_PER_SET;
    if (j == i || j == size)
        return row + (j == i ? GSEL_WITH_ITSELF : GSEL_WITH_RESPONSE);
    if (__builtin_popcount(blocks[j]) == 1)
        return row + __builtin_ctz(blocks[j]);
    if (__builtin_popcount(blocks[i]) == 1)
        return blocks[j] * GSEL_TERMS_PER_SET + __builtin_ctz(blocks[i]);
    return row + GSEL_WITH_OTHERS;
}

static void list_terms(gsel_patterns *self, int size)
{
    for (int first = self->starts[size]; first < self->starts[size + 1]; first += self->per_vector)
        for (int i = 0; i < size; i++)
            for (int j = i; j <= size; j++)
                for (int pattern = first; pattern < first + self->per_vector; pattern++)
                    self->terms[self->entries++] =
                        (uint8_t)term_of(self->blocks[pattern], size, i, j);
}

const gsel_patterns *gsel_patterns_new(int q, int marks, gsel_simd simd, gsel_arena *arena)
{
    gsel_patterns *self = GSEL_NEW(arena, gsel_patterns, 1);
    if (!self)
        return NULL;
    self->per_vector = (GSEL_MIN_LANES << simd) / 4; /* two doubles for each */
    for (int size = 1, count = 1; size <= GSEL_FOUR; size++) {
        count = list_patterns(self, count, size, q, marks);
        self->starts[size + 1] = count = (int)gsel_round_up(count, self->per_vector);
        list_terms(self, size);
    }
    list_markings(self, q, marks);
    return self;
}
