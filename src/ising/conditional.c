#include "ising/conditional.h"

#include "base/bitset.h"
#include "base/numeric.h"

/* A class costs a popcount per word and two logarithms; a row costs a few multiplications. In long
 * columns most visits are to neighbours, for which classes need no counting. */
static int most_split(size_t words)
{
    int neighbours = 3;
    while ((words + 9) << (neighbours + 1) < 80 * words + 40)
        neighbours++;
    return GSEL_MIN(neighbours + (words > 30) + (words > 150), GSEL_MOST_SPLIT);
}

gsel_conditional gsel_conditional_new(int p, size_t height, const float *centres, gsel_arena *arena)
{
    size_t words = gsel_bitset_words(height);
    size_t classes = (size_t)1 << most_split(words), cells = GSEL_MAX(64 * words, 2 * classes);
    return (gsel_conditional){
        .height = height,
        .words = words,
        .most_split = most_split(words),
        .centres = centres,
        .neighbours = GSEL_NEW(arena, gsel_neighbour, p),
        .class_rows = GSEL_NEW(arena, uint64_t, classes * words),
        .fitted = GSEL_NEW(arena, float, cells),
        .unfitted = GSEL_NEW(arena, float, cells),
        .class_sizes = GSEL_NEW(arena, int32_t, classes),
        .sizes = GSEL_NEW(arena, int32_t, 2 * classes),
    };
}

void gsel_conditionals_list(gsel_conditional *groups, int p, int q, gsel_slot slots,
                            float *intercepts)
{
    for (int x = 0; x < q; x++) {
        groups[x].loaded = false;
        groups[x].count = 0;
        groups[x].intercept = &intercepts[x];
    }
    GSEL_FOR_OCCUPIED (slot, slots, p) {
        for (uint64_t rest = slots.pattern[slot]; rest; rest &= rest - 1) {
            int x = __builtin_ctzll(rest);
            groups[x].neighbours[groups[x].count++] =
                (gsel_neighbour){(int)slot, slots.weights[slot * q + x]};
        }
    }
}

/* A change of weight carries the intercept along, so a random walk is enough for it, once Newton
 * steps have brought it near. Its steps have heavy tails, to come back quickly from afar. */
static void move_intercepts(const gsel_regressions *regressions, const gsel_batch *batch, int x,
                            bool climbing, gsel_rng *rng)
{
    gsel_conditionals *all = regressions->context;
    unsigned lanes = (1u << batch->count) - 1;
    gsel_lanes values = {0}, ratios = {0};
    GSEL_FOR_LANES (lane, lanes)
        values[lane] = *all->of[batch->ends[lane].a * all->q + x].intercept;
    regressions->focus(all, batch, x, x + 1, (const gsel_lanes *)&values);
    if (climbing) {
        gsel_slopes slopes = {0};
        regressions->slopes(all, x, lanes, values, &slopes);
        GSEL_FOR_LANES (lane, lanes)
            values[lane] += fmaxf(-1, fminf(slopes.gradient[lane] / slopes.curvature[lane], 1));
    } else {
        GSEL_FOR_LANES (lane, lanes) {
            const gsel_response *response = all->focus[x].of[lane]->response;
            double rows = response->rows, positives = response->positives;
            double information = positives * (rows - positives) / (rows + 1);
            double step = 2 * gsel_rng_uniform(rng) - 1;
            values[lane] +=
                (float)(3 * step /
                        sqrt((1 - step * step) * (information + all->intercept_precision)));
        }
        regressions->log_ratios(all, x, lanes, values, ratios);
        GSEL_FOR_LANES (lane, lanes)
            lanes ^= (unsigned)!(gsel_rng_uniform(rng) < expf(ratios[lane])) << lane;
    }
    regressions->assign(all, x, lanes, values);
}

void gsel_conditionals_move_intercepts(const gsel_regressions *regressions, int nodes,
                                       bool climbing, gsel_rng *rng)
{
    const gsel_conditionals *all = regressions->context;
    for (int node = 0; node < nodes;) {
        gsel_batch batch = {0};
        while (node < nodes && batch.count < GSEL_MIN_LANES)
            batch.ends[batch.count++] = (gsel_ends){(uint16_t)node++, GSEL_INTERCEPT_SLOT};
        for (int x = 0; x < all->q; x++)
            move_intercepts(regressions, &batch, x, climbing, rng);
    }
}
