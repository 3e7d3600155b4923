#include "mcmc/linking_visit.h"

#include "base/numeric.h"

static double odds_of(const gsel_visit_group *group, double prior_log_odds)
{
    return group->proposal.factor * exp(GSEL_MIN(group->own_exponent + prior_log_odds, 600));
}

static uint64_t choose_for_one(const gsel_linking *linking, gsel_visit *visit)
{
    int x = visit->first;
    double odds = odds_of(&visit->groups[x],
                          gsel_linking_log_odds(linking, visit->chain, *visit->slot.pattern, x));
    visit->probability[x] = odds / (1 + odds);
    return (uint64_t)gsel_visit_occupies(visit, 1, odds) << x;
}

double gsel_linking_weigh(const double *prior, int q, const double *odds, double *weights,
                          double *margins)
{
    double folded[1 << GSEL_MAX_LINKED_GROUPS];
    int patterns = 1;
    weights[0] = 1;
    for (int x = 0; x < q; x++, patterns *= 2) {
        double out = 1 / (1 + odds[x]), in = odds[x] * out;
        for (int pattern = 0; pattern < patterns; pattern++) {
            weights[patterns + pattern] = weights[pattern] * in;
            weights[pattern] *= out;
        }
    }
    for (int pattern = 0; pattern < patterns; pattern++)
        folded[pattern] = weights[pattern] *= prior[pattern];

    /* Summing out the last group each time gives every margin in 2^q steps. */
    folded[0] = 0;
    for (int x = q - 1, half = patterns / 2; x >= 0; x--, half /= 2) {
        double sum = 0;
        for (int pattern = 0; pattern < half; pattern++) {
            sum += folded[half + pattern];
            folded[pattern] += folded[half + pattern];
        }
        margins[x] = sum;
    }
    double scale = 1 / (weights[0] + folded[0]);
    for (int x = 0; x < q; x++)
        margins[x] *= scale;
    return folded[0];
}

static uint64_t choose_for_all(const double *prior, gsel_visit *visit)
{
    double odds[GSEL_MAX_GROUPS], weights[1 << GSEL_MAX_LINKED_GROUPS];
    for (int x = 0; x < visit->q; x++)
        odds[x] = odds_of(&visit->groups[x], 0);
    double occupied = gsel_linking_weigh(prior, visit->q, odds, weights, visit->probability);
    if (!gsel_visit_occupies(visit, weights[0], occupied))
        return 0;
    return 1 + gsel_rng_choice(visit->rng, weights + 1, (1 << visit->q) - 1);
}

void gsel_linking_visit(const gsel_linking *linking, gsel_slab slab, gsel_visit *visit)
{
    gsel_visit_begin(visit, slab);
    uint64_t pattern = visit->end - visit->first == 1
                           ? choose_for_one(linking, visit)
                           : choose_for_all(gsel_linking_patterns(linking, visit->chain), visit);
    for (int x = visit->first; x < visit->end; x++)
        if (pattern >> x & 1)
            visit->groups[x].chosen = visit->groups[x].own;
    gsel_visit_finish(visit);
}
