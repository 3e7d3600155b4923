/* The learned prior at fixed parameters: a term's probability and set, and the links. Equation
 * numbers are those of docs/maths/learned-prior.md. */
#include "prior/learned.h"

#include <string.h>

#include "mcmc/sampler.h"
#include "prior/learned_counts.h"

/* The model: the threshold of (18). */
static const double LINK_CORRELATION = 0.25;

size_t gsel_learned_counts(const gsel_learned *prior)
{
    return (offsetof(gsel_term_counts, sets) + prior->sets * sizeof(gsel_set_counts)) /
           sizeof(int64_t);
}

/* The summands of (4): each set's joint probability with a pattern and its labels. Returns their
 * total. */
static double weigh_sets(const gsel_learned *prior, uint64_t pattern, const uint8_t *labels,
                         double *masses)
{
    double chances[2][GSEL_MAX_GROUPS], total = 0; /* as an outsider and as a member */
    uint64_t must_belong = 0;
    for (int x = 0; x < prior->q; x++) {
        bool edge = pattern >> x & 1;
        must_belong |= (uint64_t)(edge && labels[x] != GSEL_OWN) << x;
        for (int member = 0; member < 2; member++)
            chances[member][x] = edge ? gsel_learned_edge_chance(prior, member, x, labels[x])
                                      : gsel_learned_absent_chance(prior, member, x);
    }
    for (int k = 0; k < prior->sets; k++) {
        double mass = must_belong & ~prior->members[k] ? 0 : prior->set_shares[k];
        for (int x = 0, end = mass > 0 ? prior->q : 0; x < end; x++)
            mass *= chances[gsel_learned_is_member(prior, k, x)][x];
        total += masses[k] = mass;
    }
    return total;
}

/* The groups that are the first to have their weight. */
static uint64_t distinct_weights(gsel_term_state term)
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
    double sum = log(weigh_sets(prior, *term.pattern, term.labels, masses));
    GSEL_FOR_GROUPS (x, distinct_weights(term))
        sum += gsel_slab_log_density(prior->slab, term.weights[x]);
    return sum;
}

double gsel_learned_empty_chance(const gsel_learned *prior)
{
    double masses[GSEL_MAX_SETS];
    return weigh_sets(prior, 0, NULL, masses);
}

int gsel_learned_count(const gsel_learned *prior, gsel_term_state term, gsel_rng *rng,
                       int64_t *integers)
{
    gsel_term_counts *counts = (gsel_term_counts *)integers;
    double masses[GSEL_MAX_SETS];
    weigh_sets(prior, *term.pattern, term.labels, masses);
    int set = gsel_rng_choice(rng, masses, prior->sets);
    counts->sets[set].terms++;
    GSEL_FOR_GROUPS (x, *term.pattern) {
        counts->sets[set].edges[x]++;
        counts->sets[set].shared[x] += term.labels[x] != GSEL_OWN;
        counts->labels[term.labels[x]]++;
    }
    GSEL_FOR_GROUPS (x, distinct_weights(term)) {
        counts->weights++;
        counts->squares += gsel_fixed((double)term.weights[x] * term.weights[x]);
    }
    return set;
}

/* Nearly all empty terms belong to the set of no groups. The few whose members all dropped out are
 * found by skipping geometrically from one to the next. */
void gsel_learned_count_empty(const gsel_learned *prior, int64_t empty, gsel_term_counts *counts,
                              gsel_rng *rng)
{
    double masses[GSEL_MAX_SETS], total = weigh_sets(prior, 0, NULL, masses);
    double rate = fabs(log(masses[GSEL_NO_GROUPS] / total)), place = 0;
    counts->sets[GSEL_NO_GROUPS].terms += empty;
    while ((place += ceil(-log(gsel_rng_uniform(rng)) / rate)) <= (double)empty) {
        int later = gsel_rng_choice(rng, masses + GSEL_ALL_GROUPS, prior->sets - GSEL_ALL_GROUPS);
        counts->sets[GSEL_ALL_GROUPS + later].terms++;
        counts->sets[GSEL_NO_GROUPS].terms--;
    }
}

void gsel_learned_add_links(const gsel_learned *prior, double *links)
{
    double chances[GSEL_MAX_GROUPS][GSEL_MAX_SETS], overall[GSEL_MAX_GROUPS]; /* of an edge */
    for (int x = 0; x < prior->q; x++) {
        overall[x] = 0;
        for (int k = 0; k < prior->sets; k++) {
            chances[x][k] =
                1 - gsel_learned_absent_chance(prior, gsel_learned_is_member(prior, k, x), x);
            overall[x] += prior->set_shares[k] * chances[x][k];
        }
    }
    for (int x = 0; x < prior->q; x++) {
        for (int h = x + 1; h < prior->q; h++) {
            double covariance = -overall[x] * overall[h];
            for (int k = 0; k < prior->sets; k++)
                covariance += prior->set_shares[k] * chances[x][k] * chances[h][k];
            double variances = overall[x] * (1 - overall[x]) * overall[h] * (1 - overall[h]);
            *links++ += covariance > LINK_CORRELATION * sqrt(variances);
        }
    }
}

double gsel_learned_link_prior(int p, int q, size_t terms, double empty_extra)
{
    enum { DRAWS = 2000 };
    gsel_rng rng = gsel_rng_start((gsel_stream){{0}});
    double linked = 0, total = 0;
    for (int draw = 0; draw < DRAWS / q; draw++) {
        gsel_learned prior = gsel_learned_draw(p, q, 1, &rng);
        double links[GSEL_MAX_GROUPS * (GSEL_MAX_GROUPS - 1) / 2];
        double weight = 1 + empty_extra * pow(gsel_learned_empty_chance(&prior), (double)terms);
        memset(links, 0, gsel_pairs(q) * sizeof *links);
        gsel_learned_add_links(&prior, links);
        for (size_t link = 0; link < gsel_pairs(q); link++) {
            linked += weight * links[link];
            total += weight;
        }
    }
    return round(100 * linked / total) / 100;
}
