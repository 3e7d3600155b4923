#include "decomposable/shortcuts.h"

#include <string.h>

enum { KNOWN_PER_NODE = 64, MOST_MEAN_TRIES = 8, BATCH = 32, SHORTEST_PERIOD = 8 };

/* A shortcut that succeeds less often is forgotten. A new one starts a few times above this. */
static const double LEAST_RATE = 0.001;

/* The terms of tries_per_sweep; the efficiency is not sensitive to them. */
static const double TRIES = 4, TRIES_PER_NODE = 0.01, VARIANCE_POWER = 0.7, RATE_POWER = 0.15;
static const double FLIP_VARIANCE = 0.03, PATH_VARIANCE = 2;

gsel_shortcuts gsel_shortcuts_place(int nodes, gsel_layout *layout)
{
    size_t capacity = (size_t)nodes * KNOWN_PER_NODE;
    gsel_shortcuts shortcuts = {.capacity = (int)capacity};
    shortcuts.state = GSEL_PLACE(layout, gsel_shortcuts_state, 1);
    shortcuts.known = GSEL_PLACE(layout, gsel_shortcut, capacity);
    shortcuts.schedule = GSEL_PLACE(layout, int, (capacity * MOST_MEAN_TRIES));
    shortcuts.presence = GSEL_PLACE(layout, uint8_t, ((size_t)nodes * nodes));
    shortcuts.seen = GSEL_PLACE(layout, uint64_t, capacity);
    return shortcuts;
}

/* Returns whether the path's edges, in any order, are new. A clash only loses a shortcut. */
static bool mark_seen(gsel_shortcuts *shortcuts, const gsel_path *path)
{
    uint64_t hash = 0;
    for (int i = 0; i < path->length; i++)
        hash += gsel_splitmix64((uint64_t)path->flips[i].from << 16 | path->flips[i].to);
    size_t bit = (hash >> 32) * shortcuts->capacity * 64 >> 32;
    bool is_new = !gsel_bitset_has(shortcuts->seen, bit);
    gsel_bitset_add(shortcuts->seen, bit);
    return is_new;
}

void gsel_shortcuts_offer(gsel_shortcuts *shortcuts, const gsel_path *path)
{
    if (shortcuts->state->known < shortcuts->capacity && mark_seen(shortcuts, path))
        shortcuts->known[shortcuts->state->known++] = (gsel_shortcut){.path = *path};
}

static void close_batch(gsel_shortcuts *shortcuts, size_t nodes)
{
    for (int k = 0; k < shortcuts->state->known; k++) {
        gsel_shortcut *shortcut = &shortcuts->known[k];
        const gsel_path *path = &shortcut->path;
        int along = 0;
        for (int i = 0; i < path->length; i++)
            along += shortcuts->presence[path->flips[i].to * nodes + path->flips[i].from] *
                     (path->present >> i & 1 ? -1 : 1);
        float position = (float)along / (float)path->length, distance = position - shortcut->mean;
        shortcut->mean += distance / ++shortcut->batches;
        shortcut->squares += distance * (position - shortcut->mean);
    }
    memset(shortcuts->presence, 0, nodes * nodes);
}

/* Tries go where the Monte Carlo variance is: to edges that are both in doubt and slow to change.
 * Until that is measured, a path that a scout found is taken to cross a barrier. The more nodes,
 * the dearer the rest of a sweep, and the more tries it is worth. */
static double tries_per_sweep(const gsel_shortcut *shortcut, double rate, int nodes)
{
    double guess = shortcut->path.length > 1 ? PATH_VARIANCE : FLIP_VARIANCE;
    double variance = (shortcut->squares / BATCH + guess) / (shortcut->batches + 1);
    return (TRIES + nodes * TRIES_PER_NODE) * pow(variance, VARIANCE_POWER) * pow(rate, RATE_POWER);
}

static void revise(gsel_shortcuts *shortcuts, int nodes, int64_t age, gsel_rng *rng)
{
    gsel_shortcuts_state *state = shortcuts->state;
    for (int i = 0; i < state->scheduled; i++)
        shortcuts->known[shortcuts->schedule[i]].tries += age - state->revised;
    memset(shortcuts->seen, 0, shortcuts->capacity * sizeof *shortcuts->seen);
    int kept = 0, scheduled = 0;
    for (int i = 0; i < state->known; i++) {
        gsel_shortcut shortcut = shortcuts->known[i];
        double rate = ((double)shortcut.successes + 4 * LEAST_RATE) / ((double)shortcut.tries + 1);
        if (rate < LEAST_RATE)
            continue;
        mark_seen(shortcuts, &shortcut.path);
        int tries = (int)(tries_per_sweep(&shortcut, rate, nodes) + gsel_rng_uniform(rng));
        while (tries-- > 0 && scheduled < shortcuts->capacity * MOST_MEAN_TRIES)
            shortcuts->schedule[scheduled++] = kept;
        shortcuts->known[kept++] = shortcut;
    }
    gsel_rng_shuffle(rng, shortcuts->schedule, scheduled);
    *state = (gsel_shortcuts_state){kept, scheduled, age};
}

void gsel_shortcuts_learn(gsel_shortcuts *shortcuts, const gsel_adjacency *links, int64_t age,
                          gsel_rng *rng)
{
    size_t nodes = links->nodes;
    for (size_t to = 0; to < nodes; to++)
        for (size_t word = 0; word < links->words; word++)
            for (uint64_t bits = gsel_adjacent(links, (int)to)[word]; bits; bits &= bits - 1)
                shortcuts->presence[to * nodes + word * 64 + __builtin_ctzll(bits)]++;
    if (age % BATCH == BATCH - 1)
        close_batch(shortcuts, nodes);
    if (age - shortcuts->state->revised >= GSEL_MAX(SHORTEST_PERIOD, age / 8))
        revise(shortcuts, links->nodes, age, rng);
}
