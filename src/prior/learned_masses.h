/* The masses of a term's configurations under the learned prior, with one shared weight in play.
 * Equation numbers are those of docs/maths/node-conditional.md. For kernels only.
 *
 * A group that has another shared weight is held as it is. Each free group chooses among no edge, a
 * weight of its own and the one in play. Given the set and that weight the groups are independent,
 * so the cost is linear in q. The weight is offered only to two or more groups; a group that is
 * alone in having its label brings its own weight. */
#ifndef GSEL_PRIOR_LEARNED_MASSES_H
#define GSEL_PRIOR_LEARNED_MASSES_H

#include "prior/learned.h"
#include "select/visit.h"

/* Limits of single precision. A likelihood counts as at most this far below the best, which no
 * prior makes up; and a set is left out where its mass is below the rounding of another's. */
static const float LOG_FLOOR = -50, NEGLIGIBLE = -18, IMPOSSIBLE = -1e30f;

/* The cases of (10): how many groups have the label in play. */
enum { UNUSED, LONE, SHARED, CASES };

/* (8): a group without the shared weight, in each role. */
typedef struct untied_group {
    vfloat own[GSEL_ROLES], absent[GSEL_ROLES]; /* o and n */
    vfloat log_gain[GSEL_ROLES];                /* log(U / U as an outsider) */
    vfloat log_outsider;                        /* log U as an outsider */
} untied_group;

typedef struct term_masses {
    const gsel_learned *prior;
    gsel_visit *visit;
    float log_shares[GSEL_MAX_LANES]; /* of the sets */
    untied_group untied[GSEL_MAX_GROUPS];

    /* These depend on the label in play. */
    int label;
    float lone_odds; /* its share over that of own weights */
    vint held[GSEL_MAX_GROUPS];

    /* These depend on the shared weight's value too. */
    gsel_candidate tied[GSEL_MAX_GROUPS];
    /* t of (9), and 1 - t, in the roles of members. */
    vfloat takes[GSEL_ROLES][GSEL_MAX_GROUPS], declines[GSEL_ROLES][GSEL_MAX_GROUPS];
    vfloat log_scale; /* the masses below were divided by its exponential */
    int count;        /* of the sets that matter */
    int sets[GSEL_MAX_SETS];
    vfloat cases[GSEL_MAX_SETS][CASES];
    vfloat empty, unshared, shared;    /* the totals of (10); the second is of UNUSED and LONE */
    vfloat occupied;                   /* the sum of the last two */
    vfloat with_edge[GSEL_MAX_GROUPS]; /* (14) */
} term_masses;

static inline void take_logs_of_shares(term_masses *self)
{
    const gsel_learned *prior = self->prior;
    for (int k = 0; k < prior->sets; k += GSEL_LANES)
        vstore(self->log_shares + k, vsplat(1));
    for (int k = 0; k < prior->sets; k++)
        self->log_shares[k] = (float)prior->set_shares[k] + FLT_MIN;
    for (int k = 0; k < prior->sets; k += GSEL_LANES)
        vstore(self->log_shares + k, vlog(vload(self->log_shares + k)));
}

/* (8) */
static inline void weigh_untied(term_masses *self)
{
    const gsel_learned *prior = self->prior;
    take_logs_of_shares(self);
    for (int x = 0; x < prior->q; x++) {
        const gsel_visit_group *group = &self->visit->groups[x];
        /* a and b of (6), divided by the larger. */
        vfloat lead = group->own_log_mass - group->absent.log_ratio;
        vfloat lesser = vexp(vmax(-vabs(lead), vsplat(LOG_FLOOR)));
        vfloat a = vselect(lead > 0, vsplat(1), lesser), b = vselect(lead > 0, lesser, vsplat(1));
        untied_group *untied = &self->untied[x];
        vfloat logs[GSEL_ROLES];
        for (gsel_set_role role = 0; role < gsel_learned_roles(prior); role++) {
            vfloat own = (float)gsel_learned_edge_chance(prior, role, x, GSEL_OWN) * a;
            vfloat absent = (float)gsel_learned_absent_chance(prior, role, x) * b;
            vfloat total = own + absent, inverse = 1 / total;
            untied->own[role] = own * inverse;
            untied->absent[role] = absent * inverse;
            logs[role] = vlog(total);
            untied->log_gain[role] = logs[role] - logs[GSEL_OUTSIDER];
        }
        untied->log_outsider =
            vmax(group->own_log_mass, group->absent.log_ratio) + logs[GSEL_OUTSIDER];
    }
}

/* Sets t of (9), which is 0 for a held group, and returns -log(1 - t). */
GSEL_INLINE vfloat weigh_tie(term_masses *self, gsel_set_role role, int x, float log_prior)
{
    const untied_group *untied = &self->untied[x];
    vfloat log_odds =
        self->tied[x].log_ratio - untied->log_outsider - untied->log_gain[role] + log_prior;
    vfloat lesser = vexp(vmax(-vabs(log_odds), vsplat(LOG_FLOOR / 2))), greater = 1 / (1 + lesser);
    vint likely = log_odds > 0, held = self->held[x];
    lesser *= greater;
    self->takes[role][x] =
        vmasked(~held & (log_odds > LOG_FLOOR / 2), vselect(likely, greater, lesser));
    self->declines[role][x] = vselect(held, vsplat(1), vselect(likely, lesser, greater));
    return vmasked(~held, vmasked(likely, log_odds) - vlog(greater));
}

/* What multiplies F and G in (10), for one set. */
typedef struct set_chances {
    vfloat no_edge, some_edge;
    vfloat own_members;                    /* the sum of o over the free members */
    vfloat two_takers;                     /* that two or more of them take the shared weight */
    vfloat earlier_taker[GSEL_MAX_GROUPS]; /* that a member before this one does */
} set_chances;

/* (11). Chances are built up group by group, so that nothing is subtracted. */
GSEL_INLINE void find_chances(const term_masses *self, int set, set_chances *chances)
{
    vfloat no_edge = vsplat(1), some_edge = {0}, own_members = {0};
    vfloat none = vsplat(1), one = {0}, more = {0};
    for (int x = 0; x < self->prior->q; x++) {
        gsel_set_role role = gsel_learned_role(self->prior, set, x);
        vfloat own = self->untied[x].own[role];
        some_edge += no_edge * vselect(self->held[x], vsplat(1), own);
        no_edge *= vmasked(~self->held[x], self->untied[x].absent[role]);
        if (role == GSEL_OUTSIDER || self->prior->shared_weights == 0)
            continue;
        own_members += vmasked(~self->held[x], own);
        chances->earlier_taker[x] = one + more;
        more += one * self->takes[role][x];
        one = one * self->declines[role][x] + none * self->takes[role][x];
        none *= self->declines[role][x];
    }
    chances->no_edge = no_edge;
    chances->some_edge = some_edge;
    chances->own_members = own_members;
    chances->two_takers = more;
}

/* Adds one set to (10) and (14). `f` and `g` are its F and G. */
GSEL_INLINE void weigh_set(term_masses *self, int set, vfloat f, vfloat g)
{
    set_chances chances;
    find_chances(self, set, &chances);
    vfloat alone = f * self->lone_odds;
    self->sets[self->count] = set;
    vfloat *cases = self->cases[self->count++];
    cases[UNUSED] = f * chances.some_edge;
    cases[LONE] = alone * chances.own_members;
    cases[SHARED] = g * chances.two_takers;
    self->empty += f * chances.no_edge;
    self->unshared += cases[UNUSED] + cases[LONE];
    self->shared += cases[SHARED];

    vfloat all = f + cases[LONE] + cases[SHARED], later_taker = {0};
    for (int x = self->prior->q - 1; x >= 0; x--) {
        gsel_set_role role = gsel_learned_role(self->prior, set, x);
        const untied_group *group = &self->untied[x];
        self->with_edge[x] += all * group->own[role];
        if (role == GSEL_OUTSIDER || self->prior->shared_weights == 0)
            continue;
        vfloat earlier = chances.earlier_taker[x];
        vfloat other_taker = earlier + (1 - earlier) * later_taker;
        self->with_edge[x] += group->absent[role] *
                              (alone * group->own[role] + g * self->takes[role][x] * other_taker);
        later_taker = later_taker * self->declines[role][x] + self->takes[role][x];
    }
}

/* Fills log F and log G of (9) for every set. `log_odds` is log(g / h) at the shared weight. */
GSEL_INLINE void find_set_logs(term_masses *self, vfloat log_odds, vfloat *log_f, vfloat *log_g)
{
    const gsel_learned *prior = self->prior;
    vfloat gains[GSEL_ROLES][GSEL_MAX_GROUPS], rises[GSEL_ROLES][GSEL_MAX_GROUPS];
    bool shares = prior->shared_weights > 0;
    for (int x = 0; x < prior->q; x++)
        gains[GSEL_OUTSIDER][x] = vmasked(self->held[x], vsplat(IMPOSSIBLE));
    float log_as_member = 0;
    for (gsel_set_role role = GSEL_MEMBER; role < gsel_learned_roles(prior); role++) {
        float log_prior =
            shares ? logf((float)gsel_learned_edge_chance(prior, role, 0, self->label)) : 0;
        log_as_member = role == GSEL_MEMBER ? log_prior : log_as_member;
        for (int x = 0; x < prior->q; x++) {
            gains[role][x] = vselect(self->held[x], vsplat(log_prior - log_as_member),
                                     self->untied[x].log_gain[role]);
            rises[role][x] = shares ? weigh_tie(self, role, x, log_prior) : (vfloat){0};
        }
    }
    for (int k = 0; k < prior->sets; k++) {
        vfloat sum = vsplat(self->log_shares[k]), rise = log_odds;
        for (int x = 0; x < prior->q; x++)
            sum += gains[gsel_learned_role(prior, k, x)][x];
        GSEL_FOR_GROUPS (x, prior->members[k])
            rise += rises[gsel_learned_role(prior, k, x)][x];
        log_f[k] = sum;
        log_g[k] = k == GSEL_NO_GROUPS ? vsplat(IMPOSSIBLE) : sum + rise;
    }
}

GSEL_INLINE vfloat exp_above_floor(vfloat log_mass)
{
    return vmasked(log_mass > LOG_FLOOR, vexp(log_mass));
}

/* (9), (10) and (14), at the `tied` candidates. */
static inline void weigh_all(term_masses *self, vfloat log_odds)
{
    const gsel_learned *prior = self->prior;
    vfloat log_f[GSEL_MAX_SETS], log_g[GSEL_MAX_SETS];
    find_set_logs(self, log_odds, log_f, log_g);
    vfloat most_f = vsplat(IMPOSSIBLE), most_g = most_f;
    for (int k = 0; k < prior->sets; k++) {
        most_f = vmax(most_f, log_f[k]);
        most_g = vmax(most_g, log_g[k]);
    }
    self->log_scale = vmax(most_g, most_f);
    self->lone_odds = (float)(prior->label_shares[self->label] / prior->label_shares[GSEL_OWN]);
    self->empty = self->unshared = self->shared = (vfloat){0};
    self->count = 0;
    for (int x = 0; x < prior->q; x++)
        self->with_edge[x] = (vfloat){0};

    /* Only F is sure to count; G may be nearly all of single takers. */
    vfloat least = most_f + NEGLIGIBLE;
    float lone_gain = logf(1 + self->lone_odds * (float)prior->q);
    for (int k = 0; k < prior->sets; k++)
        if (vlanes_of(self->visit->live & (vmax(log_f[k] + lone_gain, log_g[k]) > least)))
            weigh_set(self, k, exp_above_floor(log_f[k] - self->log_scale),
                      exp_above_floor(log_g[k] - self->log_scale));
    self->occupied = self->unshared + self->shared;
}

#endif
