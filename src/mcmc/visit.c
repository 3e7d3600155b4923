#include "mcmc/visit.h"

#include "base/numeric.h"

enum { MOST_NEWTON_STEPS = 12 };

/* A proposal a little wider than the curvature suggests covers a skewed likelihood's long side. */
static const double WIDENING = 0.9;
static const double OVERRELAXATION = 0.85;

/* Newton steps from zero, until the next would move the mode by a small part of its spread. */
static gsel_evidence approximate(const gsel_visit *visit, int group)
{
    const gsel_regressions *regressions = visit->regressions;
    double precision = 1 / visit->slab.variance, weight = 0, longest = 2, previous = 0;
    for (int steps = 1;; steps++) {
        gsel_slope slope = regressions->slope(regressions->context, group, weight);
        if (regressions->quadratic)
            return (gsel_evidence){slope.gradient, slope.curvature};
        double curvature = slope.curvature + precision;
        double gradient = slope.gradient - precision * weight, step = gradient / curvature;
        /* step^4 * curvature < 1, put so that the branch need not wait for the division */
        double square = gradient * gradient, bound = curvature * curvature;
        if ((square * square < bound * curvature && square < bound) || steps == MOST_NEWTON_STEPS) {
            double information = WIDENING * slope.curvature;
            return (gsel_evidence){(weight + step) * (information + precision), information};
        }
        if (step * previous < 0)
            longest = fabs(previous) / 2;
        weight += previous = copysign(GSEL_MIN(fabs(step), longest), step);
    }
}

gsel_option gsel_visit_option(const gsel_visit *visit, int group, float weight, int atom)
{
    const gsel_regressions *regressions = visit->regressions;
    gsel_option option = {weight, (uint8_t)atom, 0};
    if (weight != visit->slot.weights[group])
        option.log_ratio = regressions->log_ratio(regressions->context, group, weight);
    return option;
}

/* Each stage loops over the groups, so that the processor can overlap their work. */
void gsel_visit_begin(gsel_visit *visit, gsel_slab slab)
{
    const gsel_regressions *regressions = visit->regressions;
    const float *weights = visit->slot.weights;
    visit->slab = slab;
    for (int x = visit->first; x < visit->end; x++)
        regressions->focus(regressions->context, x, visit->index, weights[x]);
    for (int x = visit->first; x < visit->end; x++)
        visit->groups[x].evidence = approximate(visit, x);
    for (int x = visit->first; x < visit->end; x++) {
        gsel_visit_group *group = &visit->groups[x];
        group->proposal = gsel_proposal_of(slab, group->evidence);
        bool in_use = weights[x] != 0 && visit->slot.atoms[x] == 0;
        group->own.weight =
            in_use ? weights[x] : gsel_proposal_draw(slab, &group->proposal, visit->rng);
    }
    for (int x = visit->first; x < visit->end; x++) {
        gsel_visit_group *group = &visit->groups[x];
        group->absent = gsel_visit_option(visit, x, 0, 0);
        group->chosen.weight = 0;
        group->chosen.atom = 0;
        group->own = gsel_visit_option(visit, x, group->own.weight, 0);
        group->own_exponent = group->own.log_ratio - group->absent.log_ratio +
                              gsel_proposal_excess(slab, &group->proposal, group->own.weight);
    }
}

/* A Metropolis flip, which changes state more often than a draw from the conditional would. */
bool gsel_visit_occupies(gsel_visit *visit, double empty, double occupied)
{
    double uniform = gsel_rng_uniform(visit->rng);
    empty *= visit->empty_rate;
    return *visit->slot.pattern & gsel_group_range(visit->first, visit->end)
               ? uniform * occupied >= empty
               : uniform * empty < occupied;
}

/* The chance of a Cauchy proposal, which brings back in one step a weight that lies far out in the
 * usual proposal's tails, as it may after other data were imputed. */
static double cauchy_chance(const gsel_proposal *proposal, double weight)
{
    double distance = weight - proposal->mean;
    return distance * distance * proposal->precision > 16 ? 1 : 0.0625;
}

/* Under a normal slab the usual draw is overrelaxed: it lands across the mean from the old weight,
 * so that their effects on the other slots' probabilities cancel. */
static void redraw_weight(gsel_visit *visit, const int *members, int count)
{
    gsel_evidence pooled = {0};
    for (int i = 0; i < count; i++) {
        pooled.score += visit->groups[members[i]].evidence.score;
        pooled.information += visit->groups[members[i]].evidence.information;
    }
    gsel_slab slab = visit->slab;
    gsel_proposal proposal = gsel_proposal_of(slab, pooled);
    bool unchecked = visit->warming || visit->regressions->quadratic;
    float old = visit->groups[members[0]].chosen.weight, weight;
    double log_ratio, factor, chance = cauchy_chance(&proposal, old);
    if (unchecked || gsel_rng_uniform(visit->rng) > chance) {
        weight = gsel_proposal_draw(slab, &proposal, visit->rng);
        if (!slab.moment && !visit->warming)
            weight = (float)(proposal.mean - OVERRELAXATION * (old - proposal.mean) +
                             sqrt(1 - OVERRELAXATION * OVERRELAXATION) * (weight - proposal.mean));
        factor = cauchy_chance(&proposal, weight) < 1;
        log_ratio = gsel_proposal_excess(slab, &proposal, weight) -
                    gsel_proposal_excess(slab, &proposal, old);
    } else {
        double spread = sqrt(proposal.variance), before = (old - proposal.mean) / spread;
        double after = tan(M_PI * (gsel_rng_uniform(visit->rng) - 0.5));
        weight = (float)(proposal.mean + spread * after);
        log_ratio = ((double)old * old - (double)weight * weight) / (2 * slab.variance);
        factor = cauchy_chance(&proposal, weight) / chance * (1 + after * after) /
                 (1 + before * before) *
                 (slab.moment ? (double)weight * weight / ((double)old * old) : 1);
    }
    if (weight == 0)
        return;
    if (!unchecked) {
        for (int i = 0; i < count; i++)
            log_ratio += gsel_visit_option(visit, members[i], weight, 0).log_ratio -
                         visit->groups[members[i]].chosen.log_ratio;
        if (!(gsel_rng_uniform(visit->rng) < factor * exp(log_ratio)))
            return;
    }
    for (int i = 0; i < count; i++)
        visit->groups[members[i]].chosen.weight = weight;
}

void gsel_visit_finish(gsel_visit *visit)
{
    uint64_t pattern = 0;
    for (int x = visit->first; x < visit->end; x++) {
        const gsel_option *chosen = &visit->groups[x].chosen;
        if (chosen->weight == 0 || pattern >> x & 1)
            continue;
        int members[GSEL_MAX_GROUPS], count = 0;
        for (int h = x; h < (chosen->atom ? visit->end : x + 1); h++) {
            if (visit->groups[h].chosen.atom == chosen->atom) {
                members[count++] = h;
                pattern |= UINT64_C(1) << h;
            }
        }
        redraw_weight(visit, members, count);
    }

    const gsel_regressions *regressions = visit->regressions;
    for (int x = visit->first; x < visit->end; x++) {
        const gsel_option *chosen = &visit->groups[x].chosen;
        if (chosen->weight != visit->slot.weights[x])
            regressions->assign(regressions->context, x, chosen->weight);
        visit->slot.weights[x] = chosen->weight;
        visit->slot.atoms[x] = chosen->atom;
    }
    *visit->slot.pattern =
        pattern | (*visit->slot.pattern & ~gsel_group_range(visit->first, visit->end));
}
