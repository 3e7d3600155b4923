#include "graph/cover.h"

#include <math.h>
#include <string.h>

enum { WORK_LIMIT = 200000000 }; /* words of adjacency read */

typedef struct gsel_cover_search {
    gsel_adjacency graph;
    int64_t work;
    uint64_t *sets; /* three sets for each depth of recursion */
    int *queue;
    int *taken; /* the vertices in the cover under way */
    int *best, best_size;
    int enough; /* a cover this small ends the search */
} search;

search *gsel_cover_search_new(gsel_adjacency graph, gsel_arena *arena)
{
    int p = graph.nodes;
    search *s = GSEL_NEW(arena, search, 1);
    if (s)
        *s = (search){.graph = graph,
                      .sets = GSEL_NEW(arena, uint64_t, 3 * (p + 3) * graph.words),
                      .queue = GSEL_NEW(arena, int, p),
                      .taken = GSEL_NEW(arena, int, p),
                      .best = GSEL_NEW(arena, int, p)};
    return s;
}

static uint64_t *copy_set(const search *s, uint64_t *to, const uint64_t *from)
{
    return memcpy(to, from, s->graph.words * sizeof *to);
}

static int degree(search *s, int vertex, const uint64_t *set)
{
    s->work += (int64_t)s->graph.words + 1;
    return gsel_bitset_overlap(gsel_adjacent(&s->graph, vertex), set, s->graph.words);
}

/* Removes up to `most` of the vertex's neighbours from the set, lists them and counts them. */
static int pull_neighbours(search *s, int vertex, uint64_t *set, int most, int *list)
{
    int count = 0;
    s->work += (int64_t)s->graph.words + 1;
    for (size_t word = 0; word < s->graph.words; word++)
        for (uint64_t bits = gsel_adjacent(&s->graph, vertex)[word] & set[word];
             bits && count < most; bits &= bits - 1) {
            list[count] = (int)(64 * word) + __builtin_ctzll(bits);
            gsel_bitset_remove(set, list[count++]);
        }
    return count;
}

/* Moves the component of the first vertex of `set` into `component`; false if the set is empty. */
static bool pull_component(search *s, uint64_t *set, uint64_t *component)
{
    int first = gsel_bitset_next(set, s->graph.words, 0);
    if (first < 0)
        return false;
    int size = gsel_adjacency_search(&s->graph, first, set, s->queue);
    s->work += size * ((int64_t)s->graph.words + 1);
    memset(component, 0, s->graph.words * sizeof *component);
    for (int i = 0; i < size; i++)
        gsel_bitset_add(component, s->queue[i]);
    return true;
}

static int busiest(search *s, const uint64_t *set)
{
    int chosen = -1, most = 0;
    GSEL_FOR_MEMBERS (vertex, set, s->graph.words) {
        int count = degree(s, vertex, set);
        chosen = count > most ? vertex : chosen;
        most = count > most ? count : most;
    }
    return chosen;
}

/* Some least cover holds a leaf's neighbour. Returns the new size of the cover under way. */
static int take_beside_leaves(search *s, uint64_t *set, int size)
{
    for (int before = -1; before != size;) {
        before = size;
        GSEL_FOR_MEMBERS (vertex, set, s->graph.words)
            if (degree(s, vertex, set) < 2) {
                gsel_bitset_remove(set, vertex);
                size += pull_neighbours(s, vertex, set, 1, s->taken + size);
            }
    }
    return size;
}

/* Every edge of a matching needs a vertex of its own. Empties the set. */
static int matching_size(search *s, uint64_t *set)
{
    int size = 0, partner;
    GSEL_FOR_MEMBERS (vertex, set, s->graph.words) {
        gsel_bitset_remove(set, vertex);
        size += pull_neighbours(s, vertex, set, 1, &partner);
    }
    return size;
}

/* Looks for a cover of `set` that beats the best. The sets after `set` are scratch. */
static void branch(search *s, uint64_t *set, int size)
{
    uint64_t *next = set + s->graph.words;
    size = take_beside_leaves(s, set, size);
    if (size + matching_size(s, copy_set(s, next, set)) >= s->best_size)
        return;
    int vertex = busiest(s, set);
    if (vertex < 0) {
        memcpy(s->best, s->taken, size * sizeof *s->best);
        s->best_size = size;
        return;
    }
    gsel_bitset_remove(set, vertex);
    s->taken[size] = vertex;
    branch(s, copy_set(s, next, set), size + 1);
    if (s->best_size > s->enough && s->work < WORK_LIMIT)
        branch(s, set, size + pull_neighbours(s, vertex, set, INT32_MAX, s->taken + size));
}

static bool best_holds(const search *s, int vertex)
{
    for (int i = 0; i < s->best_size; i++)
        if (s->best[i] == vertex)
            return true;
    return false;
}

/* Keeps each vertex in turn if some least cover holds it and those kept before it. */
static void prefer_early_vertices(search *s, uint64_t *component)
{
    int least = s->enough = s->best_size, kept = 0;
    uint64_t *trial = component + s->graph.words;
    GSEL_FOR_MEMBERS (vertex, component, s->graph.words) {
        if (kept == least || s->work >= WORK_LIMIT)
            break;
        s->taken[kept] = vertex;
        if (!best_holds(s, vertex)) {
            gsel_bitset_remove(copy_set(s, trial, component), vertex);
            s->best_size = least + 1;
            branch(s, trial, kept + 1);
            s->best_size = least;
        }
        if (best_holds(s, vertex)) {
            gsel_bitset_remove(component, vertex);
            kept++;
        }
    }
}

/* Makes the first set the vertices that `cover`, if any, lacks. */
static void start(search *s, const uint8_t *cover)
{
    s->work = 0;
    memset(s->sets, 0, s->graph.words * sizeof *s->sets);
    for (int vertex = 0; vertex < s->graph.nodes; vertex++)
        if (!cover || !cover[vertex])
            gsel_bitset_add(s->sets, vertex);
}

bool gsel_cover_complete(search *s, uint8_t *cover)
{
    start(s, cover);
    bool proven = true;
    uint64_t *component = s->sets + s->graph.words;
    while (pull_component(s, s->sets, component)) {
        s->best_size = s->graph.nodes + 1;
        s->enough = 0;
        s->work = proven ? 0 : s->work;
        branch(s, copy_set(s, component + s->graph.words, component), 0);
        proven &= s->work < WORK_LIMIT;
        prefer_early_vertices(s, component);
        for (int i = 0; i < s->best_size; i++)
            cover[s->best[i]] = 1;
    }
    return proven;
}

/* A cover holds the busiest vertex, or else all its neighbours. Empties the set. */
static long double count_covers(search *s, uint64_t *set)
{
    long double count = 1;
    uint64_t *component = set + s->graph.words, *next = component + s->graph.words;
    while (pull_component(s, set, component)) {
        if (s->work >= WORK_LIMIT / 4)
            return NAN;
        int vertex = busiest(s, component);
        if (vertex < 0) {
            count *= 2;
            continue;
        }
        gsel_bitset_remove(component, vertex);
        long double holding = count_covers(s, copy_set(s, next, component));
        pull_neighbours(s, vertex, component, INT32_MAX, s->taken);
        count *= holding + count_covers(s, copy_set(s, next, component));
    }
    return count;
}

long double gsel_cover_count(search *s)
{
    start(s, NULL);
    return count_covers(s, s->sets);
}
