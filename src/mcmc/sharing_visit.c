/* A visit under the learned prior. One atom is in play at a time: each group not held by another
 * atom chooses among no edge, that atom and a weight of its own. Given the family and the atom's
 * value the groups are independent, so all configurations are weighed in time linear in q. */
#include <string.h>

#include "base/numeric.h"
#include "mcmc/atom_proposal.h"

/* A second value for the atom is tried if it lies this many standard errors from the first. */
static const double DISTANT = 5;
enum { LATER_ATOM_TURNS_IN = 4 };

/* Prior times likelihood of a group's three options, on a scale of the group's own. */
typedef struct group_terms {
    double absent, own, tied;
} group_terms;

/* All configurations, weighed at one value of the atom. */
typedef struct weighing {
    const gsel_sharing *sharing;
    gsel_visit *visit;
    int atom;
    uint64_t held; /* by other atoms */

    gsel_option tied[GSEL_MAX_GROUPS];
    double atom_odds;                   /* slab over proposal at the atom's value */
    group_terms as[2][GSEL_MAX_GROUPS]; /* as an outsider of the family, and as a member */

    /* Masses: of each family without and with the atom in use, and with each group's edge. */
    double empty, occupied, masses[GSEL_MAX_FAMILIES][2], with_edge[GSEL_MAX_GROUPS];
    double scale, log_scale; /* the masses were divided by scale * exp(log_scale) */
} weighing;

static void weigh_group(weighing *self, int x)
{
    const gsel_sharing *sharing = self->sharing;
    const gsel_visit_group *group = &self->visit->groups[x];
    double exponent = self->tied[x].log_ratio - group->absent.log_ratio;
    double largest = GSEL_MAX(exponent, group->own_exponent), shift = largest > 100 ? largest : 0;
    double absent = shift > 0 ? exp(-GSEL_MIN(shift, 600)) : 1;
    double own = group->proposal.factor * exp(group->own_exponent - shift);
    double tied = sharing->atoms > 0 ? exp(exponent - shift) : 0;
    double total = absent + own + tied, inverse = 1 / total,
           stays = (1 - sharing->dropout) * inverse;
    self->as[0][x] = (group_terms){(1 - sharing->densities[x]) * absent * inverse,
                                   sharing->densities[x] * own * inverse, 0};
    self->as[1][x] =
        (group_terms){sharing->dropout * absent * inverse, stays * sharing->atom_shares[0] * own,
                      stays * sharing->atom_shares[self->atom] * tied};
    self->log_scale += shift;
    self->scale *= total;
    if (self->scale > 1e200 || self->scale < 1e-200) {
        self->log_scale += log(self->scale);
        self->scale = 1;
    }
}

static void weigh_groups(weighing *self, float value)
{
    const gsel_visit *visit = self->visit;
    for (int x = 0; x < visit->q; x++)
        self->tied[x] = self->held >> x & 1 ? gsel_visit_option(visit, x, visit->slot.weights[x],
                                                                visit->slot.atoms[x])
                                            : gsel_visit_option(visit, x, value, self->atom);
    self->log_scale = 0;
    self->scale = 1;
    for (int x = 0; x < visit->q; x++) {
        self->with_edge[x] = 0;
        if (self->held >> x & 1) {
            /* It has one option, which stands in the place of its own weight. */
            self->as[0][x] = (group_terms){0};
            self->as[1][x] = (group_terms){.own = 1};
        } else {
            weigh_group(self, x);
        }
    }
}

static group_terms terms_of(const weighing *self, int family, int group)
{
    return self->as[self->sharing->members[family] >> group & 1][group];
}

static void weigh_family(weighing *self, int k)
{
    /* Sums over configurations, built up group by group so that nothing is subtracted. */
    double untied_before[GSEL_MAX_GROUPS], tied_before[GSEL_MAX_GROUPS];
    double none = self->sharing->family_shares[k], some_own = 0, some_tied = 0;
    int q = self->sharing->q;
    for (int x = 0; x < q; x++) {
        group_terms terms = terms_of(self, k, x);
        double untied = terms.absent + terms.own;
        untied_before[x] = none + some_own;
        tied_before[x] = some_tied;
        some_tied = some_tied * (untied + terms.tied) + untied_before[x] * terms.tied;
        some_own = some_own * untied + none * terms.own;
        none *= terms.absent;
    }
    self->empty += none;
    self->masses[k][0] = some_own;
    self->masses[k][1] = some_tied * self->atom_odds;
    self->occupied += self->masses[k][0] + self->masses[k][1];

    /* The mass of the later groups, given that the atom is not yet in use, and that it is. */
    double after_untied = 1, after_tied = self->atom_odds;
    for (int x = q - 1; x >= 0; x--) {
        group_terms terms = terms_of(self, k, x);
        double untied = terms.absent + terms.own;
        self->with_edge[x] +=
            untied_before[x] * (terms.own * after_untied + terms.tied * after_tied) +
            tied_before[x] * (terms.own + terms.tied) * after_tied;
        after_untied = untied * after_untied + terms.tied * after_tied;
        after_tied *= untied + terms.tied;
    }
}

/* A set with at least one member, where group x weighs in[x] inside and out[x] outside. */
static uint64_t draw_members(const gsel_visit *visit, const double *out, const double *in)
{
    /* needed[x] is the chance that a group from x on joins, were each to decide alone. */
    double joins[GSEL_MAX_GROUPS], needed[GSEL_MAX_GROUPS + 1];
    needed[visit->q] = 0;
    for (int x = visit->q - 1; x >= 0; x--) {
        joins[x] = in[x] / (in[x] + out[x]);
        needed[x] = joins[x] + (1 - joins[x]) * needed[x + 1];
    }
    uint64_t members = 0;
    for (int x = 0; x < visit->q; x++)
        if (gsel_rng_uniform(visit->rng) * (members ? 1 : needed[x]) < joins[x])
            members |= UINT64_C(1) << x;
    return members;
}

static void choose(const weighing *self)
{
    gsel_visit *visit = self->visit;
    int choice =
        gsel_rng_choice(visit->rng, (const double *)self->masses, 2 * self->sharing->families);
    bool uses_atom = choice % 2;
    double out[GSEL_MAX_GROUPS], in[GSEL_MAX_GROUPS];
    for (int x = 0; x < visit->q; x++) {
        group_terms terms = terms_of(self, choice / 2, x);
        out[x] = uses_atom ? terms.absent + terms.own : terms.absent;
        in[x] = uses_atom ? terms.tied : terms.own;
    }
    uint64_t drawn = draw_members(visit, out, in);
    uint64_t tied = uses_atom ? drawn : 0, own = uses_atom ? 0 : drawn;
    for (int x = 0; x < visit->q && uses_atom; x++)
        if (!(tied >> x & 1) &&
            gsel_rng_uniform(visit->rng) * out[x] < terms_of(self, choice / 2, x).own)
            own |= UINT64_C(1) << x;
    for (int x = 0; x < visit->q; x++) {
        if ((tied | self->held) >> x & 1)
            visit->groups[x].chosen = self->tied[x];
        else if (own >> x & 1)
            visit->groups[x].chosen = visit->groups[x].own;
    }
}

static uint64_t held_by_others(const gsel_visit *visit, int atom)
{
    uint64_t held = 0;
    for (int x = 0; x < visit->q; x++)
        held |= (uint64_t)(visit->slot.atoms[x] != 0 && visit->slot.atoms[x] != atom) << x;
    return held;
}

/* `proposal` is NULL if there are no atoms. */
static void weigh(weighing *self, const gsel_sharing *sharing, gsel_visit *visit, int atom,
                  const gsel_atom_proposal *proposal, float value)
{
    self->sharing = sharing;
    self->visit = visit;
    self->atom = atom;
    self->held = held_by_others(visit, atom);
    self->atom_odds = proposal ? gsel_atom_proposal_odds(proposal, value) : 0;
    self->empty = self->occupied = 0;
    weigh_groups(self, value);
    for (int k = 0; k < sharing->families; k++)
        weigh_family(self, k);
}

/* Different families can favour distant values of the atom, and an atom in use cannot drift from
 * one to another. So an occupied slot tries a fresh value, with its configuration summed out. */
static const weighing *try_second_value(const weighing *first, weighing *second,
                                        const gsel_atom_proposal *proposal, float value)
{
    gsel_visit *visit = first->visit;
    float fresh = gsel_atom_proposal_draw(proposal, visit->rng);
    double information = 0;
    for (int x = 0; x < visit->q; x++)
        information += visit->groups[x].evidence.information;
    if (fresh * value > 0 && (fresh - value) * (fresh - value) * information < DISTANT * DISTANT)
        return first;
    weigh(second, first->sharing, visit, first->atom, proposal, fresh);
    double log_ratio = log(second->occupied / first->occupied) + log(second->scale / first->scale) +
                       second->log_scale - first->log_scale;
    return log(gsel_rng_uniform(visit->rng)) < log_ratio ? second : first;
}

static void visit_atom(const gsel_sharing *sharing, gsel_visit *visit, int atom)
{
    weighing first, second;
    const weighing *weighed = &first;
    gsel_visit_begin(visit, sharing->slab);
    if (sharing->atoms == 0) {
        weigh(&first, sharing, visit, atom, NULL, 0);
    } else {
        gsel_atom_proposal proposal;
        gsel_atom_proposal_init(&proposal, sharing, visit, held_by_others(visit, atom));
        const uint8_t *member = memchr(visit->slot.atoms, atom, visit->q);
        float value = member ? visit->slot.weights[member - visit->slot.atoms]
                             : gsel_atom_proposal_draw(&proposal, visit->rng);
        weigh(&first, sharing, visit, atom, &proposal, value);
        if (*visit->slot.pattern)
            weighed = try_second_value(&first, &second, &proposal, value);
    }

    /* If nothing can be told apart at this precision, the slot stays as it is. */
    double total = weighed->empty + weighed->occupied;
    bool weighable = total > 1e-290;
    for (int x = 0; x < visit->q; x++)
        visit->probability[x] =
            weighable ? weighed->with_edge[x] / total : visit->slot.weights[x] != 0;
    if (!weighable)
        return;
    if (gsel_visit_occupies(visit, weighed->empty, weighed->occupied))
        choose(weighed);
    gsel_visit_finish(visit);
}

/* Exchanges the names of the first atom and another, which leaves the likelihood as it is. */
static void rename_atoms(const gsel_sharing *sharing, gsel_visit *visit, int other)
{
    uint8_t *atoms = visit->slot.atoms;
    double ratio = 1, gain = sharing->atom_shares[1] / sharing->atom_shares[other];
    for (int x = 0; x < visit->q; x++)
        ratio *= atoms[x] == other ? gain : atoms[x] == 1 ? 1 / gain : 1;
    if (gsel_rng_uniform(visit->rng) < ratio)
        for (int x = 0; x < visit->q; x++)
            atoms[x] = atoms[x] == other ? 1 : atoms[x] == 1 ? other : atoms[x];
}

/* A group alone on a later atom has in effect a weight of its own, and would be held for nothing.
 * So a slot's one such group is offered the other name for its weight. */
static void rename_lone_weight(const gsel_sharing *sharing, gsel_visit *visit, int other)
{
    uint8_t *atoms = visit->slot.atoms;
    uint64_t sharers = 0, loners = 0;
    for (int x = 0; x < visit->q; x++) {
        sharers |= (uint64_t)(atoms[x] == 1) << x;
        loners |= (uint64_t)(atoms[x] == other || (atoms[x] == 0 && visit->slot.weights[x] != 0))
                  << x;
    }
    if (!sharers || __builtin_popcountll(loners) != 1)
        return;
    int x = __builtin_ctzll(loners);
    double before = gsel_sharing_log_prior(sharing, visit->slot);
    atoms[x] ^= other;
    if (log(gsel_rng_uniform(visit->rng)) >= gsel_sharing_log_prior(sharing, visit->slot) - before)
        atoms[x] ^= other;
}

void gsel_sharing_visit(const gsel_sharing *sharing, gsel_visit *visit)
{
    if (sharing->silent) {
        memset(visit->probability, 0, visit->q * sizeof *visit->probability);
        return;
    }
    /* The later atoms are seldom needed. Whether one gets a turn depends only on the groups that
     * the turn cannot change. */
    if (sharing->atoms > 1 && *visit->slot.pattern) {
        int other = 2 + (int)gsel_rng_below(visit->rng, sharing->atoms - 1);
        rename_atoms(sharing, visit, other);
        rename_lone_weight(sharing, visit, other);
        int held = __builtin_popcountll(held_by_others(visit, other));
        if (held > 0 && held < visit->q && gsel_rng_bits(visit->rng) % LATER_ATOM_TURNS_IN == 0)
            visit_atom(sharing, visit, other);
    }
    visit_atom(sharing, visit, 1);
}
