/* The parts of a visit that are the same under every prior. */
#include "select/visit.h"

/* Tuning. A proposal a little wider than the curvature suggests covers a skewed likelihood's long
 * side. */
static const float WIDENING = 0.95f, OVERRELAXATION = 0.9f;
/* Under a moment slab, a proposal whose mean is this many spreads from zero is nearly normal. */
static const float NEARLY_NORMAL = 2;
enum { MOST_STEPS = 12 };
static const float LONGEST_STEP = 2, NEAR_ENOUGH = 0.1f;
/* The wide proposal of (17) is used this often, and always beyond this depth. */
static const float WIDE_CHANCE = 1.0f / 32, FAR_OUT = 8;

/* (3): Halley steps from a guess, until the next would move the mode by a small part of its spread.
 */
static vquadratic approximate(const gsel_visit *visit, int group)
{
    const gsel_regressions *regressions = visit->regressions;
    float precision = visit->slab.precision, centre = visit->slab.centre;
    float unit = regressions->unit ? regressions->unit : 1, quartic = 1 / (40 * unit * unit);
    vfloat previous = {0}, longest = vsplat(LONGEST_STEP * unit);
    gsel_slopes slopes;
    vstore(slopes.gradient, previous);
    vstore(slopes.curvature, previous);
    vstore(slopes.skew, previous);
    vfloat weight = regressions->guesses ? vload(regressions->guesses[group]) : (vfloat){0};
    unsigned open = (1u << visit->lanes.count) - 1;
    for (int steps = 1;; steps++) {
        regressions->slopes(regressions->context, group, open, (const float *)&weight, &slopes);
        vfloat gradient = vload(slopes.gradient), curvature = vload(slopes.curvature);
        if (!regressions->log_ratios)
            return (vquadratic){gradient + curvature * weight, curvature};

        vfloat total = curvature + precision, inverse = 1 / total;
        vfloat newton = (gradient - precision * (weight - centre)) * inverse;
        vfloat growth = vload(slopes.skew) * newton; /* of the curvature, over the step */
        vfloat bend = vclamp(growth * inverse, -1, 2), step = newton / (1 + 0.5f * bend);
        /* The leading terms of the error that the step leaves. */
        vfloat miss = step * (bend * bend * (1.0f / 8) + step * step * quartic);
        vint far = visit->live & (miss * miss * total > NEAR_ENOUGH);
        open = vlanes_of(far);
        if (!open || steps == MOST_STEPS) {
            vfloat information = WIDENING * vmax(curvature + growth, 0.25f * curvature);
            return (vquadratic){(weight + step) * (information + precision) - precision * centre,
                                information};
        }
        longest = vselect(step * previous < 0, 0.5f * vabs(previous), longest);
        previous = vmasked(far, vmax(vmin(step, longest), -longest));
        weight += previous;
    }
}

gsel_candidate gsel_visit_candidate(const gsel_visit *visit, int group, vint wanted, vfloat weight)
{
    const gsel_regressions *regressions = visit->regressions;
    const gsel_visit_group *own = &visit->groups[group];
    if (!regressions->log_ratios) {
        vfloat middle = 0.5f * (weight + own->current);
        return (gsel_candidate){weight,
                                (weight - own->current) *
                                    (own->quadratic.score - own->quadratic.information * middle)};
    }
    gsel_candidate candidate = {weight, {0}};
    unsigned lanes = vlanes_of(wanted & (weight != own->current));
    if (lanes)
        regressions->log_ratios(regressions->context, group, lanes,
                                (const float *)&candidate.weight, (float *)&candidate.log_ratio);
    return candidate;
}

static void read_terms(gsel_visit *visit)
{
    const gsel_regressions *regressions = visit->regressions;
    uint64_t in_play = gsel_group_range(visit->first, visit->end);
    gsel_lanes current[GSEL_MAX_GROUPS];
    for (int x = visit->first; x < visit->end; x++) {
        vstore(current[x], vsplat(0));
        visit->groups[x].label = (vint){0};
    }
    for (int lane = 0; lane < visit->lanes.count; lane++) {
        gsel_term_state term = visit->states[lane];
        GSEL_FOR_GROUPS (x, *term.pattern & in_play) {
            current[x][lane] = term.weights[x];
            visit->groups[x].label[lane] = term.labels[x];
        }
    }
    regressions->focus(regressions->context, &visit->lanes, visit->first, visit->end,
                       (const gsel_lanes *)current + visit->first);
    for (int x = visit->first; x < visit->end; x++)
        visit->groups[x].current = vload(current[x]);
}

void gsel_visit_begin(gsel_visit *visit)
{
    read_terms(visit);
    visit->occupied = (vint){0};
    vint shared[GSEL_MAX_SHARED];
    for (int label = 1; label <= visit->shared_weights; label++)
        shared[label - 1] = gsel_visit_users(visit, label) > 1;

    for (int x = visit->first; x < visit->end; x++) {
        gsel_visit_group *group = &visit->groups[x];
        group->quadratic = approximate(visit, x);
        group->proposal = vproposal_of(visit->slab, group->quadratic);
    }
    for (int x = visit->first; x < visit->end; x++) {
        gsel_visit_group *group = &visit->groups[x];
        /* (5): a weight that the group has alone stays, and any other is drawn. */
        vint in_use = group->current != 0;
        visit->occupied |= in_use;
        for (int label = 1; label <= visit->shared_weights; label++)
            in_use &= ~(shared[label - 1] & (group->label == label));
        group->own.weight = vselect(in_use, group->current,
                                    vproposal_draw(visit->slab, group->proposal.mean,
                                                   group->proposal.spread, &visit->lane_rng));
    }
    for (int x = visit->first; x < visit->end; x++) {
        gsel_visit_group *group = &visit->groups[x];
        group->chosen = (gsel_candidate){group->current, {0}};
        group->absent = gsel_visit_candidate(visit, x, visit->live, vsplat(0));
        group->own = gsel_visit_candidate(visit, x, visit->live, group->own.weight);
        /* (6) */
        group->own_log_mass = group->own.log_ratio + vlog(group->proposal.factor) +
                              vproposal_excess(visit->slab, &group->proposal, group->own.weight);
    }
}

/* The chance of a heavy-tailed proposal, which brings back in one step a weight that lies far out
 * in the usual proposal's tails, as it may after other data were imputed. */
GSEL_INLINE vfloat wide_chance(const vproposal *proposal, vfloat weight)
{
    return vselect(vproposal_depth(proposal, weight) > FAR_OUT, vsplat(1), vsplat(WIDE_CHANCE));
}

/* A new weight. It is accepted with chance factor * exp(log_ratio) times the likelihood ratio. */
typedef struct move {
    vfloat weight, log_ratio, factor;
} move;

/* (17): Student's t with 2 degrees of freedom. */
GSEL_INLINE move propose_wide(gsel_visit *visit, const vproposal *proposal, vfloat old)
{
    vfloat uniform = vuniform(&visit->lane_rng);
    vfloat weight =
        proposal->mean + proposal->spread * (2 * uniform - 1) / vsqrt(2 * uniform * (1 - uniform));
    vfloat tails = (1 + vproposal_depth(proposal, weight)) / (1 + vproposal_depth(proposal, old));
    vfloat tilt = visit->slab.moment ? weight / old : vsplat(1);
    return (move){weight, vslab_depth(visit->slab, old) - vslab_depth(visit->slab, weight),
                  tails * vsqrt(tails) * tilt * tilt * wide_chance(proposal, weight) /
                      wide_chance(proposal, old)};
}

/* (16), with an independent draw from the proposal. */
GSEL_INLINE move propose_afresh(gsel_visit *visit, const vproposal *proposal, vfloat old)
{
    vslab slab = visit->slab;
    vfloat weight = vproposal_draw(slab, proposal->mean, proposal->spread, &visit->lane_rng);
    return (move){weight,
                  vproposal_excess(slab, proposal, weight) - vproposal_excess(slab, proposal, old),
                  vsplat(1)};
}

/* (16), overrelaxed: the weight lands across the mode from the old one, so that their effects on
 * the other terms' probabilities cancel. */
GSEL_INLINE move propose_across(gsel_visit *visit, const vproposal *proposal, vfloat old)
{
    vslab slab = visit->slab;
    vproposal normal = slab.moment ? vproposal_at_mode(proposal) : *proposal;
    vfloat noise = sqrtf(1 - OVERRELAXATION * OVERRELAXATION) * vnormal(&visit->lane_rng);
    vfloat weight = normal.mean - OVERRELAXATION * (old - normal.mean) + normal.spread * noise;
    vfloat tilt = slab.moment ? weight / old : vsplat(1);
    return (move){weight,
                  vproposal_excess(slab, &normal, weight) - vproposal_excess(slab, &normal, old),
                  tilt * tilt};
}

GSEL_INLINE move move_select(vint mask, move yes, move no)
{
    return (move){vselect(mask, yes.weight, no.weight), vselect(mask, yes.log_ratio, no.log_ratio),
                  vselect(mask, yes.factor, no.factor)};
}

/* (16), in the `moving` lanes. */
GSEL_INLINE move propose_usual(gsel_visit *visit, const vproposal *proposal, vfloat old,
                               vint moving)
{
    if (visit->starting)
        return propose_afresh(visit, proposal, old);
    move next = propose_across(visit, proposal, old);
    vint two_lobes = moving & (vabs(proposal->mean) < NEARLY_NORMAL * proposal->spread);
    if (visit->slab.moment && vlanes_of(two_lobes))
        next = move_select(two_lobes, propose_afresh(visit, proposal, old), next);
    return next;
}

/* Redraws the weight that the groups from `first` to `end` hold on this label. */
static void redraw_weight(gsel_visit *visit, int first, int end, int label)
{
    vint users[GSEL_MAX_GROUPS], moving = {0};
    vquadratic pooled = {{0}, {0}};
    vfloat old = vsplat(1);
    for (int x = first; x < end; x++) {
        const gsel_visit_group *group = &visit->groups[x];
        moving |= users[x] = (group->label == label) & (group->chosen.weight != 0);
        pooled.score += vmasked(users[x], group->quadratic.score);
        pooled.information += vmasked(users[x], group->quadratic.information);
        old = vselect(users[x], group->chosen.weight, old);
    }
    if (!vlanes_of(moving))
        return;
    vproposal proposal = vproposal_of(visit->slab, pooled);
    move next = propose_usual(visit, &proposal, old, moving);
    if (!visit->starting) {
        next.factor = vmasked(wide_chance(&proposal, next.weight) < 1, next.factor);
        vint goes_wide = moving & (vuniform(&visit->lane_rng) < wide_chance(&proposal, old));
        if (vlanes_of(goes_wide))
            next = move_select(goes_wide, propose_wide(visit, &proposal, old), next);
        for (int x = first; x < end; x++)
            next.log_ratio +=
                vmasked(users[x], gsel_visit_candidate(visit, x, users[x], next.weight).log_ratio -
                                      visit->groups[x].chosen.log_ratio);
        moving &= vuniform(&visit->lane_rng) < next.factor * vexp(next.log_ratio);
    }
    moving &= next.weight != 0;
    for (int x = first; x < end; x++)
        visit->groups[x].chosen.weight =
            vselect(moving & users[x], next.weight, visit->groups[x].chosen.weight);
}

void gsel_visit_finish(gsel_visit *visit)
{
    const gsel_regressions *regressions = visit->regressions;
    for (int label = 1; label <= visit->shared_weights; label++)
        redraw_weight(visit, visit->first, visit->end, label);
    for (int x = visit->first; x < visit->end; x++)
        redraw_weight(visit, x, x + 1, GSEL_OWN);

    for (int x = visit->first; x < visit->end; x++) {
        const gsel_visit_group *group = &visit->groups[x];
        vfloat weight = group->chosen.weight;
        unsigned changed = vlanes_of(weight != group->current);
        if (changed)
            regressions->assign(regressions->context, x, changed,
                                (const float *)&group->chosen.weight);
        GSEL_FOR_LANES (lane, visit->shared_weights ? changed | vlanes_of(weight != 0) : changed) {
            gsel_term_state term = visit->states[lane];
            term.weights[x] = group->chosen.weight[lane];
            term.labels[x] = (uint8_t)group->label[lane];
            *term.pattern &= ~(UINT64_C(1) << x);
            *term.pattern |= (uint64_t)(term.weights[x] != 0) << x;
        }
    }
}
