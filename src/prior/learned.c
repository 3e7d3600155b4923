/* The learned prior at fixed parameters: a term's probability. Equation
 * numbers are those of docs/maths/learned-prior.md. */
#include "prior/learned.h"

double gsel_learned_weigh_sets(const gsel_learned *prior, uint64_t pattern, const uint8_t *labels,
                               double *masses)
{
    double chances[GSEL_ROLES][GSEL_MAX_GROUPS], total = 0;
    uint64_t must_belong = 0;
    for (int x = 0; x < prior->q; x++) {
        bool edge = pattern >> x & 1;
        must_belong |= (uint64_t)(edge && labels[x] != GSEL_OWN) << x;
        for (gsel_set_role role = 0; role < GSEL_ROLES; role++)
            chances[role][x] = edge ? gsel_learned_edge_chance(prior, role, x, labels[x])
                                    : gsel_learned_absent_chance(prior, role, x);
    }
    for (int k = 0; k < prior->sets; k++) {
        double mass = must_belong & ~prior->members[k] ? 0 : prior->set_shares[k];
        for (int x = 0, end = mass > 0 ? prior->q : 0; x < end; x++)
            mass *= chances[gsel_learned_role(prior, k, x)][x];
        total += masses[k] = mass;
    }
    return total;
}

uint64_t gsel_distinct_weights(gsel_term_state term)
{
    uint64_t distinct = 0;
    unsigned seen = 0;
    GSEL_FOR_GROUPS (x, *term.pattern) {
        int label = term.labels[x];
        if (label == GSEL_OWN || !(seen >> label & 1))
            distinct |= UINT64_C(1) << x;
        seen |= 1u << label;
    }
    return distinct;
}

double gsel_learned_log_density(const gsel_learned *prior, gsel_term_state term)
{
    if (prior->all_empty && *term.pattern)
        return -INFINITY;
    double masses[GSEL_MAX_SETS];
    double sum = log(gsel_learned_weigh_sets(prior, *term.pattern, term.labels, masses));
    GSEL_FOR_GROUPS (x, gsel_distinct_weights(term))
        sum += gsel_slab_log_density(prior->slab, term.weights[x]);
    return sum;
}

double gsel_learned_empty_chance(const gsel_learned *prior)
{
    double masses[GSEL_MAX_SETS];
    return gsel_learned_weigh_sets(prior, 0, NULL, masses);
}
