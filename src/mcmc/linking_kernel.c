/* A visit's choice under the independent or the linking prior, where every weight is a group's own.
 * The visit is to one group, or to all if they are linked. */
#include "mcmc/visit.h"

typedef vfloat gsel_mass;
#include "mcmc/pattern_masses.h"

GSEL_INLINE vfloat odds_of(const gsel_visit_group *group, float prior_log_odds)
{
    return vexp(group->own_log_mass - group->absent.log_ratio + prior_log_odds);
}

static vint choose_for_one(float prior_log_odds, gsel_visit *visit)
{
    gsel_visit_group *group = &visit->groups[visit->first];
    vfloat odds = odds_of(group, prior_log_odds);
    group->probability = odds / (1 + odds);
    return gsel_visit_occupies(visit, vsplat(1), odds) & 1;
}

static vint choose_for_all(const double *prior, gsel_visit *visit)
{
    int q = visit->end;
    vfloat odds[GSEL_MAX_LINKED_GROUPS], margins[GSEL_MAX_LINKED_GROUPS];
    vfloat masses[1 << GSEL_MAX_LINKED_GROUPS];
    for (int x = 0; x < q; x++)
        odds[x] = odds_of(&visit->groups[x], 0);
    vfloat occupied = gsel_weigh_patterns(prior, q, odds, masses, margins);
    for (int x = 0; x < q; x++)
        visit->groups[x].probability = margins[x];

    /* The last pattern with mass that starts below the target, whatever the rounding. */
    vfloat left = occupied * vuniform(&visit->lane_rng);
    vint chosen = {0};
    for (int pattern = 1; pattern < 1 << q; pattern++) {
        chosen = vselect_int((left >= 0) & (masses[pattern] > 1e-9f * occupied),
                             (vint){0} + pattern, chosen);
        left -= masses[pattern];
    }
    return chosen & gsel_visit_occupies(visit, masses[0], occupied);
}

void gsel_linking_choose(const gsel_linking *linking, int chain, gsel_visit *visit)
{
    const double *prior = gsel_linking_patterns(linking, chain);
    vint pattern = prior
                       ? choose_for_all(prior, visit)
                       : choose_for_one((float)gsel_linking_log_odds(linking, chain, 0, 0), visit);
    for (int x = visit->first; x < visit->end; x++, pattern >>= 1) {
        gsel_visit_group *group = &visit->groups[x];
        group->chosen = gsel_option_select((pattern & 1) != 0, group->own, group->absent);
    }
}
