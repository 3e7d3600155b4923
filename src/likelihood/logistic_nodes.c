#include "likelihood/logistic_nodes.h"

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

void gsel_logistic_block_add_group(gsel_logistic_block *block, int group, int nodes,
                                   gsel_logistic_shape shape, gsel_arena *arena)
{
    size_t words = gsel_bitset_words(shape.height), classes = (size_t)1 << most_split(words);
    block->focus[group].classes = GSEL_NEW(arena, gsel_fitted_class, classes);
    for (int node = 0; node < nodes; node++)
        block->of[node * block->q + group] = (gsel_logistic_node){
            .height = shape.height,
            .words = words,
            .most_split = most_split(words),
            .centres = shape.centres,
            .neighbours = GSEL_NEW(arena, gsel_neighbour, shape.p),
            .classes = GSEL_NEW(arena, gsel_class, classes),
            .class_rows = GSEL_NEW(arena, uint64_t, classes * words),
            .fitted = GSEL_NEW(arena, float, 64 * words),
            .unfitted = GSEL_NEW(arena, float, 64 * words),
        };
}

/* (19) of docs/maths/node-conditional.md. A change of weight carries the intercept along, so a
 * random walk is enough for it, once Newton steps have brought it near. Its steps have heavy tails,
 * to come back quickly from afar. */
static void move_intercepts(const gsel_regressions *regressions, const gsel_lane_terms *in_lanes,
                            int x, bool climbing, gsel_rng *rng)
{
    gsel_logistic_block *all = regressions->context;
    unsigned lanes = (1u << in_lanes->count) - 1;
    gsel_lanes values = {0}, ratios = {0};
    GSEL_FOR_LANES (lane, lanes)
        values[lane] = *all->of[in_lanes->terms[lane].response * all->q + x].intercept;
    regressions->focus(all, in_lanes, x, x + 1, (const gsel_lanes *)&values);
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

void gsel_logistic_move_intercepts(const gsel_block *block, int nodes)
{
    const gsel_regressions *regressions = &block->regressions;
    const gsel_logistic_block *all = regressions->context;
    for (int node = 0; node < nodes;) {
        gsel_lane_terms in_lanes = {0};
        while (node < nodes && in_lanes.count < all->lanes)
            in_lanes.terms[in_lanes.count++] = (gsel_term){(uint16_t)node++, GSEL_INTERCEPT};
        for (int x = 0; x < all->q; x++)
            move_intercepts(regressions, &in_lanes, x, block->step->phase <= GSEL_EARLY,
                            block->rng);
    }
}
