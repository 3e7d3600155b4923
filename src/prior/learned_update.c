/* The learned prior's parameters: their own prior, and their update from the terms' counts.
 * Equation numbers are those of docs/maths/learned-prior.md. */
#include <string.h>

#include "mcmc/sampler.h"
#include "prior/learned_counts.h"
#include "prior/learned_slab.h"
#include "prior/overrelaxed.h"

/* The model. */
static const double ALL_GROUPS_COUNT = 0.15, SCATTERED_COUNT = 0.15, SUBSETS_COUNT = 0.05; /* (6) */
static const double FULL_SUBSET = 0.25, FEW_SUBSETS = 6;                                   /* (7) */
static const double DROPOUT_A = 0.7, DROPOUT_B = 12;                                       /* (8) */
static const double FIRST_SHARED_A = 3, FIRST_SHARED_B = 0.8;                              /* (9) */
static const double OTHER_LABEL_COUNTS[1 + GSEL_MAX_SHARED] = {5, 0, 2, 0.5, 0.5};
static const double COMMON_DENSITY_SHAPE = 0.6, DENSITY_SHAPE = 2; /* (10) */

/* 2p of (6) and (10). */
static double absent_count(const gsel_learned *prior)
{
    return 2 * prior->p;
}

/* Tuning of the search. A member must have this share of a subset's edges. Otherwise subsets that
 * are too large can settle in together, and pass off their extra members as frequent dropouts. A
 * subset of very few terms is exempt, or it would be cut to fit them and lock them in. */
static const double LEAST_EDGE_SHARE = 0.8, FEWEST_JUDGED_TERMS = 5;
static const double SEARCHING_COUNT = 1.5; /* each subset's, in place of its part of (6) */
static const double CLOSED_COUNT = 1e-12;  /* for scattered terms, which would hide the subsets */

/* What a subset must hold to outlive the search. The more groups there are, the more terms one can
 * fit by chance, and a chain would be slow to let them go. */
static double fewest_terms(const gsel_learned *prior)
{
    return fmin(5 + 0.5 * prior->q, 15);
}

/* Tuning: a subset is small if it expects fewer terms than this. */
static const double SMALL_SUBSET = 10;

/* Rates stay this far inside (0, 1), so that a product over the groups has a finite logarithm. */
static const double SMALLEST_RATE = 1e-12, SMALLEST_COMMON_DENSITY = 1e-10, SMALLEST_GAMMA = 1e-30;

static double inside_limits(double rate)
{
    return fmin(fmax(rate, SMALLEST_RATE), 1 - SMALLEST_RATE);
}

/* Updates a rate that has the distribution Beta(a, b). */
static double next_rate(double a, double b, double present, bool afresh, gsel_rng *rng)
{
    double shares[] = {present, 1 - present};
    gsel_overrelax_dirichlet(rng, (double[]){a, b}, 2, afresh, shares);
    return inside_limits(shares[0]);
}

/* (7), for a size from 2 to q - 1. */
static double size_chance(int q, int size)
{
    double subsets = 1;
    for (int i = 0; i < size; i++)
        subsets *= (double)(q - i) / (i + 1);
    return (1 - FULL_SUBSET) / (q - 2) * fmin(FEW_SUBSETS / subsets, 1);
}

static uint64_t draw_subset(const gsel_learned *prior, gsel_rng *rng)
{
    int q = prior->q, size = gsel_rng_choice(rng, prior->size_chances, q + 1);
    uint64_t members = 0;
    for (int x = 0; x < q; x++)
        if ((int)gsel_rng_below(rng, q - x) < size - __builtin_popcountll(members))
            members |= UINT64_C(1) << x;
    return members;
}

static int other_members(const gsel_learned *prior, int set, int group)
{
    return __builtin_popcountll(prior->members[set] & ~(UINT64_C(1) << group));
}

/* (14): the prior odds of a subset with the group, against the same without it. */
static double joining_odds(const gsel_learned *prior, int set, int group)
{
    int others = other_members(prior, set, group);
    const double *chances = prior->size_chances;
    double by_size = prior->searching ? 1 : chances[others + 1] / chances[others];
    return by_size * (others + 1) / (prior->q - others);
}

/* What a term without the group's edge says for its being a member. */
static double absent_log_ratio(const gsel_learned *prior, int group)
{
    return log(gsel_learned_absent_chance(prior, GSEL_MEMBER, group) /
               gsel_learned_absent_chance(prior, GSEL_OUTSIDER, group));
}

/* (14) */
static void update_subset(gsel_learned *prior, int set, const gsel_set_counts *counts,
                          gsel_rng *rng)
{
    uint64_t *members = &prior->members[set];
    double terms = (double)counts->terms;
    if (terms == 0) {
        *members = draw_subset(prior, rng);
        return;
    }
    for (int x = 0; x < prior->q; x++) {
        if (other_members(prior, set, x) < 2 || (counts->shared[x] > 0 && !prior->searching))
            continue;
        double edges = (double)counts->edges[x];
        double as_member = prior->searching
                               ? 1 - prior->dropout
                               : gsel_learned_edge_chance(prior, GSEL_MEMBER, x, GSEL_OWN);
        double log_ratio =
            edges * log(as_member / gsel_learned_edge_chance(prior, GSEL_OUTSIDER, x, GSEL_OWN)) +
            (terms - edges) * absent_log_ratio(prior, x);
        bool weak =
            prior->searching && terms >= FEWEST_JUDGED_TERMS && edges < LEAST_EDGE_SHARE * terms;
        double odds = weak ? 0 : joining_odds(prior, set, x) * exp(log_ratio);
        uint64_t bit = UINT64_C(1) << x;
        *members = gsel_rng_uniform(rng) * (1 + odds) > 1 ? *members | bit : *members & ~bit;
    }
}

/* In the search, a subset that repeats an earlier set hands over its terms and looks elsewhere. */
static void free_if_copy(gsel_learned *prior, int set, gsel_term_counts *counts, gsel_rng *rng)
{
    gsel_set_counts *own = &counts->sets[set];
    for (int earlier = GSEL_ALL_GROUPS; earlier < set && own->terms != 0; earlier++) {
        if (prior->members[earlier] != prior->members[set])
            continue;
        counts->sets[earlier].terms += own->terms;
        for (int x = 0; x < prior->q; x++) {
            counts->sets[earlier].edges[x] += own->edges[x];
            counts->sets[earlier].shared[x] += own->shared[x];
        }
        *own = (gsel_set_counts){0};
        prior->members[set] = draw_subset(prior, rng);
    }
}

/* The terms in which each group is an outsider, with an edge and without. */
typedef struct outsider_counts {
    int64_t with[GSEL_MAX_GROUPS], without[GSEL_MAX_GROUPS];
} outsider_counts;

/* The second shape of a density's beta prior (10). */
static double density_b(const gsel_learned *prior, double common_density)
{
    return absent_count(prior) + DENSITY_SHAPE / common_density;
}

/* (15), of the common density's logarithm. */
static double common_density_log_posterior(const gsel_learned *prior, double common,
                                           const outsider_counts *seen)
{
    double b = density_b(prior, common);
    double sum = COMMON_DENSITY_SHAPE * log(common) - absent_count(prior) * common +
                 prior->q * (gsel_log_gamma(DENSITY_SHAPE + b) - gsel_log_gamma(b));
    for (int x = 0; x < prior->q; x++)
        sum += gsel_log_gamma(b + (double)seen->without[x]) -
               gsel_log_gamma(DENSITY_SHAPE + b + (double)(seen->with[x] + seen->without[x]));
    return sum;
}

/* Either a random walk, or a move in the posterior that equal densities would give, which crosses
 * the many orders of magnitude that are possible when there are few edges. */
static void move_common_density(gsel_learned *prior, const outsider_counts *seen, gsel_rng *rng)
{
    double common = prior->common_density, proposal = common * exp(gsel_rng_normal(rng)),
           log_ratio = 0;
    if (gsel_rng_bits(rng) % 4 != 0) {
        double shape = COMMON_DENSITY_SHAPE, rate = absent_count(prior);
        for (int x = 0; x < prior->q; x++) {
            shape += (double)seen->with[x];
            rate += (double)seen->without[x];
        }
        proposal = gsel_overrelax_gamma(rng, shape, prior->afresh ? 0 : common * rate) / rate;
        log_ratio = shape * log(common / proposal) - rate * (common - proposal);
    }
    log_ratio += common_density_log_posterior(prior, proposal, seen) -
                 common_density_log_posterior(prior, common, seen);
    if (proposal > SMALLEST_COMMON_DENSITY && log(gsel_rng_uniform(rng)) < log_ratio)
        prior->common_density = proposal;
}

/* The common density moves with the others integrated out. Each of those is G / (G + H) for two
 * gamma variables, and G does not depend on the common density, so it can be overrelaxed. */
static void draw_densities(gsel_learned *prior, const outsider_counts *seen, gsel_rng *rng)
{
    double earlier_b = density_b(prior, prior->common_density);
    move_common_density(prior, seen, rng);
    double b = density_b(prior, prior->common_density);
    for (int x = 0; x < prior->q; x++) {
        double with = DENSITY_SHAPE + (double)seen->with[x], without = (double)seen->without[x];
        double total = prior->afresh ? 0 : gsel_rng_gamma(rng, with + without + earlier_b);
        double g = gsel_overrelax_gamma(rng, with, total * prior->densities[x]);
        prior->densities[x] = inside_limits(g / (g + gsel_rng_gamma(rng, without + b)));
    }
}

/* `counts` is of the members' labels. */
static void draw_label_shares(gsel_learned *prior, const int64_t *counts, gsel_rng *rng)
{
    double *shares = prior->label_shares, others = 0, total = 0;
    for (int label = 0; label <= prior->shared_weights; label++) {
        if (label == GSEL_FIRST_SHARED)
            continue;
        others += (double)counts[label];
        total += shares[label] =
            gsel_rng_gamma(rng, OTHER_LABEL_COUNTS[label] + (double)counts[label]) + SMALLEST_GAMMA;
    }
    double first =
        next_rate(FIRST_SHARED_A + (double)counts[GSEL_FIRST_SHARED], FIRST_SHARED_B + others,
                  shares[GSEL_FIRST_SHARED], prior->afresh, rng);
    for (int label = 0; label <= prior->shared_weights; label++)
        shares[label] = label == GSEL_FIRST_SHARED ? first : shares[label] * (1 - first) / total;
}

/* (13), for the densities, the dropout and the labels. */
static void draw_rates(gsel_learned *prior, gsel_term_counts *counts, gsel_rng *rng)
{
    int64_t stayed = 0, dropped = 0;
    outsider_counts outside = {{0}, {0}};
    counts->labels[GSEL_OWN] = 0; /* only members' count */
    for (int k = 0; k < prior->sets; k++) {
        const gsel_set_counts *set = &counts->sets[k];
        for (int x = 0; x < prior->q; x++) {
            if (gsel_learned_is_member(prior, k, x)) {
                stayed += k == GSEL_SCATTERED ? 0 : set->edges[x];
                dropped += k == GSEL_SCATTERED ? 0 : set->terms - set->edges[x];
                counts->labels[GSEL_OWN] += set->edges[x] - set->shared[x];
            } else {
                outside.with[x] += set->edges[x];
                outside.without[x] += set->terms - set->edges[x];
            }
        }
    }
    draw_densities(prior, &outside, rng);
    prior->dropout = next_rate(DROPOUT_A + (double)dropped, DROPOUT_B + (double)stayed,
                               prior->dropout, prior->afresh, rng);
    draw_label_shares(prior, counts->labels, rng);
}

/* (6) */
static double set_prior_count(const gsel_learned *prior, int set)
{
    if (set == GSEL_SCATTERED)
        return prior->searching ? CLOSED_COUNT : SCATTERED_COUNT;
    if (set < GSEL_FIRST_SUBSET)
        return set == GSEL_NO_GROUPS ? absent_count(prior) : ALL_GROUPS_COUNT;
    return prior->searching ? SEARCHING_COUNT : SUBSETS_COUNT / (prior->sets - GSEL_FIRST_SUBSET);
}

/* (20): tries to exchange the terms of the set of all groups with those of a subset that has them
 * all too. Only a subset can then lose a member. Returns whether it did. */
static bool exchange_with_full_set(const gsel_learned *prior, int set, gsel_term_counts *counts,
                                   gsel_rng *rng)
{
    gsel_set_counts *full = &counts->sets[GSEL_ALL_GROUPS], *subset = &counts->sets[set];
    if (prior->members[set] != prior->members[GSEL_ALL_GROUPS] || full->terms == subset->terms)
        return false;
    double a = set_prior_count(prior, GSEL_ALL_GROUPS), b = set_prior_count(prior, set);
    double in_full = (double)full->terms, in_subset = (double)subset->terms;
    if (log(gsel_rng_uniform(rng)) >= gsel_log_gamma(a + in_subset) + gsel_log_gamma(b + in_full) -
                                          gsel_log_gamma(a + in_full) -
                                          gsel_log_gamma(b + in_subset))
        return false;
    gsel_set_counts held = *full;
    *full = *subset;
    *subset = held;
    return true;
}

/* (13). The exchanges have the shares integrated out, so after one their old values do not count.
 */
static void draw_set_shares(gsel_learned *prior, gsel_term_counts *counts, gsel_rng *rng)
{
    bool afresh = prior->afresh;
    for (int k = GSEL_FIRST_SUBSET; k < prior->sets && !prior->afresh; k++)
        afresh |= exchange_with_full_set(prior, k, counts, rng);
    double shapes[GSEL_MAX_SETS];
    for (int k = 0; k < prior->sets; k++)
        shapes[k] = set_prior_count(prior, k) + (double)counts->sets[k].terms;
    gsel_overrelax_dirichlet(rng, shapes, prior->sets, afresh, prior->set_shares);
}

/* `counts` covers the empty terms too. */
static void draw_parameters(gsel_learned *prior, gsel_term_counts *counts, gsel_rng *rng)
{
    for (int k = GSEL_FIRST_SUBSET; k < prior->sets; k++) {
        update_subset(prior, k, &counts->sets[k], rng);
        if (prior->searching)
            free_if_copy(prior, k, counts, rng);
    }
    draw_rates(prior, counts, rng);
    draw_set_shares(prior, counts, rng);
    gsel_learned_update_slab(prior, counts, rng);
}

gsel_learned gsel_learned_draw(int p, int q, double slab_centre, gsel_rng *rng)
{
    gsel_learned prior = {.p = p,
                          .q = q,
                          .sets = q <= 2 ? q : GSEL_MIN(GSEL_FIRST_SUBSET + q, GSEL_MAX_SETS),
                          .shared_weights = GSEL_MIN(q / 2, GSEL_MAX_SHARED),
                          .slab_centre = slab_centre,
                          .trial_set = -1,
                          .moved_group = -1,
                          .slab.moment = true,
                          .afresh = true,
                          .members[GSEL_ALL_GROUPS] = gsel_group_range(0, q),
                          .members[GSEL_SCATTERED] = gsel_group_range(0, q)};
    prior.size_chances[q] = 1;
    for (int size = 2; size < q; size++)
        prior.size_chances[q] -= prior.size_chances[size] = size_chance(q, size);
    while (prior.common_density <= SMALLEST_COMMON_DENSITY)
        prior.common_density = gsel_rng_gamma(rng, COMMON_DENSITY_SHAPE) / absent_count(&prior);
    draw_parameters(&prior, &(gsel_term_counts){0}, rng);
    return prior;
}

void gsel_learned_start(gsel_learned *prior, gsel_rng *rng)
{
    double density = GSEL_MIN(exp2(3 * gsel_rng_uniform(rng) - 1) / prior->p, 0.5);
    for (int x = 0; x < prior->q; x++)
        prior->common_density = prior->densities[x] = density / 2;
    if (prior->slab_limit > 0)
        prior->slab.variance = fmin(prior->slab.variance, prior->slab_limit);
    prior->set_shares[GSEL_NO_GROUPS] = 1;
    for (int k = GSEL_ALL_GROUPS; k < prior->sets; k++)
        prior->set_shares[GSEL_NO_GROUPS] -= prior->set_shares[k] =
            k == GSEL_SCATTERED ? SMALLEST_GAMMA : density / (k == GSEL_ALL_GROUPS ? 2 : 20);
}

/* The subset is drawn by its share, which the trial does not change. */
static void announce_among(gsel_learned *prior, const double *chances, gsel_rng *rng)
{
    int set = GSEL_FIRST_SUBSET +
              gsel_rng_choice(rng, chances + GSEL_FIRST_SUBSET, prior->sets - GSEL_FIRST_SUBSET);
    prior->trial_group = (int)gsel_rng_below(rng, prior->q);
    if (other_members(prior, set, prior->trial_group) > 1)
        prior->trial_set = set;
}

void gsel_learned_announce_trial(gsel_learned *prior, gsel_rng *rng)
{
    if (prior->sets > GSEL_FIRST_SUBSET)
        announce_among(prior, prior->set_shares, rng);
}

void gsel_learned_announce_small_trial(gsel_learned *prior, size_t terms, gsel_rng *rng)
{
    double chances[GSEL_MAX_SETS], total = 0;
    for (int k = GSEL_FIRST_SUBSET; k < prior->sets; k++) {
        double expected = prior->set_shares[k] * (double)terms;
        total += chances[k] = expected < SMALL_SUBSET ? expected : 0;
    }
    if (total > 0)
        announce_among(prior, chances, rng);
}

/* (17). `empty` of the set's terms have no edge, and were not weighed by the blocks. */
static void judge_trial(gsel_learned *prior, int64_t empty, gsel_term_counts *counts, gsel_rng *rng)
{
    int set = prior->trial_set, x = prior->trial_group;
    int direction = gsel_learned_is_member(prior, set, x) ? -1 : 1;
    double to_join = log(joining_odds(prior, set, x)) + (double)empty * absent_log_ratio(prior, x);
    if (log(gsel_rng_uniform(rng)) >= direction * to_join + gsel_unfixed(counts->trial_log_ratio))
        return;
    prior->members[set] ^= UINT64_C(1) << x;
    prior->moved_group = x;
    int64_t gained = direction * counts->trial_changes;
    counts->sets[set].edges[x] += gained;
    counts->sets[set].shared[x] += gained;
    counts->labels[GSEL_FIRST_SHARED] += gained;
}

void gsel_learned_update(gsel_learned *prior, size_t terms, const int64_t *integers, bool searching,
                         gsel_rng *rng)
{
    const gsel_term_counts *occupied = (const gsel_term_counts *)integers;
    bool search_ends = prior->searching && !searching;
    prior->afresh = prior->searching || searching;
    prior->searching = searching;
    gsel_term_counts all;
    memcpy(&all, occupied, gsel_learned_counts(prior) * sizeof *integers);
    int64_t empty = (int64_t)terms + occupied->extra_terms;
    for (int k = 0; k < prior->sets; k++)
        empty -= occupied->sets[k].terms;
    gsel_learned_count_empty(prior, empty, &all, rng);

    int on_trial = prior->trial_set;
    prior->moved_group = -1;
    if (on_trial >= 0)
        judge_trial(prior, all.sets[on_trial].terms - occupied->sets[on_trial].terms, &all, rng);
    prior->trial_set = -1;
    draw_parameters(prior, &all, rng);
    prior->all_empty = occupied->weights == 0 && !searching &&
                       gsel_rng_uniform(rng) * (1 + prior->empty_extra) > 1;
    for (int k = GSEL_FIRST_SUBSET; search_ends && k < prior->sets; k++)
        if ((double)all.sets[k].terms < fewest_terms(prior))
            prior->members[k] = prior->members[GSEL_ALL_GROUPS];
    /* Their outsiders are now dropouts, and a stale rate would force edges upon them. */
    if (search_ends)
        draw_rates(prior, &all, rng);
}
