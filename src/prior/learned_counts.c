#include "prior/learned_counts.h"

#include "mcmc/sampler.h"

size_t gsel_learned_counts(const gsel_learned *prior)
{
    return (offsetof(gsel_term_counts, sets) + prior->sets * sizeof(gsel_set_counts)) /
           sizeof(int64_t);
}

int gsel_learned_draw_set(const gsel_learned *prior, gsel_term_state term, gsel_rng *rng)
{
    double masses[GSEL_MAX_SETS];
    gsel_learned_weigh_sets(prior, *term.pattern, term.labels, masses);
    return gsel_rng_choice(rng, masses, prior->sets);
}

void gsel_learned_redraw_lone_labels(const gsel_learned *prior, gsel_term_state term, int set,
                                     gsel_rng *rng)
{
    uint64_t users[1 + GSEL_MAX_SHARED] = {0};
    GSEL_FOR_GROUPS (x, *term.pattern & prior->members[set])
        users[term.labels[x]] |= UINT64_C(1) << x;
    for (int label = GSEL_FIRST_SHARED + 1; label <= prior->shared_weights; label++) {
        uint64_t untied = users[GSEL_OWN] | users[label];
        if (!untied || __builtin_popcountll(users[label]) > 1)
            continue;
        double share = prior->label_shares[label];
        double left = gsel_rng_uniform(rng) *
                      (prior->label_shares[GSEL_OWN] + share * __builtin_popcountll(untied));
        users[GSEL_OWN] = untied;
        GSEL_FOR_GROUPS (x, untied) {
            bool takes = left >= 0 && left < share;
            term.labels[x] = takes ? (uint8_t)label : GSEL_OWN;
            users[GSEL_OWN] ^= (uint64_t)takes << x;
            left -= share;
        }
    }
}

void gsel_learned_count(gsel_term_state term, int set, int64_t *integers)
{
    gsel_term_counts *counts = (gsel_term_counts *)integers;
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
