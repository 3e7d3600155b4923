#include "decomposable/path_moves.h"

#include <string.h>

/* Every constant here is tuning. */
enum { KNOWN_PER_NODE = 64, MOST_MEAN_TRIES = 8, BATCH = 32, SHORTEST_PERIOD = 8 };

/* A move that succeeds less often is forgotten. A new one starts a few times above this. */
static const double LEAST_RATE = 0.001;

/* The terms of tries_per_sweep; the efficiency is not sensitive to them. */
static const double TRIES = 4, TRIES_PER_NODE = 0.01, VARIANCE_POWER = 0.7, RATE_POWER = 0.15;
static const double FLIP_VARIANCE = 0.03, PATH_VARIANCE = 2;

gsel_path_moves gsel_path_moves_place(int nodes, gsel_layout *layout)
{
    size_t capacity = (size_t)nodes * KNOWN_PER_NODE;
    gsel_path_moves paths = {.capacity = (int)capacity};
    paths.state = GSEL_PLACE(layout, gsel_path_moves_state, 1);
    paths.known = GSEL_PLACE(layout, gsel_path_move, capacity);
    paths.schedule = GSEL_PLACE(layout, int, (capacity * MOST_MEAN_TRIES));
    paths.presence = GSEL_PLACE(layout, uint8_t, ((size_t)nodes * nodes));
    paths.seen = GSEL_PLACE(layout, uint64_t, capacity);
    return paths;
}

/* Returns whether the path's edges, in any order, are new. A clash only loses a move. */
static bool mark_seen(gsel_path_moves *paths, const gsel_path *path)
{
    uint64_t hash = 0;
    for (int i = 0; i < path->length; i++)
        hash += gsel_splitmix64((uint64_t)path->flips[i].from << 16 | path->flips[i].to);
    size_t bit = (hash >> 32) * paths->capacity * 64 >> 32;
    bool is_new = !gsel_bitset_has(paths->seen, bit);
    gsel_bitset_add(paths->seen, bit);
    return is_new;
}

void gsel_path_moves_offer(gsel_path_moves *paths, const gsel_path *path)
{
    if (paths->state->known < paths->capacity && mark_seen(paths, path))
        paths->known[paths->state->known++] = (gsel_path_move){.path = *path};
}

static void close_batch(gsel_path_moves *paths, size_t nodes)
{
    for (int k = 0; k < paths->state->known; k++) {
        gsel_path_move *move = &paths->known[k];
        const gsel_path *path = &move->path;
        int along = 0;
        for (int i = 0; i < path->length; i++)
            along += paths->presence[path->flips[i].to * nodes + path->flips[i].from] *
                     (path->present >> i & 1 ? -1 : 1);
        float position = (float)along / (float)path->length, distance = position - move->mean;
        move->mean += distance / ++move->batches;
        move->squares += distance * (position - move->mean);
    }
    memset(paths->presence, 0, nodes * nodes);
}

/* (16). Tries go where the Monte Carlo variance is: to edges that are both uncertain and slow to
 * change. Until that is measured, a path that a search found is taken to cross a barrier. The more
 * nodes, the dearer the rest of a sweep, and the more tries it is worth. */
static double tries_per_sweep(const gsel_path_move *move, double rate, int nodes)
{
    double guess = move->path.length > 1 ? PATH_VARIANCE : FLIP_VARIANCE;
    double variance = (move->squares / BATCH + guess) / (move->batches + 1);
    return (TRIES + nodes * TRIES_PER_NODE) * pow(variance, VARIANCE_POWER) * pow(rate, RATE_POWER);
}

static void revise(gsel_path_moves *paths, int nodes, int64_t age, gsel_rng *rng)
{
    gsel_path_moves_state *state = paths->state;
    for (int i = 0; i < state->scheduled; i++)
        paths->known[paths->schedule[i]].tries += age - state->revised;
    memset(paths->seen, 0, paths->capacity * sizeof *paths->seen);
    int kept = 0, scheduled = 0;
    for (int i = 0; i < state->known; i++) {
        gsel_path_move move = paths->known[i];
        double rate = ((double)move.successes + 4 * LEAST_RATE) / ((double)move.tries + 1);
        if (rate < LEAST_RATE)
            continue;
        mark_seen(paths, &move.path);
        int tries = (int)(tries_per_sweep(&move, rate, nodes) + gsel_rng_uniform(rng));
        while (tries-- > 0 && scheduled < paths->capacity * MOST_MEAN_TRIES)
            paths->schedule[scheduled++] = kept;
        paths->known[kept++] = move;
    }
    gsel_rng_shuffle(rng, paths->schedule, scheduled);
    *state = (gsel_path_moves_state){kept, scheduled, age};
}

void gsel_path_moves_learn(gsel_path_moves *paths, const gsel_adjacency *links, int64_t age,
                           gsel_rng *rng)
{
    size_t nodes = links->nodes;
    for (size_t to = 0; to < nodes; to++)
        GSEL_FOR_MEMBERS (from, gsel_adjacent(links, (int)to), links->words)
            paths->presence[to * nodes + from]++;
    if (age % BATCH == BATCH - 1)
        close_batch(paths, nodes);
    if (age - paths->state->revised >= GSEL_MAX(SHORTEST_PERIOD, age / 8))
        revise(paths, links->nodes, age, rng);
}
