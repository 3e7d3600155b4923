#include <math.h>
#include <string.h>

#include "simulate/ising_design.h"
#include "simulate/keys.h"

/* Chooses an exact share of the items, at random, as they go by. */
typedef struct lottery {
    size_t items, winners;
} lottery;

static lottery lottery_of(size_t items, const gsel_settings *keys, const char *share)
{
    return (lottery){items, (size_t)round(items * gsel_settings_number(keys, share))};
}

static bool wins(lottery *draw, gsel_rng *rng)
{
    bool won = gsel_rng_below(rng, draw->items--) < draw->winners;
    draw->winners -= won;
    return won;
}

/* A file with one graph gives its weights to every group. */
static double weight_in_file(const gsel_ising_design *ising, size_t slot)
{
    const gsel_graph *file = ising->family.given;
    return ising->weights[file->q > 1 ? slot : slot % gsel_pairs(file->p)];
}

/* `users` counts the groups that have each pair. */
static void draw_weights(const gsel_ising_design *ising, const uint8_t *users, gsel_rng *rng,
                         gsel_truth *truth)
{
    const gsel_settings *keys = ising->keys;
    size_t pairs = gsel_pairs(truth->graph.p), edges = 0, shared = 0;
    for (size_t pair = 0; pair < pairs; pair++) {
        edges += users[pair] > 0;
        shared += users[pair] > 1;
    }
    const gsel_value *range = gsel_settings_find(keys, "weight");
    double factor = gsel_settings_number(keys, "resize_factor");
    lottery negative = lottery_of(edges, keys, "negative_share");
    lottery flipped = lottery_of(shared, keys, "flip_share");
    lottery resized = lottery_of(shared, keys, "resize_share");

    for (size_t pair = 0; pair < pairs; pair++) {
        if (users[pair] == 0)
            continue;
        double weight = gsel_draw_in_range(range, rng);
        if (wins(&negative, rng))
            weight = -weight;
        size_t last = 0;
        for (size_t slot = pair; slot < truth->graph.q * pairs; slot += pairs)
            if (truth->graph.edges[slot])
                truth->weights[last = slot] = ising->weights ? weight_in_file(ising, slot) : weight;
        if (users[pair] > 1 && wins(&flipped, rng))
            truth->weights[last] *= -1;
        if (users[pair] > 1 && wins(&resized, rng))
            truth->weights[last] *= factor;
    }
}

gsel_status gsel_ising_design_draw(const gsel_ising_design *ising, gsel_stream stream,
                                   gsel_truth *truth, double *main_effects, gsel_error *err)
{
    int p = ising->shape.p, q = ising->shape.q;
    size_t pairs = gsel_pairs(p);
    truth->graph = gsel_graph_new(p, q, &truth->arena);
    truth->weights = GSEL_NEW(&truth->arena, double, pairs *q);
    uint8_t *users = GSEL_NEW(&truth->arena, uint8_t, pairs);
    if (gsel_arena_check(&truth->arena, err))
        return err->code;

    gsel_rng rng = gsel_rng_start(stream);
    const gsel_graph *file = ising->family.given;
    if (file && file->q > 1)
        memcpy(truth->graph.edges, file->edges, q * pairs);
    else if (gsel_family_draw_groups(&ising->family, ising->same_as, ising->overlap, &rng,
                                     &truth->graph, err))
        return err->code;

    for (int group = 0; group < q; group++) {
        const uint8_t *edges = truth->graph.edges + group * pairs;
#pragma omp simd
        for (size_t pair = 0; pair < pairs; pair++)
            users[pair] += edges[pair];
    }
    draw_weights(ising, users, &rng, truth);
    rng = gsel_rng_start(gsel_stream_named(stream, "main effects"));
    const gsel_value *range = gsel_settings_find(ising->keys, "main_effect");
    for (int vertex = 0; vertex < p; vertex++)
        main_effects[vertex] = gsel_draw_in_range(range, &rng);
    return GSEL_OK;
}
