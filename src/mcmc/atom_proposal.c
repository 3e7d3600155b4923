#include "mcmc/atom_proposal.h"

#include "base/numeric.h"

/* Single groups count once their evidence is two standard errors from zero. */
static const double SINGLE_GROUP_SHARE = 0.05, SINGLE_GROUP_EXPONENT = 2;
static const double NEGLIGIBLE_FAMILY = 1e-3;

static double peak_exponent(const gsel_proposal *proposal)
{
    return 0.5 * proposal->mean * proposal->mean * proposal->precision;
}

static gsel_evidence pool(const gsel_visit *visit, uint64_t groups)
{
    gsel_evidence pooled = {0};
    for (; groups; groups &= groups - 1) {
        pooled.score += visit->groups[__builtin_ctzll(groups)].evidence.score;
        pooled.information += visit->groups[__builtin_ctzll(groups)].evidence.information;
    }
    return pooled;
}

static void add_families(gsel_atom_proposal *mixture, const gsel_sharing *sharing,
                         const gsel_visit *visit, uint64_t held)
{
    double exponents[GSEL_MAX_FAMILIES], largest = 0;
    for (int k = 1; k < sharing->families; k++) {
        if (sharing->family_shares[k] < NEGLIGIBLE_FAMILY * (1 - sharing->family_shares[0]))
            continue;
        int i = mixture->count++;
        mixture->parts[i] =
            gsel_proposal_of(sharing->slab, pool(visit, sharing->members[k] & ~held));
        mixture->weights[i] = sharing->family_shares[k] * mixture->parts[i].factor;
        exponents[i] = peak_exponent(&mixture->parts[i]);
        largest = GSEL_MAX(largest, exponents[i]);
    }
    for (int i = 0; i < mixture->count; i++)
        mixture->total += mixture->weights[i] *=
            exponents[i] < largest ? exp(exponents[i] - largest) : 1;
}

void gsel_atom_proposal_init(gsel_atom_proposal *mixture, const gsel_sharing *sharing,
                             const gsel_visit *visit, uint64_t held)
{
    mixture->slab = sharing->slab;
    mixture->count = 0;
    mixture->total = 0;
    add_families(mixture, sharing, visit, held);
    if (mixture->count == 0) {
        mixture->parts[mixture->count++] = gsel_proposal_of(sharing->slab, (gsel_evidence){0});
        mixture->total = mixture->weights[0] = 1;
    }

    int first = mixture->count;
    for (int x = 0; x < visit->q; x++)
        if (!(held >> x & 1) && peak_exponent(&visit->groups[x].proposal) > SINGLE_GROUP_EXPONENT)
            mixture->parts[mixture->count++] = visit->groups[x].proposal;
    for (int i = first; i < mixture->count; i++)
        mixture->weights[i] = SINGLE_GROUP_SHARE * mixture->total / (mixture->count - first);
    if (mixture->count > first)
        mixture->total *= 1 + SINGLE_GROUP_SHARE;
}

float gsel_atom_proposal_draw(const gsel_atom_proposal *mixture, gsel_rng *rng)
{
    int part = mixture->count > 1 ? gsel_rng_choice(rng, mixture->weights, mixture->count) : 0;
    return gsel_proposal_draw(mixture->slab, &mixture->parts[part], rng);
}

double gsel_atom_proposal_odds(const gsel_atom_proposal *mixture, float value)
{
    /* The bounds keep the odds finite at a value that no part could have proposed. */
    double density = 1e-100 * mixture->total;
    for (int i = 0; i < mixture->count; i++) {
        double excess = gsel_proposal_excess(mixture->slab, &mixture->parts[i], value);
        density += mixture->weights[i] / mixture->parts[i].factor * exp(-GSEL_MAX(excess, -200));
    }
    return mixture->total / density;
}
