/* A visit's choice under the linking prior, where every weight is a group's own. */
#include "prior/settings.h"
#include "select/visit.h"

typedef vfloat gsel_mass;
#include "prior/pattern_masses.h"

static void choose(const void *context, int chain, gsel_visit *visit)
{
    int q = visit->end;
    vfloat odds[GSEL_MAX_LINKED_GROUPS], margins[GSEL_MAX_LINKED_GROUPS];
    vfloat masses[1 << GSEL_MAX_LINKED_GROUPS];
    for (int x = 0; x < q; x++)
        odds[x] = gsel_visit_odds(&visit->groups[x], 0);
    vfloat occupied =
        gsel_weigh_patterns(gsel_linking_patterns(context, chain), q, odds, masses, margins);

    /* The last pattern with mass that starts below the target, whatever the rounding. */
    vfloat left = occupied * vuniform(&visit->lane_rng);
    vint chosen = {0};
    for (int pattern = 1; pattern < 1 << q; pattern++) {
        chosen = vselect_int((left >= 0) & (masses[pattern] > 1e-9f * occupied),
                             (vint){0} + pattern, chosen);
        left -= masses[pattern];
    }
    chosen &= gsel_visit_occupies(visit, masses[0], occupied);
    for (int x = 0; x < q; x++) {
        gsel_visit_group *group = &visit->groups[x];
        group->probability = margins[x];
        group->chosen = gsel_candidate_select((chosen >> x & 1) != 0, group->own, group->absent);
    }
}

const gsel_prior GSEL_KERNEL(gsel_linking_prior) = {
    .name = "linking",
    .settings = gsel_linking_settings,
    .max_groups = GSEL_MAX_LINKED_GROUPS,
    .joins_groups = true,
    .create = gsel_linking_create,
    .present = gsel_linking_present,
    .log_density = gsel_linking_log_density,
    .choose = choose,
    .patterns = gsel_linking_patterns,
    .count = gsel_linking_count,
    .update = gsel_linking_update,
    .collect = gsel_linking_collect,
    .link_prior = gsel_linking_link_prior,
};
