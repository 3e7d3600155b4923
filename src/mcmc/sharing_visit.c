/* A visit under the learned prior. One atom is in play at a time: each group not held by another
 * atom chooses among no edge, that atom and a weight of its own. Given the family and the atom's
 * value the groups are independent, so all configurations are weighed in time linear in q. */
#include "base/numeric.h"
#include "mcmc/sharing.h"

/* The proposal for the atom's value is a mixture: mostly each family's pooled evidence, and a
 * little of each group's alone, in case the families pool groups that the data set far apart. */
static const double SINGLE_GROUP_SHARE = 0.05, SMALLEST_FAMILY_SHARE = 0.01;

typedef struct mixture {
    int count;
    double weights[GSEL_MAX_FAMILIES + GSEL_MAX_GROUPS];
    gsel_proposal parts[GSEL_MAX_FAMILIES + GSEL_MAX_GROUPS];
} mixture;

/* Prior times likelihood of a group's three options, on a scale of the group's own. */
typedef struct group_terms {
    double absent, own, tied;
} group_terms;

typedef struct weighing {
    const gsel_sharing *sharing;
    gsel_visit *visit;
    int atom;
    uint64_t held; /* by other atoms */

    gsel_option tied[GSEL_MAX_GROUPS];
    double atom_odds;                   /* slab over proposal at the atom's value */
    group_terms as[2][GSEL_MAX_GROUPS]; /* as an outsider of the family, and as a member */

    /* The mass of the empty slot, and of each family without and with the atom in use. */
    double empty, masses[GSEL_MAX_FAMILIES][2];
} weighing;

static double peak_exponent(const gsel_proposal *proposal)
{
    return 0.5 * proposal->mean * proposal->mean / proposal->variance;
}

static void add_family_parts(const weighing *self, mixture *mix)
{
    const gsel_sharing *sharing = self->sharing;
    double exponents[GSEL_MAX_FAMILIES], largest = 0, total = 0;
    for (int k = 1; k < sharing->families; k++)
        largest = GSEL_MAX(largest, sharing->family_shares[k]);
    double least_share = SMALLEST_FAMILY_SHARE * largest;
    largest = 0;
    for (int k = 1; k < sharing->families; k++) {
        if (sharing->family_shares[k] < least_share)
            continue;
        gsel_evidence pooled = {0};
        for (uint64_t rest = sharing->members[k] & ~self->held; rest; rest &= rest - 1) {
            const gsel_evidence *evidence = &self->visit->groups[__builtin_ctzll(rest)].evidence;
            pooled.score += evidence->score;
            pooled.information += evidence->information;
        }
        gsel_proposal part = mix->parts[mix->count] = gsel_proposal_of(sharing->slab, pooled);
        mix->weights[mix->count] = sharing->family_shares[k] * part.factor;
        exponents[mix->count++] = peak_exponent(&part);
        largest = GSEL_MAX(largest, peak_exponent(&part));
    }
    for (int i = 0; i < mix->count; i++)
        total += mix->weights[i] *= mix->count > 1 ? exp(exponents[i] - largest) : 1;
    for (int i = 0; i < mix->count; i++)
        mix->weights[i] *= (1 - SINGLE_GROUP_SHARE) / total;
}

static void add_group_parts(const weighing *self, mixture *mix)
{
    int first = mix->count;
    for (int x = 0; x < self->sharing->q; x++) {
        const gsel_proposal *own = &self->visit->groups[x].proposal;
        if (!(self->held >> x & 1) && peak_exponent(own) > 2)
            mix->parts[mix->count++] = *own;
    }
    for (int i = first; i < mix->count; i++)
        mix->weights[i] = SINGLE_GROUP_SHARE / (mix->count - first);
}

static float propose_atom(weighing *self)
{
    const gsel_visit *visit = self->visit;
    mixture mix;
    mix.count = 0;
    add_family_parts(self, &mix);
    add_group_parts(self, &mix);

    float value = 0;
    for (int x = 0; x < visit->q; x++)
        if (visit->slot.atoms[x] == self->atom)
            value = visit->slot.weights[x];
    if (value == 0) {
        int part = gsel_rng_choice(visit->rng, mix.weights, mix.count);
        value = gsel_proposal_draw(visit->slab, &mix.parts[part], visit->rng);
    }
    double density = 1e-100, total = 0;
    for (int i = 0; i < mix.count; i++) {
        double excess = gsel_proposal_excess(visit->slab, &mix.parts[i], value);
        density += mix.weights[i] / mix.parts[i].factor * exp(-GSEL_MAX(excess, -200));
        total += mix.weights[i];
    }
    self->atom_odds = total / density;
    return value;
}

static void weigh_groups(weighing *self)
{
    const gsel_visit *visit = self->visit;
    bool has_atom = self->sharing->atoms > 0;
    float value = has_atom ? propose_atom(self) : 0;
    for (int x = 0; x < visit->q; x++) {
        bool held = self->held >> x & 1;
        self->tied[x] =
            held ? gsel_visit_option(visit, x, visit->slot.weights[x], visit->slot.atoms[x])
                 : gsel_visit_option(visit, x, value, self->atom);
    }
    const gsel_sharing *sharing = self->sharing;
    double stays = 1 - sharing->dropout;
    for (int x = 0; x < visit->q; x++) {
        if (self->held >> x & 1) {
            /* It has one option, which stands in the place of its own weight. */
            self->as[0][x] = (group_terms){0};
            self->as[1][x] = (group_terms){.own = 1};
            continue;
        }
        const gsel_visit_group *group = &visit->groups[x];
        double exponent = self->tied[x].log_ratio - group->absent.log_ratio;
        double largest = GSEL_MAX(exponent, group->own_exponent),
               shift = largest > 100 ? largest : 0;
        double absent = shift > 0 ? exp(-GSEL_MIN(shift, 600)) : 1;
        double own = group->proposal.factor * exp(group->own_exponent - shift);
        double tied = has_atom ? exp(exponent - shift) : 0, scale = 1 / (absent + own + tied);
        self->as[0][x] = (group_terms){(1 - sharing->densities[x]) * absent * scale,
                                       sharing->densities[x] * own * scale, 0};
        self->as[1][x] = (group_terms){sharing->dropout * absent * scale,
                                       stays * sharing->atom_shares[0] * own * scale,
                                       stays * sharing->atom_shares[self->atom] * tied * scale};
    }
}

static group_terms terms_of(const weighing *self, int family, int group)
{
    return self->as[self->sharing->members[family] >> group & 1][group];
}

/* Fills the family's masses, and adds the mass with each group's edge to visit->probability. */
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

    /* The mass of the later groups, given that the atom is not yet in use, and that it is. */
    double after_untied = 1, after_tied = self->atom_odds;
    for (int x = q - 1; x >= 0; x--) {
        group_terms terms = terms_of(self, k, x);
        double untied = terms.absent + terms.own;
        self->visit->probability[x] +=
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

static void visit_atom(const gsel_sharing *sharing, gsel_visit *visit, int atom)
{
    weighing self;
    self.sharing = sharing;
    self.visit = visit;
    self.atom = atom;
    self.held = held_by_others(visit, atom);
    self.atom_odds = 0;
    gsel_visit_begin(visit, sharing->slab);
    weigh_groups(&self);

    self.empty = 0;
    for (int x = 0; x < visit->q; x++)
        visit->probability[x] = 0;
    double occupied = 0;
    for (int k = 0; k < sharing->families; k++) {
        weigh_family(&self, k);
        occupied += self.masses[k][0] + self.masses[k][1];
    }
    double total = self.empty + occupied;
    if (!(total > 1e-290)) {
        /* Nothing can be told apart at this precision, so the slot stays as it is. */
        for (int x = 0; x < visit->q; x++)
            visit->probability[x] = visit->slot.weights[x] != 0;
        return;
    }
    for (int x = 0; x < visit->q; x++)
        visit->probability[x] /= total;
    if (gsel_visit_occupies(visit, self.empty, occupied))
        choose(&self);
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
    /* The later atoms are seldom needed. Whether one gets a turn depends only on the groups that
     * the turn cannot change. */
    if (sharing->atoms > 1 && *visit->slot.pattern) {
        int other = 2 + (int)gsel_rng_below(visit->rng, sharing->atoms - 1);
        rename_atoms(sharing, visit, other);
        rename_lone_weight(sharing, visit, other);
        int held = __builtin_popcountll(held_by_others(visit, other));
        if (held > 0 && held < visit->q && gsel_rng_bits(visit->rng) % 8 == 0)
            visit_atom(sharing, visit, other);
    }
    visit_atom(sharing, visit, 1);
}
