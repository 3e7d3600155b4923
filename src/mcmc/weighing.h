/* Weighs every configuration of a slot under the learned prior, with one atom in play. For
 * sharing_kernel.c only.
 *
 * Each group that no other atom holds chooses among no edge, a weight of its own and that atom.
 * Given the family and the atom's value the groups are independent, so the cost is linear in q. The
 * value is offered only to two or more groups; a group alone on the atom brings its own weight. */
#ifndef GSEL_MCMC_WEIGHING_H
#define GSEL_MCMC_WEIGHING_H

#include "mcmc/visit.h"

/* An option's likelihood counts as at least this far below the best, which no prior makes up. */
static const float LOG_FLOOR = -50, IMPOSSIBLE = -1e30f;

/* A family is left out where its mass is below the rounding of another's. Most have next to no
 * share. */
static const float NEGLIGIBLE = -18;

/* How many groups have the atom: none, one, or more. */
enum { UNUSED, LONE, SHARED, USES };

/* A group's options without the atom, as an outsider of the family and as a member. */
typedef struct untied_terms {
    vfloat own[2], absent[2]; /* each pair adds up to 1 */
    vfloat log_gain;          /* of their mass as a member over that as an outsider */
    vfloat log_mass;          /* of the two as a member, on the scale of a log ratio */
} untied_terms;

typedef struct weighing {
    const gsel_sharing *sharing;
    gsel_visit *visit;
    int atom;
    float lone_odds; /* of a member's weight being on the atom, against being its own */
    float log_shares[GSEL_MAX_LANES]; /* of the families */
    vint held[GSEL_MAX_GROUPS];       /* by other atoms */
    untied_terms untied[GSEL_MAX_GROUPS];

    /* The rest depends on the atom's value. */
    gsel_option tied[GSEL_MAX_GROUPS];
    vfloat takes[GSEL_MAX_GROUPS], declines[GSEL_MAX_GROUPS]; /* a member's chances, left alone */
    vfloat log_scale; /* the masses were divided by its exponential */
    int count;        /* of the families that matter, with their members and masses: */
    uint64_t members[GSEL_MAX_FAMILIES];
    vfloat masses[GSEL_MAX_FAMILIES][USES], empty, occupied, with_edge[GSEL_MAX_GROUPS];
} weighing;

static inline void weigh_untied(weighing *self)
{
    const gsel_sharing *sharing = self->sharing;
    for (int k = 0; k < sharing->families; k += GSEL_LANES)
        vstore(self->log_shares + k, vsplat(1));
    for (int k = 0; k < sharing->families; k++)
        self->log_shares[k] = (float)sharing->family_shares[k] + FLT_MIN;
    for (int k = 0; k < sharing->families; k += GSEL_LANES)
        vstore(self->log_shares + k, vlog(vload(self->log_shares + k)));
    float dropout = (float)sharing->dropout, stays = (float)(1 - sharing->dropout);
    for (int x = 0; x < sharing->q; x++) {
        const gsel_visit_group *group = &self->visit->groups[x];
        vfloat lead = group->own_log_mass - group->absent.log_ratio;
        vfloat lesser = vexp(vmax(-vabs(lead), vsplat(LOG_FLOOR)));
        vfloat own = vselect(lead > 0, vsplat(1), lesser);
        vfloat absent = vselect(lead > 0, lesser, vsplat(1));
        vfloat owns[2] = {(float)sharing->densities[x] * own,
                          stays * (float)sharing->atom_shares[0] * own};
        vfloat absents[2] = {(float)(1 - sharing->densities[x]) * absent, dropout * absent};
        untied_terms *terms = &self->untied[x];
        vfloat logs[2];
        for (int role = 0; role < 2; role++) {
            vfloat total = owns[role] + absents[role], inverse = 1 / total;
            terms->own[role] = owns[role] * inverse;
            terms->absent[role] = absents[role] * inverse;
            logs[role] = vlog(total);
        }
        terms->log_gain = logs[1] - logs[0];
        terms->log_mass = vmax(group->own_log_mass, group->absent.log_ratio) + logs[1];
    }
}

/* Sets a member's chances of the atom, and returns by how much it raises the log of its mass. */
GSEL_INLINE vfloat weigh_tie(weighing *self, int x, float log_prior)
{
    vfloat log_odds = self->tied[x].log_ratio - self->untied[x].log_mass + log_prior;
    vfloat lesser = vexp(vmax(-vabs(log_odds), vsplat(LOG_FLOOR / 2))), greater = 1 / (1 + lesser);
    vint likely = log_odds > 0, held = self->held[x];
    lesser *= greater;
    self->takes[x] = vmasked(~held & (log_odds > LOG_FLOOR / 2), vselect(likely, greater, lesser));
    self->declines[x] = vselect(held, vsplat(1), vselect(likely, lesser, greater));
    return vmasked(~held, vmasked(likely, log_odds) - vlog(greater));
}

/* Shares of the family's mass are built up group by group, so that nothing is subtracted.
 * `untied` is the mass with the atom unused, and `free` that with each member left to decide. */
GSEL_INLINE void weigh_family(weighing *self, uint64_t members, vfloat untied, vfloat free)
{
    const gsel_sharing *sharing = self->sharing;
    vfloat none = vsplat(1), some = {0}, loners = {0};
    vfloat ties[USES] = {vsplat(1), {0}, {0}}, tied_before[GSEL_MAX_GROUPS];
    for (int x = 0; x < sharing->q; x++) {
        int role = members >> x & 1;
        vfloat own = self->untied[x].own[role];
        some += none * vselect(self->held[x], vsplat(1), own);
        none *= vmasked(~self->held[x], self->untied[x].absent[role]);
        if (!role || sharing->atoms == 0)
            continue;
        loners += vmasked(~self->held[x], own);
        tied_before[x] = ties[LONE] + ties[SHARED];
        ties[SHARED] += ties[LONE] * self->takes[x];
        ties[LONE] = ties[LONE] * self->declines[x] + ties[UNUSED] * self->takes[x];
        ties[UNUSED] *= self->declines[x];
    }
    vfloat alone = untied * self->lone_odds;
    self->members[self->count] = members;
    vfloat *masses = self->masses[self->count++];
    masses[UNUSED] = untied * some;
    masses[LONE] = alone * loners;
    masses[SHARED] = free * ties[SHARED];
    self->empty += untied * none;
    self->occupied += masses[UNUSED] + masses[LONE] + masses[SHARED];

    vfloat all = untied + masses[LONE] + masses[SHARED], tied_after = {0};
    for (int x = sharing->q - 1; x >= 0; x--) {
        int role = members >> x & 1;
        const untied_terms *terms = &self->untied[x];
        self->with_edge[x] += all * terms->own[role];
        if (!role || sharing->atoms == 0)
            continue;
        vfloat others_tied = tied_before[x] + (1 - tied_before[x]) * tied_after;
        self->with_edge[x] +=
            terms->absent[1] * (alone * terms->own[1] + free * self->takes[x] * others_tied);
        tied_after = tied_after * self->declines[x] + self->takes[x];
    }
}

/* Weighs all at the `tied` options. `log_odds` is of the slab over the proposal, at their value. */
static void weigh(weighing *self, vfloat log_odds)
{
    const gsel_sharing *sharing = self->sharing;
    vfloat terms[2][GSEL_MAX_GROUPS], rises[GSEL_MAX_GROUPS];
    float log_prior = sharing->atoms > 0
                          ? logf((float)((1 - sharing->dropout) * sharing->atom_shares[self->atom]))
                          : 0;
    self->lone_odds = (float)(sharing->atom_shares[self->atom] / sharing->atom_shares[0]);
    float lone_gain = logf(1 + self->lone_odds * (float)sharing->q);
    for (int x = 0; x < sharing->q; x++) {
        self->with_edge[x] = (vfloat){0};
        terms[0][x] = vmasked(self->held[x], vsplat(IMPOSSIBLE));
        terms[1][x] = vmasked(~self->held[x], self->untied[x].log_gain);
        rises[x] = sharing->atoms > 0 ? weigh_tie(self, x, log_prior) : (vfloat){0};
    }

    vfloat untied[GSEL_MAX_FAMILIES], free[GSEL_MAX_FAMILIES], highest = vsplat(IMPOSSIBLE),
                                                               assured = highest;
    for (int k = 0; k < sharing->families; k++) {
        vfloat sum = vsplat(self->log_shares[k]), rise = log_odds;
        for (int x = 0; x < sharing->q; x++)
            sum += terms[sharing->members[k] >> x & 1][x];
        for (uint64_t rest = sharing->members[k]; rest; rest &= rest - 1)
            rise += rises[__builtin_ctzll(rest)];
        untied[k] = sum;
        free[k] = k > 0 ? sum + rise : vsplat(IMPOSSIBLE);
        assured = vmax(assured, untied[k]);
        highest = vmax(highest, free[k]);
    }
    self->log_scale = vmax(highest, assured);
    self->empty = self->occupied = (vfloat){0};
    self->count = 0;
    /* Only untied mass is sure to count; the free mass may be nearly all of single users. */
    vfloat least = assured + NEGLIGIBLE;
    for (int k = 0; k < sharing->families; k++) {
        vfloat logs[2] = {untied[k] - self->log_scale, free[k] - self->log_scale};
        if (vlanes_of(self->visit->live & (vmax(untied[k] + lone_gain, free[k]) > least)))
            weigh_family(self, sharing->members[k], vmasked(logs[0] > LOG_FLOOR, vexp(logs[0])),
                         vmasked(logs[1] > LOG_FLOOR, vexp(logs[1])));
    }
}

#endif
