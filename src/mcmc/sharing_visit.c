/* A visit under the learned prior. One atom is in play at a time: each group not held by another
 * atom chooses among no edge, that atom and a weight of its own. Given the class and the atom's
 * value the groups are independent, so all configurations are weighed in time linear in q. */
#include "base/numeric.h"
#include "mcmc/sharing.h"

/* The proposal for the atom's value is a mixture: mostly each class's pooled evidence, and a little
 * of each group's alone, in case the classes pool groups that the data set far apart. */
static const double SINGLE_GROUP_SHARE = 0.05, SMALLEST_CLASS_SHARE = 0.01;

typedef struct mixture {
    int count;
    double weights[GSEL_MAX_CLASSES + GSEL_MAX_GROUPS];
    gsel_proposal parts[GSEL_MAX_CLASSES + GSEL_MAX_GROUPS];
} mixture;

typedef struct weighing {
    const gsel_sharing *sharing;
    gsel_visit *visit;
    int atom;
    uint64_t held; /* by other atoms */

    gsel_option tied[GSEL_MAX_GROUPS];
    double atom_odds; /* slab over proposal at the atom's value */
    /* The likelihood of each group's three options, on a scale of the group's own. */
    double if_absent[GSEL_MAX_GROUPS], if_own[GSEL_MAX_GROUPS], if_tied[GSEL_MAX_GROUPS];

    /* The mass of the empty slot, and of each class without and with the atom in use. */
    double empty, masses[GSEL_MAX_CLASSES][2];
} weighing;

/* Prior times likelihood of each group's options within a class. */
typedef struct class_terms {
    double absent[GSEL_MAX_GROUPS], own[GSEL_MAX_GROUPS], untied[GSEL_MAX_GROUPS];
    double tied[GSEL_MAX_GROUPS];
} class_terms;

static double peak_exponent(const gsel_proposal *proposal)
{
    return 0.5 * proposal->mean * proposal->mean / proposal->variance;
}

static void add_class_parts(const weighing *self, mixture *mix)
{
    const gsel_sharing *sharing = self->sharing;
    double exponents[GSEL_MAX_CLASSES], largest = 0, total = 0;
    for (int k = 1; k < sharing->classes; k++)
        largest = GSEL_MAX(largest, sharing->class_shares[k]);
    double least_share = SMALLEST_CLASS_SHARE * largest;
    largest = 0;
    for (int k = 1; k < sharing->classes; k++) {
        if (sharing->class_shares[k] < least_share)
            continue;
        gsel_evidence pooled = {0};
        double joins = sharing->class_weights[k] / sharing->class_shares[k];
        for (int x = 0; x < sharing->q; x++) {
            double share = self->held >> x & 1 ? 0 : joins * sharing->chances[k][x];
            pooled.score += share * self->visit->groups[x].evidence.score;
            pooled.information += share * self->visit->groups[x].evidence.information;
        }
        gsel_proposal part = mix->parts[mix->count] = gsel_proposal_of(sharing->slab, pooled);
        mix->weights[mix->count] = sharing->class_shares[k] * part.factor;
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
    add_class_parts(self, &mix);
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
    for (int x = 0; x < visit->q; x++) {
        const gsel_visit_group *group = &visit->groups[x];
        double exponent = self->tied[x].log_ratio - group->absent.log_ratio;
        double largest = GSEL_MAX(exponent, group->own_exponent),
               shift = largest > 100 ? largest : 0;
        double absent = shift > 0 ? exp(-GSEL_MIN(shift, 600)) : 1;
        double own = group->proposal.factor * exp(group->own_exponent - shift);
        double tied = has_atom ? exp(exponent - shift) : 0, scale = 1 / (absent + own + tied);
        self->if_absent[x] = absent * scale;
        self->if_own[x] = own * scale;
        self->if_tied[x] = tied * scale;
    }
}

static void fill_terms(const weighing *self, int k, class_terms *terms)
{
    const gsel_sharing *sharing = self->sharing;
    double own_share = k == GSEL_BACKGROUND ? 1 : sharing->atom_shares[0];
    double tied_share = k == GSEL_BACKGROUND ? 0 : sharing->atom_shares[self->atom];
    for (int x = 0; x < sharing->q; x++) {
        double chance = sharing->chances[k][x];
        bool held = self->held >> x & 1;
        /* A held group has one option, which stands in the place of its own weight. */
        terms->absent[x] = held ? 0 : (1 - chance) * self->if_absent[x];
        terms->own[x] = held ? chance : chance * own_share * self->if_own[x];
        terms->tied[x] = held ? 0 : chance * tied_share * self->if_tied[x];
        terms->untied[x] = terms->absent[x] + terms->own[x];
    }
}

/* Fills the class's masses, and adds the mass with each group's edge to visit->probability. */
static void weigh_class(weighing *self, int k)
{
    class_terms terms;
    fill_terms(self, k, &terms);
    /* Sums over configurations, built up group by group so that nothing is subtracted. */
    double untied_before[GSEL_MAX_GROUPS], tied_before[GSEL_MAX_GROUPS];
    double weight = k == GSEL_BACKGROUND && self->held ? 0 : self->sharing->class_weights[k];
    double none = weight, some_own = 0, some_tied = 0;
    int q = self->sharing->q;
    for (int x = 0; x < q; x++) {
        untied_before[x] = none + some_own;
        tied_before[x] = some_tied;
        some_tied =
            some_tied * (terms.untied[x] + terms.tied[x]) + untied_before[x] * terms.tied[x];
        some_own = some_own * terms.untied[x] + none * terms.own[x];
        none *= terms.absent[x];
    }
    self->masses[k][0] = some_own;
    self->masses[k][1] = some_tied * self->atom_odds;

    /* The mass of the later groups, given that the atom is not yet in use, and that it is. */
    double after_untied = 1, after_tied = self->atom_odds;
    for (int x = q - 1; x >= 0; x--) {
        self->visit->probability[x] +=
            untied_before[x] * (terms.own[x] * after_untied + terms.tied[x] * after_tied) +
            tied_before[x] * (terms.own[x] + terms.tied[x]) * after_tied;
        after_untied = terms.untied[x] * after_untied + terms.tied[x] * after_tied;
        after_tied *= terms.untied[x] + terms.tied[x];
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
        gsel_rng_choice(visit->rng, (const double *)self->masses, 2 * self->sharing->classes);
    class_terms terms;
    fill_terms(self, choice / 2, &terms);

    uint64_t tied = 0, own = 0;
    if (choice % 2 == 0) {
        own = draw_members(visit, terms.absent, terms.own);
    } else {
        tied = draw_members(visit, terms.untied, terms.tied);
        for (int x = 0; x < visit->q; x++)
            if (!(tied >> x & 1) && gsel_rng_uniform(visit->rng) * terms.untied[x] < terms.own[x])
                own |= UINT64_C(1) << x;
    }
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

    self.empty = self.held ? 0 : sharing->empty_share;
    for (int x = 0; x < visit->q; x++) {
        self.empty *= self.if_absent[x];
        visit->probability[x] = 0;
    }
    double occupied = 0;
    for (int k = 0; k < sharing->classes; k++) {
        weigh_class(&self, k);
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
 * While the first atom is in use, which rules out the background, each such weight's name is
 * redrawn. */
static void rename_lone_weights(const gsel_sharing *sharing, gsel_visit *visit)
{
    uint8_t *atoms = visit->slot.atoms;
    int members[1 + GSEL_MAX_ATOMS] = {0};
    for (int x = 0; x < visit->q; x++)
        members[atoms[x]]++;
    for (uint64_t rest = members[1] ? *visit->slot.pattern : 0; rest; rest &= rest - 1) {
        int x = __builtin_ctzll(rest);
        if (atoms[x] == 1 || (atoms[x] > 1 && members[atoms[x]] > 1))
            continue;
        members[atoms[x]]--;
        double shares[1 + GSEL_MAX_ATOMS] = {sharing->atom_shares[0]};
        for (int atom = 2; atom <= sharing->atoms; atom++)
            shares[atom] = members[atom] ? 0 : sharing->atom_shares[atom];
        atoms[x] = (uint8_t)gsel_rng_choice(visit->rng, shares, 1 + sharing->atoms);
        members[atoms[x]]++;
    }
}

void gsel_sharing_visit(const gsel_sharing *sharing, gsel_visit *visit)
{
    /* The later atoms are seldom needed. Whether one gets a turn depends only on the groups that
     * the turn cannot change. */
    if (sharing->atoms > 1 && *visit->slot.pattern) {
        int other = 2 + (int)gsel_rng_below(visit->rng, sharing->atoms - 1);
        rename_atoms(sharing, visit, other);
        rename_lone_weights(sharing, visit);
        int held = __builtin_popcountll(held_by_others(visit, other));
        if (held > 0 && held < visit->q && gsel_rng_bits(visit->rng) % 8 == 0)
            visit_atom(sharing, visit, other);
    }
    visit_atom(sharing, visit, 1);
}
