/* Draws an occupied term's configuration from the masses of learned_masses.h. Equation numbers are
 * those of docs/maths/node-conditional.md. For kernels only.
 *
 * Each case singles out some groups: at least one with an edge if the label is UNUSED, exactly one
 * if LONE, and at least two that take the weight if SHARED. They are drawn one by one, given the
 * chance that the later groups supply what is still wanted. */
#ifndef GSEL_PRIOR_LEARNED_DRAW_H
#define GSEL_PRIOR_LEARNED_DRAW_H

#include "prior/learned_masses.h"

typedef struct drawn_case {
    vint set; /* its place among the weighed ones */
    vint unused, lone, shared;
} drawn_case;

/* (13) */
typedef struct tail_chances {
    vfloat own[GSEL_MAX_GROUPS];     /* o, in the drawn set */
    vfloat joins[GSEL_MAX_GROUPS];   /* J: of being singled out */
    vfloat one[GSEL_MAX_GROUPS + 1]; /* A: that at least one of the groups from x on is */
    vfloat two[GSEL_MAX_GROUPS + 1]; /* B: that at least two are */
} tail_chances;

/* (25): the term's place in the unit interval, of which the SHARED cases take the first part. An
 * empty term is in neither part, so its uniform number is the place itself. */
static inline vfloat place_of_sharing(const term_masses *self)
{
    const gsel_visit *visit = self->visit;
    vfloat uniform = visit->uniforms[GSEL_FOR_SHARING];
    vfloat part = self->shared / (self->occupied + FLT_MIN);
    vint shares = gsel_visit_users(visit, self->label) > 1;
    return vselect(visit->occupied, vselect(shares, uniform * part, part + uniform * (1 - part)),
                   uniform);
}

/* (25): moves on from that place, and returns the lanes that end in the SHARED part. */
static inline vint flip_sharing(const term_masses *self, vfloat place, vint occupies)
{
    vfloat part = self->shared / (self->occupied + FLT_MIN);
    vint shares = place < part;
    vfloat length = vselect(shares, part, 1 - part) + FLT_MIN;
    vfloat uniform = vmin((place - vmasked(~shares, part)) / length, vsplat(1 - FLT_EPSILON));
    shares = gsel_flip(&uniform, shares, self->shared, self->unshared);
    self->visit->uniforms[GSEL_FOR_SHARING] = vselect(occupies, uniform, place);
    return shares;
}

/* In proportion to the masses (10), given whether the case is SHARED. */
static inline drawn_case draw_case(const term_masses *self, vint shares)
{
    vfloat total = vselect(shares, self->shared, self->unshared);
    vfloat left = total * vuniform(&self->visit->lane_rng), least = 1e-9f * total;
    vint set = {0}, use = {0};
    for (int k = 0; k < self->count; k++) {
#pragma GCC unroll 3
        for (int i = 0; i < CASES; i++) {
            vfloat mass = vmasked(i == SHARED ? shares : ~shares, self->cases[k][i]);
            /* The last case with mass that starts below the target, whatever the rounding. */
            vint reached = (left >= 0) & (mass > least);
            set = vselect_int(reached, (vint){0} + k, set);
            use = vselect_int(reached, (vint){0} + i, use);
            left -= mass;
        }
    }
    return (drawn_case){set, use == UNUSED, use == LONE, use == SHARED};
}

GSEL_INLINE vint is_member(const term_masses *self, vint set, int x)
{
    vint member = {0};
    for (int k = 0; k < self->count; k++)
        member |= set == (gsel_learned_is_member(self->prior, self->sets[k], x) ? k : -1);
    return member;
}

/* (13), from the last group back. */
GSEL_INLINE void find_tails(const term_masses *self, drawn_case drawn, tail_chances *tails)
{
    int q = self->prior->q;
    tails->one[q] = tails->two[q] = (vfloat){0};
    vint loose = {0};
    for (int k = 0; k < self->count; k++)
        loose |= drawn.set == (self->sets[k] == GSEL_SCATTERED ? k : -1);
    gsel_set_role last = gsel_learned_roles(self->prior) - 1;
    for (int x = q - 1; x >= 0; x--) {
        vint member = is_member(self, drawn.set, x), held = self->held[x];
        const vfloat *owns = self->untied[x].own;
        vfloat own =
            vselect(loose, owns[last], vselect(member, owns[GSEL_MEMBER], owns[GSEL_OUTSIDER]));
        vfloat has_edge = vselect(held, vsplat(1), own);
        vfloat has_label = own;
        if (self->prior->shared_weights > 0)
            has_label =
                vselect(drawn.shared,
                        vselect(loose, self->takes[last][x], self->takes[GSEL_MEMBER][x]), own);
        vfloat joins = vselect(drawn.unused, has_edge, vmasked(member & ~held, has_label));
        /* The lone group is drawn in proportion to J, so there A is a plain sum. */
        vfloat passes = 1 - vmasked(~drawn.lone, joins);
        tails->own[x] = own;
        tails->joins[x] = joins;
        tails->one[x] = joins + passes * tails->one[x + 1];
        tails->two[x] = joins * tails->one[x + 1] + passes * tails->two[x + 1];
    }
}

/* Whether group x is singled out, when `wanted` more groups must be. */
GSEL_INLINE vint draw_joins(const tail_chances *tails, int x, vint wanted, vrng *rng)
{
    vfloat all = vselect(wanted > 1, tails->two[x], vselect(wanted > 0, tails->one[x], vsplat(1)));
    vfloat with = tails->joins[x] * vselect(wanted > 1, tails->one[x + 1], vsplat(1));
    return vuniform(rng) * all < with;
}

/* Sets the free groups' choices in the `changing` lanes: no edge at all unless it `occupies`. */
static inline void draw_configuration(const term_masses *self, vint changing, vint occupies,
                                      vint shares)
{
    gsel_visit *visit = self->visit;
    drawn_case drawn = draw_case(self, shares);
    tail_chances tails;
    find_tails(self, drawn, &tails);
    vint wanted = 1 + vcount(drawn.shared);
    for (int x = 0; x < self->prior->q; x++) {
        vint joins =
            draw_joins(&tails, x, wanted, &visit->lane_rng) & ~(drawn.lone & (wanted <= 0));
        wanted -= vcount(joins);
        vint edge = joins | (~drawn.unused & (vuniform(&visit->lane_rng) < tails.own[x]));

        gsel_visit_group *group = &visit->groups[x];
        gsel_candidate chosen = gsel_candidate_select(occupies & edge, group->own, group->absent);
        chosen = gsel_candidate_select(occupies & joins & drawn.shared, self->tied[x], chosen);
        vint label = occupies & joins & ~drawn.unused & self->label;
        vint changes = changing & ~self->held[x];
        group->chosen = gsel_candidate_select(changes, chosen, group->chosen);
        group->label = vselect_int(changes, label, group->label);
    }
}

#endif
