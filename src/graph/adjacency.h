/* A set of nodes for each node: its neighbours, parents or children. */
#ifndef GSEL_GRAPH_ADJACENCY_H
#define GSEL_GRAPH_ADJACENCY_H

#include "base/bitset.h"
#include "base/layout.h"

/* Sets on the stack have this many words. */
enum { GSEL_MAX_WORDS = 80 };

typedef struct gsel_adjacency {
    int nodes;
    size_t words; /* per set */
    uint64_t *sets;
} gsel_adjacency;

static inline gsel_adjacency gsel_adjacency_place(int nodes, gsel_layout *layout)
{
    size_t words = gsel_bitset_words(nodes);
    return (gsel_adjacency){nodes, words, GSEL_PLACE(layout, uint64_t, (nodes * words))};
}

static inline uint64_t *gsel_adjacent(const gsel_adjacency *adjacency, int node)
{
    return adjacency->sets + node * adjacency->words;
}

/* Costs nothing where the compiler knows that a set is one word. */
static inline size_t gsel_word_of(const gsel_adjacency *adjacency, int node)
{
    return __builtin_constant_p(adjacency->words) && adjacency->words == 1 ? 0 : (size_t)node / 64;
}

static inline bool gsel_adjacency_has(const gsel_adjacency *adjacency, int node, int other)
{
    return gsel_adjacent(adjacency, node)[gsel_word_of(adjacency, other)] >> (other & 63) & 1;
}

static inline void gsel_adjacency_toggle(gsel_adjacency *adjacency, int node, int other)
{
    gsel_adjacent(adjacency, node)[gsel_word_of(adjacency, other)] ^= UINT64_C(1) << (other & 63);
}

/* Appends to `list` the members of `bits`, which is one word of a set; returns the new length. */
static inline int gsel_append_members(uint64_t bits, size_t word, int *list, int length)
{
    for (; bits; bits &= bits - 1)
        list[length++] = (int)word * 64 + __builtin_ctzll(bits);
    return length;
}

/* Writes the node's set in rising order and returns its size. */
static inline int gsel_adjacency_list(const gsel_adjacency *adjacency, int node, int *list)
{
    int length = 0;
    for (size_t word = 0; word < adjacency->words; word++)
        length = gsel_append_members(gsel_adjacent(adjacency, node)[word], word, list, length);
    return length;
}

/* Whether a path leads from `start` to `end` through the nodes in `open`, from which it removes
 * those that it reaches. If `end` is -1, it reaches all that it can. */
static inline bool gsel_adjacency_reaches(const gsel_adjacency *adjacency, int start, int end,
                                          uint64_t *open)
{
    uint64_t waiting[GSEL_MAX_WORDS];
    for (size_t word = 0; word < adjacency->words; word++)
        waiting[word] = 0;
    for (int node = start; end < 0 || !gsel_adjacency_has(adjacency, node, end);) {
        const uint64_t *set = gsel_adjacent(adjacency, node);
        size_t last = 0;
        for (size_t word = 0; word < adjacency->words; word++) {
            waiting[word] |= set[word] & open[word];
            open[word] &= ~set[word];
            last = waiting[word] ? word : last;
        }
        if (!waiting[last])
            return false;
        node = (int)last * 64 + __builtin_ctzll(waiting[last]);
        waiting[last] &= waiting[last] - 1;
    }
    return true;
}

/* Fills `set` with the ends of all paths from `start`. */
static inline void gsel_adjacency_closure(const gsel_adjacency *adjacency, int start, uint64_t *set)
{
    for (size_t word = 0; word < adjacency->words; word++)
        set[word] = UINT64_MAX;
    gsel_adjacency_reaches(adjacency, start, -1, set);
    for (size_t word = 0; word < adjacency->words; word++)
        set[word] = ~set[word];
}

/* Searches from `start` through the nodes in `open`, and removes from `open` those it reaches.
 * Lists them in `reached`, start first, and returns how many there are. */
static inline int gsel_adjacency_search(const gsel_adjacency *adjacency, int start, uint64_t *open,
                                        int *reached)
{
    int length = 1;
    reached[0] = start;
    gsel_bitset_remove(open, start);
    for (int next = 0; next < length; next++) {
        const uint64_t *set = gsel_adjacent(adjacency, reached[next]);
        for (size_t word = 0; word < adjacency->words; word++) {
            length = gsel_append_members(set[word] & open[word], word, reached, length);
            open[word] &= ~set[word];
        }
    }
    return length;
}

#endif
