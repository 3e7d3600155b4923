/* The simplest prior, and a whole one in one file: in every group a term has an edge with
 * probability `edge_prior`, independently, and then a weight from a normal slab. */
#include "prior/settings.h"
#include "select/visit.h"

typedef struct independent {
    gsel_slab slab;
    double log_odds, patterns[2];
} independent;

static void *create(gsel_prior_plan plan, gsel_sampler *sampler, gsel_arena *arena)
{
    double chance = gsel_settings_number(sampler->job->settings, "edge_prior");
    double log_odds = log(chance / (1 - chance));
    independent *self = GSEL_NEW(arena, independent, 1);
    if (self)
        *self = (independent){{.variance = plan.slab_variance}, log_odds, {1, exp(log_odds)}};
    return self;
}

static gsel_term_prior present(const void *context, int chain)
{
    (void)chain;
    const independent *self = context;
    return (gsel_term_prior){self->slab, .empty_chance = 1 / (1 + self->patterns[1])};
}

static double log_density(const void *context, int chain, gsel_term_state term)
{
    (void)chain;
    const independent *self = context;
    return self->log_odds * __builtin_popcountll(*term.pattern) +
           gsel_own_weights_log_density(self->slab, term);
}

static const double *patterns(const void *context, int chain)
{
    (void)chain;
    return ((const independent *)context)->patterns;
}

/* A visit is to one group. */
static void choose(const void *context, int chain, gsel_visit *visit)
{
    (void)chain;
    gsel_visit_group *group = &visit->groups[visit->first];
    vfloat odds = gsel_visit_odds(group, (float)((const independent *)context)->log_odds);
    group->probability = odds / (1 + odds);
    vint edge = gsel_visit_occupies(visit, vsplat(1), odds);
    group->chosen = gsel_candidate_select(edge, group->own, group->absent);
}

const gsel_prior GSEL_KERNEL(gsel_independent_prior) = {
    .name = "independent",
    .settings = gsel_independent_settings,
    .max_groups = GSEL_MAX_GROUPS,
    .create = create,
    .present = present,
    .log_density = log_density,
    .choose = choose,
    .patterns = patterns,
};
