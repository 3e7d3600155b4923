#include "graph/cover.h"

#include <math.h>
#include <string.h>

enum { WORK_LIMIT = 200000000 }; /* words of adjacency read */

typedef struct search {
    const uint64_t *adjacent;
    size_t words;
    int64_t work;
    uint64_t *sets; /* three sets for each depth of recursion */
    int *queue;
    int *taken; /* the vertices in the cover under way */
    int *best, best_size;
    int enough; /* a cover this small ends the search */
} search;

static search search_new(const uint64_t *adjacent, int p, gsel_arena *arena)
{
    size_t words = gsel_bitset_words(p);
    return (search){.adjacent = adjacent,
                    .words = words,
                    .sets = GSEL_NEW(arena, uint64_t, 3 * (p + 3) * words),
                    .queue = GSEL_NEW(arena, int, p),
                    .taken = GSEL_NEW(arena, int, p),
                    .best = GSEL_NEW(arena, int, p)};
}

#define FOR_EACH(vertex, s, set)                                                                   \
    for (int vertex = -1; (vertex = gsel_bitset_next(set, (s)->words, vertex + 1)) >= 0;)

static uint64_t *copy_set(const search *s, uint64_t *to, const uint64_t *from)
{
    return memcpy(to, from, s->words * sizeof *to);
}

static int degree(search *s, int vertex, const uint64_t *set)
{
    int count = 0;
    s->work += (int64_t)s->words + 1;
    for (size_t word = 0; word < s->words; word++)
        count += __builtin_popcountll(s->adjacent[vertex * s->words + word] & set[word]);
    return count;
}

/* Removes up to `most` of the vertex's neighbours from the set, lists them and counts them. */
static int pull_neighbours(search *s, int vertex, uint64_t *set, int most, int *list)
{
    int count = 0;
    s->work += (int64_t)s->words + 1;
    for (size_t word = 0; word < s->words; word++)
        for (uint64_t bits = s->adjacent[vertex * s->words + word] & set[word];
             bits && count < most; bits &= bits - 1) {
            list[count] = (int)(64 * word) + __builtin_ctzll(bits);
            gsel_bitset_remove(set, list[count++]);
        }
    return count;
}

/* Moves the component of the first vertex of `set` into `component`; false if the set is empty. */
static bool pull_component(search *s, uint64_t *set, uint64_t *component)
{
    if ((s->queue[0] = gsel_bitset_next(set, s->words, 0)) < 0)
        return false;
    memset(component, 0, s->words * sizeof *component);
    gsel_bitset_remove(set, s->queue[0]);
    for (int next = 0, queued = 1; next < queued; next++) {
        gsel_bitset_add(component, s->queue[next]);
        queued += pull_neighbours(s, s->queue[next], set, INT32_MAX, s->queue + queued);
    }
    return true;
}

static int busiest(search *s, const uint64_t *set)
{
    int chosen = -1, most = 0;
    FOR_EACH (vertex, s, set) {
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
        FOR_EACH (vertex, s, set)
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
    FOR_EACH (vertex, s, set) {
        gsel_bitset_remove(set, vertex);
        size += pull_neighbours(s, vertex, set, 1, &partner);
    }
    return size;
}

/* Looks for a cover of `set` that beats the best. The sets after `set` are scratch. */
static void branch(search *s, uint64_t *set, int size)
{
    uint64_t *next = set + s->words;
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
    uint64_t *trial = component + s->words;
    FOR_EACH (vertex, s, component) {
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

gsel_status gsel_cover_complete(const uint64_t *adjacent, int p, uint8_t *cover, bool *proven,
                                gsel_error *err)
{
    gsel_arena arena = {0};
    search s = search_new(adjacent, p, &arena);
    gsel_status status = gsel_arena_check(&arena, err);
    for (int vertex = 0; status == GSEL_OK && vertex < p; vertex++)
        if (!cover[vertex])
            gsel_bitset_add(s.sets, vertex);
    *proven = true;
    while (status == GSEL_OK && pull_component(&s, s.sets, s.sets + s.words)) {
        uint64_t *component = s.sets + s.words;
        s.best_size = p + 1;
        s.enough = 0;
        s.work = *proven ? 0 : s.work;
        branch(&s, copy_set(&s, component + s.words, component), 0);
        *proven &= s.work < WORK_LIMIT;
        prefer_early_vertices(&s, component);
        for (int i = 0; i < s.best_size; i++)
            cover[s.best[i]] = 1;
    }
    gsel_arena_free(&arena);
    return status;
}

/* A cover holds the busiest vertex, or else all its neighbours. Empties the set. */
static long double count_covers(search *s, uint64_t *set)
{
    long double count = 1;
    uint64_t *component = set + s->words, *next = component + s->words;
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

gsel_status gsel_cover_count(const uint64_t *adjacent, int p, long double *count, gsel_error *err)
{
    gsel_arena arena = {0};
    search s = search_new(adjacent, p, &arena);
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK) {
        for (int vertex = 0; vertex < p; vertex++)
            gsel_bitset_add(s.sets, vertex);
        *count = count_covers(&s, s.sets);
    }
    gsel_arena_free(&arena);
    return status;
}
