#include "prior/learned_counts.h"

#include "mcmc/sampler.h"

size_t gsel_learned_counts(const gsel_learned *prior)
{
    return (offsetof(gsel_term_counts, sets) + prior->sets * sizeof(gsel_set_counts)) /
           sizeof(int64_t);
}

int gsel_learned_count(const gsel_learned *prior, gsel_term_state term, gsel_rng *rng,
                       int64_t *integers)
{
    gsel_term_counts *counts = (gsel_term_counts *)integers;
    double masses[GSEL_MAX_SETS];
    gsel_learned_weigh_sets(prior, *term.pattern, term.labels, masses);
    int set = gsel_rng_choice(rng, masses, prior->sets);
    counts->sets[set].terms++;
    GSEL_FOR_GROUPS (x, *term.pattern) {
        counts->sets[set].edges[x]++;
        counts->sets[set].shared[x] += term.labels[x] != GSEL_OWN;
        counts->labels[term.labels[x]]++;
    }
    GSEL_FOR_GROUPS (x, gsel_distinct_weights(term)) {
        counts->weights++;
        counts->sum += gsel_fixed(term.weights[x]);
        counts->squares += gsel_fixed((double)term.weights[x] * term.weights[x]);
    }
    return set;
}

/* Nearly all empty terms belong to the set of no groups. The few whose members all dropped out are
 * found by skipping geometrically from one to the next. */
void gsel_learned_count_empty(const gsel_learned *prior, int64_t empty, gsel_term_counts *counts,
                              gsel_rng *rng)
{
    double masses[GSEL_MAX_SETS], total = gsel_learned_weigh_sets(prior, 0, NULL, masses);
    double rate = fabs(log(masses[GSEL_NO_GROUPS] / total)), place = 0;
    counts->sets[GSEL_NO_GROUPS].terms += empty;
    while ((place += ceil(-log(gsel_rng_uniform(rng)) / rate)) <= (double)empty) {
        int later = gsel_rng_choice(rng, masses + GSEL_ALL_GROUPS, prior->sets - GSEL_ALL_GROUPS);
        counts->sets[GSEL_ALL_GROUPS + later].terms++;
        counts->sets[GSEL_NO_GROUPS].terms--;
    }
}
