/* A visit's choice under the learned prior. The atoms take turns. */
#include "mcmc/atom_proposal.h"
#include "mcmc/weighing.h"

/* A second value for the atom is tried if it lies this many standard errors from the first. */
static const float DISTANT = 5;

/* A visit makes each of these moves with chance 1 / RARE_MOVES. */
enum { LATER_TURN, SECOND_VALUE, RARE_MOVES = 4 };

/* Which of the weighed families an occupied slot has, and which use of the atom. */
static void choose_case(const weighing *self, vint *family, vint *use)
{
    vfloat left = self->occupied * vuniform(&self->visit->lane_rng), least = 1e-9f * self->occupied;
    *family = *use = (vint){0};
    for (int k = 0; k < self->count; k++) {
#pragma GCC unroll 3
        for (int i = 0; i < USES; i++) {
            /* The last case with mass that starts below the target, whatever the rounding. */
            vint reached = (left >= 0) & (self->masses[k][i] > least);
            *family = vselect_int(reached, (vint){0} + k, *family);
            *use = vselect_int(reached, (vint){0} + i, *use);
            left -= self->masses[k][i];
        }
    }
}

/* Each case singles out some groups: at least one with an edge if the atom is unused, exactly one
 * that is alone on it, or at least two that share it. They are drawn one by one, given the chance
 * that the later groups supply what is still wanted. */
static void choose(const weighing *self, vint changing, vint occupies)
{
    const gsel_sharing *sharing = self->sharing;
    gsel_visit *visit = self->visit;
    vint family, use;
    choose_case(self, &family, &use);
    vint lone = use == LONE, shared = use == SHARED, unused = use == UNUSED;
    vfloat owns[GSEL_MAX_GROUPS], joins[GSEL_MAX_GROUPS];
    vfloat one[GSEL_MAX_GROUPS + 1], two[GSEL_MAX_GROUPS + 1];
    one[sharing->q] = two[sharing->q] = (vfloat){0};
    for (int x = sharing->q - 1; x >= 0; x--) {
        vint member = {0}, held = self->held[x];
        for (int k = 0; k < self->count; k++)
            member |= family == (self->members[k] >> x & 1 ? k : -1);
        owns[x] = vselect(member, self->untied[x].own[1], self->untied[x].own[0]);
        vfloat on_atom = sharing->atoms > 0 ? vselect(shared, self->takes[x], owns[x]) : owns[x];
        joins[x] =
            vselect(unused, vselect(held, vsplat(1), owns[x]), vmasked(member & ~held, on_atom));
        vfloat passes = 1 - vmasked(~lone, joins[x]);
        one[x] = joins[x] + passes * one[x + 1];
        two[x] = joins[x] * one[x + 1] + passes * two[x + 1];
    }

    vint wanted = 1 - shared;
    for (int x = 0; x < sharing->q; x++) {
        vfloat all = vselect(wanted > 1, two[x], vselect(wanted > 0, one[x], vsplat(1)));
        vfloat with = joins[x] * vselect(wanted > 1, one[x + 1], vsplat(1));
        vint joined = (vuniform(&visit->lane_rng) * all < with) & ~(lone & (wanted <= 0));
        vint own = joined | (~unused & (vuniform(&visit->lane_rng) < owns[x]));
        wanted += joined;

        gsel_visit_group *group = &visit->groups[x];
        gsel_option option = gsel_option_select(occupies & own, group->own, group->absent);
        option = gsel_option_select(occupies & joined & shared, self->tied[x], option);
        vint changes = changing & ~self->held[x];
        group->chosen = gsel_option_select(changes, option, group->chosen);
        group->atom = vselect_int(changes, occupies & joined & ~unused & self->atom, group->atom);
    }
}

static void offer(weighing *self, vint lanes, vfloat value)
{
    for (int x = 0; x < self->sharing->q; x++)
        self->tied[x] = gsel_visit_option(self->visit, x, lanes & ~self->held[x], value);
}

/* Different families can favour distant values of the atom, and an atom in use cannot drift from
 * one to another. So an occupied slot tries a fresh value, with its configuration summed out. */
static void try_second_value(weighing *self, const atom_proposal *proposal, vfloat value)
{
    gsel_visit *visit = self->visit;
    vfloat fresh = atom_proposal_draw(proposal, &visit->lane_rng), information = {0};
    for (int x = 0; x < self->sharing->q; x++)
        information += visit->groups[x].evidence.information;
    vint tries =
        visit->occupied & ((fresh * value < 0) |
                           ((fresh - value) * (fresh - value) * information > DISTANT * DISTANT));
    if (!vlanes_of(tries))
        return;
    gsel_option first[GSEL_MAX_GROUPS];
    memcpy(first, self->tied, self->sharing->q * sizeof *first);
    vfloat occupied = self->occupied, log_scale = self->log_scale;
    offer(self, tries, fresh);
    weigh(self, atom_proposal_log_odds(proposal, fresh));
    vint accepted = tries & (vuniform(&visit->lane_rng) * occupied <
                             self->occupied * vexp(self->log_scale - log_scale));
    for (int x = 0; x < self->sharing->q; x++)
        self->tied[x] = gsel_option_select(accepted, self->tied[x], first[x]);
    weigh(self, atom_proposal_log_odds(proposal, vselect(accepted, fresh, value)));
}

/* Puts the atom in play, and returns how many groups other atoms hold. */
static vint turn_to(weighing *self, int atom)
{
    vint count = {0};
    self->atom = atom;
    for (int x = 0; x < self->sharing->q; x++) {
        vint present = self->visit->groups[x].atom;
        count -= self->held[x] = (present != 0) & (present != atom);
    }
    return count;
}

static void take_turn(weighing *self, vint lanes, bool second_value)
{
    gsel_visit *visit = self->visit;
    if (self->sharing->atoms == 0) {
        weigh(self, vsplat(0));
    } else {
        atom_proposal proposal;
        atom_proposal_init(&proposal, self->sharing, visit, self->held);
        vfloat value = atom_proposal_draw(&proposal, &visit->lane_rng);
        vint in_use = gsel_visit_users(visit, self->atom) > 1;
        for (int x = 0; x < self->sharing->q; x++)
            value = vselect(in_use & (visit->groups[x].atom == self->atom),
                            visit->groups[x].chosen.weight, value);
        offer(self, lanes, value);
        weigh(self, atom_proposal_log_odds(&proposal, value));
        if (second_value)
            try_second_value(self, &proposal, value);
    }
    vint occupies = gsel_visit_occupies(visit, self->empty, self->occupied);
    choose(self, lanes, occupies);
    visit->occupied = vselect_int(lanes, occupies, visit->occupied);
}

/* Exchanges the names of the first atom and another, which leaves the likelihood as it is. */
static void rename_atoms(const gsel_sharing *sharing, gsel_visit *visit, int other)
{
    float log_gain = logf((float)(sharing->atom_shares[1] / sharing->atom_shares[other]));
    vint promoted = gsel_visit_users(visit, other) - gsel_visit_users(visit, 1);
    vint accepted = vuniform(&visit->lane_rng) < vexp(log_gain * vfloat_of(promoted));
    for (int x = 0; x < sharing->q; x++) {
        vint *atom = &visit->groups[x].atom;
        *atom ^= accepted & ((*atom == 1) | (*atom == other)) & (1 ^ other);
    }
}

void gsel_sharing_choose(const gsel_sharing *sharing, gsel_visit *visit)
{
    weighing self; /* large, and filled as it is used */
    self.sharing = sharing;
    self.visit = visit;
    weigh_untied(&self);

    /* The later atoms are seldom needed. Whether one gets a turn depends only on the groups that
     * the turn cannot change. */
    size_t move = gsel_rng_below(visit->rng, RARE_MOVES);
    if (sharing->atoms > 1 && move == LATER_TURN) {
        int other = 2 + (int)gsel_rng_below(visit->rng, sharing->atoms - 1);
        rename_atoms(sharing, visit, other);
        vint held = turn_to(&self, other), lanes = (held > 0) & (held < sharing->q);
        if (vlanes_of(lanes))
            take_turn(&self, lanes, false);
    }
    turn_to(&self, 1);
    take_turn(&self, visit->live, move == SECOND_VALUE);
    vfloat inverse = 1 / (self.empty + self.occupied + FLT_MIN);
    for (int x = 0; x < sharing->q; x++)
        visit->groups[x].probability =
            vselect(self.held[x], vsplat(1), self.with_edge[x] * inverse);
}
