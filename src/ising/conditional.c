#include "ising/conditional.h"

#include "base/bitset.h"
#include "base/numeric.h"

/* A class costs a popcount per word and two logarithms; a row costs a few multiplications. */
static int most_split(size_t words)
{
    int neighbours = 3;
    while ((words + 9) << (neighbours + 1) < 96 * words + 50)
        neighbours++;
    return neighbours;
}

gsel_conditional gsel_conditional_new(int p, size_t height, double intercept_variance,
                                      const float *centres, gsel_arena *arena)
{
    size_t words = gsel_bitset_words(height);
    size_t classes = (size_t)1 << most_split(words), cells = GSEL_MAX(64 * words, classes);
    return (gsel_conditional){
        .height = height,
        .words = words,
        .most_split = most_split(words),
        .centres = centres,
        .intercept_precision = 1 / intercept_variance,
        .neighbours = GSEL_NEW(arena, gsel_neighbour, p),
        .class_rows = GSEL_NEW(arena, uint64_t, classes * words),
        .fitted = GSEL_NEW(arena, float, cells),
        .unfitted = GSEL_NEW(arena, float, cells),
        .sizes = GSEL_NEW(arena, float, GSEL_MAX(classes, GSEL_MAX_LANES)),
        .ones = GSEL_NEW(arena, float, GSEL_MAX(classes, GSEL_MAX_LANES)),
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
    for (int slot = 0; slot < p; slot++) {
        for (uint64_t rest = slots.pattern[slot]; rest; rest &= rest - 1) {
            int x = __builtin_ctzll(rest);
            groups[x].neighbours[groups[x].count++] =
                (gsel_neighbour){slot, slots.weights[slot * q + x]};
        }
    }
}

/* A change of weight carries the intercept along, so a random walk is enough for it, once Newton
 * steps have brought it near. */
void gsel_conditionals_move_intercepts(const gsel_regressions *regressions, int q, bool warming,
                                       gsel_rng *rng)
{
    gsel_conditional *groups = regressions->context;
    for (int x = 0; x < q; x++) {
        const gsel_conditional *group = &groups[x];
        double current = *group->intercept;
        regressions->focus(groups, x, GSEL_INTERCEPT_SLOT, current);
        if (warming) {
            gsel_slope slope = regressions->slope(groups, x, current);
            double step = fmax(-1, fmin(slope.gradient / slope.curvature, 1));
            regressions->assign(groups, x, current + step);
            continue;
        }
        double negatives = group->rows - group->positives;
        double information = group->positives * negatives / (group->rows + 1);
        double proposal =
            current + 2.5 * gsel_rng_normal(rng) / sqrt(information + group->intercept_precision);
        if (gsel_rng_uniform(rng) < exp(regressions->log_ratio(groups, x, proposal)))
            regressions->assign(groups, x, proposal);
    }
}
