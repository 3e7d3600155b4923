/* The parts of a visit that are the same under every prior. */
#include "mcmc/visit.h"

enum { MOST_STEPS = 12 };

/* A proposal a little wider than the curvature suggests covers a skewed likelihood's long side. */
static const float WIDENING = 0.95f;
static const float OVERRELAXATION = 0.9f;

/* Halley steps from zero, until the next would move the mode by a small part of its spread. */
static vevidence approximate(const gsel_visit *visit, int group)
{
    const gsel_regressions *regressions = visit->regressions;
    float precision = visit->slab.precision;
    vfloat weight = {0}, previous = {0}, longest = vsplat(2);
    gsel_slopes slopes;
    vstore(slopes.gradient, weight);
    vstore(slopes.curvature, weight);
    vstore(slopes.skew, weight);
    unsigned open = (1u << visit->batch.count) - 1;
    for (int steps = 1;; steps++) {
        regressions->slopes(regressions->context, group, open, (const float *)&weight, &slopes);
        vfloat gradient = vload(slopes.gradient), curvature = vload(slopes.curvature);
        if (!regressions->log_ratios)
            return (vevidence){gradient, curvature};

        vfloat total = curvature + precision, inverse = 1 / total;
        vfloat newton = (gradient - precision * weight) * inverse;
        vfloat growth = vload(slopes.skew) * newton; /* of the curvature, over the step */
        vfloat bend = vclamp(growth * inverse, -1, 2), step = newton / (1 + 0.5f * bend);
        vfloat miss = step * (bend * bend * (1.0f / 8) + step * step * (1.0f / 40));
        vint far = visit->live & (miss * miss * total > 0.1f);
        open = vlanes_of(far);
        if (!open || steps == MOST_STEPS) {
            vfloat information = WIDENING * vmax(curvature + growth, 0.25f * curvature);
            return (vevidence){(weight + step) * (information + precision), information};
        }
        longest = vselect(step * previous < 0, 0.5f * vabs(previous), longest);
        previous = vmasked(far, vmax(vmin(step, longest), -longest));
        weight += previous;
    }
}

gsel_option gsel_visit_option(const gsel_visit *visit, int group, vint wanted, vfloat weight)
{
    const gsel_regressions *regressions = visit->regressions;
    const gsel_visit_group *own = &visit->groups[group];
    if (!regressions->log_ratios) {
        vfloat middle = 0.5f * (weight + own->current);
        return (gsel_option){weight,
                             (weight - own->current) *
                                 (own->evidence.score - own->evidence.information * middle)};
    }
    gsel_option option = {weight, {0}};
    unsigned lanes = vlanes_of(wanted & (weight != own->current));
    if (lanes)
        regressions->log_ratios(regressions->context, group, lanes, (const float *)&option.weight,
                                (float *)&option.log_ratio);
    return option;
}

static void read_slots(gsel_visit *visit)
{
    const gsel_regressions *regressions = visit->regressions;
    uint64_t in_play = gsel_group_range(visit->first, visit->end);
    gsel_lanes current[GSEL_MAX_GROUPS];
    for (int x = visit->first; x < visit->end; x++) {
        vstore(current[x], vsplat(0));
        visit->groups[x].atom = (vint){0};
    }
    for (int lane = 0; lane < visit->batch.count; lane++) {
        gsel_slot slot = visit->slots[lane];
        for (uint64_t rest = *slot.pattern & in_play; rest; rest &= rest - 1) {
            int x = __builtin_ctzll(rest);
            current[x][lane] = slot.weights[x];
            visit->groups[x].atom[lane] = slot.atoms[x];
        }
    }
    regressions->focus(regressions->context, &visit->batch, visit->first, visit->end,
                       (const gsel_lanes *)current + visit->first);
    for (int x = visit->first; x < visit->end; x++)
        visit->groups[x].current = vload(current[x]);
}

void gsel_visit_begin(gsel_visit *visit)
{
    read_slots(visit);
    visit->occupied = (vint){0};
    vint shared[GSEL_MAX_ATOMS];
    for (int atom = 1; atom <= visit->atoms; atom++)
        shared[atom - 1] = gsel_visit_users(visit, atom) > 1;

    for (int x = visit->first; x < visit->end; x++) {
        gsel_visit_group *group = &visit->groups[x];
        group->evidence = approximate(visit, x);
        group->proposal = vproposal_of(visit->slab, group->evidence);
    }
    for (int x = visit->first; x < visit->end; x++) {
        gsel_visit_group *group = &visit->groups[x];
        vint in_use = group->current != 0;
        visit->occupied |= in_use;
        for (int atom = 1; atom <= visit->atoms; atom++)
            in_use &= ~(shared[atom - 1] & (group->atom == atom));
        group->own.weight = vselect(in_use, group->current,
                                    vproposal_draw(visit->slab, group->proposal.mean,
                                                   group->proposal.spread, &visit->lane_rng));
    }
    for (int x = visit->first; x < visit->end; x++) {
        gsel_visit_group *group = &visit->groups[x];
        group->chosen = (gsel_option){group->current, {0}};
        group->absent = gsel_visit_option(visit, x, visit->live, vsplat(0));
        group->own = gsel_visit_option(visit, x, visit->live, group->own.weight);
        group->own_log_mass = group->own.log_ratio + vlog(group->proposal.factor) +
                              vproposal_excess(visit->slab, &group->proposal, group->own.weight);
    }
}

/* The chance of a heavy-tailed proposal, which brings back in one step a weight that lies far out
 * in the usual proposal's tails, as it may after other data were imputed. */
GSEL_INLINE vfloat leap_chance(const vproposal *proposal, vfloat weight)
{
    return vselect(vproposal_depth(proposal, weight) > 8, vsplat(1), vsplat(1.0f / 32));
}

/* A new weight. It is accepted with chance factor * exp(log_ratio) times the likelihood ratio. */
typedef struct move {
    vfloat weight, log_ratio, factor;
} move;

/* Student's t with 2 degrees of freedom. */
GSEL_INLINE move propose_leap(gsel_visit *visit, const vproposal *proposal, vfloat old)
{
    vfloat uniform = vuniform(&visit->lane_rng);
    vfloat weight =
        proposal->mean + proposal->spread * (2 * uniform - 1) / vsqrt(2 * uniform * (1 - uniform));
    vfloat tails = (1 + vproposal_depth(proposal, weight)) / (1 + vproposal_depth(proposal, old));
    vfloat tilt = visit->slab.moment ? weight / old : vsplat(1);
    return (move){weight, 0.5f * visit->slab.precision * (old * old - weight * weight),
                  tails * vsqrt(tails) * tilt * tilt * leap_chance(proposal, weight) /
                      leap_chance(proposal, old)};
}

/* Under a normal slab the usual draw is overrelaxed: it lands across the mean from the old weight,
 * so that their effects on the other slots' probabilities cancel. */
GSEL_INLINE move propose_draw(gsel_visit *visit, const vproposal *proposal, vfloat old)
{
    vslab slab = visit->slab;
    vfloat mean = proposal->mean;
    vfloat weight = vproposal_draw(slab, mean, proposal->spread, &visit->lane_rng);
    if (!slab.moment && !visit->warming)
        weight = mean - OVERRELAXATION * (old - mean) +
                 sqrtf(1 - OVERRELAXATION * OVERRELAXATION) * (weight - mean);
    return (move){weight,
                  vproposal_excess(slab, proposal, weight) - vproposal_excess(slab, proposal, old),
                  vmasked(leap_chance(proposal, weight) < 1, vsplat(1))};
}

/* Redraws the weight that the groups from `first` to `end` hold on this atom. */
static void redraw_weight(gsel_visit *visit, int first, int end, int atom)
{
    vint members[GSEL_MAX_GROUPS], moving = {0};
    vevidence pooled = {{0}, {0}};
    vfloat old = vsplat(1);
    for (int x = first; x < end; x++) {
        const gsel_visit_group *group = &visit->groups[x];
        moving |= members[x] = (group->atom == atom) & (group->chosen.weight != 0);
        pooled.score += vmasked(members[x], group->evidence.score);
        pooled.information += vmasked(members[x], group->evidence.information);
        old = vselect(members[x], group->chosen.weight, old);
    }
    if (!vlanes_of(moving))
        return;
    vproposal proposal = vproposal_of(visit->slab, pooled);
    move next = propose_draw(visit, &proposal, old);
    if (!visit->warming && visit->regressions->log_ratios) {
        vint leaps = moving & (vuniform(&visit->lane_rng) < leap_chance(&proposal, old));
        if (vlanes_of(leaps)) {
            move leap = propose_leap(visit, &proposal, old);
            next = (move){vselect(leaps, leap.weight, next.weight),
                          vselect(leaps, leap.log_ratio, next.log_ratio),
                          vselect(leaps, leap.factor, next.factor)};
        }
        for (int x = first; x < end; x++)
            next.log_ratio +=
                vmasked(members[x], gsel_visit_option(visit, x, members[x], next.weight).log_ratio -
                                        visit->groups[x].chosen.log_ratio);
        moving &= vuniform(&visit->lane_rng) < next.factor * vexp(next.log_ratio);
    }
    moving &= next.weight != 0;
    for (int x = first; x < end; x++)
        visit->groups[x].chosen.weight =
            vselect(moving & members[x], next.weight, visit->groups[x].chosen.weight);
}

void gsel_visit_finish(gsel_visit *visit)
{
    const gsel_regressions *regressions = visit->regressions;
    for (int atom = 1; atom <= visit->atoms; atom++)
        redraw_weight(visit, visit->first, visit->end, atom);
    for (int x = visit->first; x < visit->end; x++)
        redraw_weight(visit, x, x + 1, 0);

    for (int x = visit->first; x < visit->end; x++) {
        const gsel_visit_group *group = &visit->groups[x];
        vfloat weight = group->chosen.weight;
        unsigned changed = vlanes_of(weight != group->current);
        if (changed)
            regressions->assign(regressions->context, x, changed,
                                (const float *)&group->chosen.weight);
        GSEL_FOR_LANES (lane, visit->atoms ? changed | vlanes_of(weight != 0) : changed) {
            gsel_slot slot = visit->slots[lane];
            slot.weights[x] = group->chosen.weight[lane];
            slot.atoms[x] = (uint8_t)group->atom[lane];
            *slot.pattern = (*slot.pattern & ~(UINT64_C(1) << x)) | (uint64_t)(slot.weights[x] != 0)
                                                                        << x;
        }
    }
}
