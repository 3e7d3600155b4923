#include "mcmc/linking_visit.h"

#include "base/numeric.h"

/* Each group's chances of being without and with the edge, at these prior odds. */
static void weigh_groups(const gsel_visit *visit, double log_odds, double *out, double *in)
{
    for (int x = 0; x < visit->q; x++) {
        const gsel_visit_group *group = &visit->groups[x];
        double odds = group->proposal.factor * exp(GSEL_MIN(group->own_exponent + log_odds, 600));
        out[x] = 1 / (1 + odds);
        in[x] = odds * out[x];
    }
}

static uint64_t choose_independent(const gsel_linking *linking, gsel_visit *visit)
{
    double out[GSEL_MAX_GROUPS], empty = 1, occupied = 0;
    weigh_groups(visit, gsel_linking_log_odds(linking, visit->chain, 0, 0), out,
                 visit->probability);
    for (int x = 0; x < visit->q; x++) {
        occupied += empty * visit->probability[x];
        empty *= out[x];
    }
    if (!gsel_visit_occupies(visit, empty, occupied))
        return 0;
    return gsel_visit_draw_members(visit, out, visit->probability);
}

static uint64_t choose_linked(const double *prior, gsel_visit *visit)
{
    double out[GSEL_MAX_GROUPS], in[GSEL_MAX_GROUPS];
    double weights[1 << GSEL_MAX_LINKED_GROUPS], folded[1 << GSEL_MAX_LINKED_GROUPS];
    int patterns = 1;
    weigh_groups(visit, 0, out, in);
    weights[0] = 1;
    for (int x = 0; x < visit->q; x++, patterns *= 2) {
        for (int pattern = 0; pattern < patterns; pattern++) {
            weights[patterns + pattern] = weights[pattern] * in[x];
            weights[pattern] *= out[x];
        }
    }
    for (int pattern = 0; pattern < patterns; pattern++)
        folded[pattern] = weights[pattern] *= prior[pattern];

    /* Summing out the last group each time gives every margin in 2^q steps. */
    folded[0] = 0;
    for (int x = visit->q - 1, half = patterns / 2; x >= 0; x--, half /= 2) {
        double sum = 0;
        for (int pattern = 0; pattern < half; pattern++) {
            sum += folded[half + pattern];
            folded[pattern] += folded[half + pattern];
        }
        visit->probability[x] = sum;
    }
    double scale = 1 / (weights[0] + folded[0]);
    for (int x = 0; x < visit->q; x++)
        visit->probability[x] *= scale;
    if (!gsel_visit_occupies(visit, weights[0], folded[0]))
        return 0;
    return 1 + gsel_rng_choice(visit->rng, weights + 1, patterns - 1);
}

void gsel_linking_visit(const gsel_linking *linking, gsel_slab slab, gsel_visit *visit)
{
    const double *prior = gsel_linking_patterns(linking, visit->chain);
    gsel_visit_begin(visit, slab);
    uint64_t pattern = prior ? choose_linked(prior, visit) : choose_independent(linking, visit);
    for (int x = 0; x < visit->q; x++)
        if (pattern >> x & 1)
            visit->groups[x].chosen = visit->groups[x].own;
    gsel_visit_finish(visit);
}
