#include "select/swap.h"

#include <string.h>

#include "base/bitset.h"

/* Tuning: near copies are always tried, and other pairs as far as both have had edges. */
static const double NEAR_COPY = 0.8, TRIES_PER_INCLUSION = 2;

/* One node of a chain block. */
typedef struct node {
    const gsel_selection *selection;
    const gsel_block *block;
    size_t first_term;
    gsel_term_state terms;
} node;

/* Moves the weights of `groups` to a term that has none there. */
static void transfer(gsel_term_state from, gsel_term_state to, uint64_t groups, float sign)
{
    GSEL_FOR_GROUPS (x, groups) {
        to.weights[x] = sign * from.weights[x];
        to.labels[x] = from.labels[x];
        from.weights[x] = 0;
        from.labels[x] = GSEL_OWN;
    }
    *from.pattern &= ~groups;
    *to.pattern |= groups;
}

static double log_prior(const node *self, gsel_term_state from, gsel_term_state to)
{
    return gsel_selection_log_prior(self->selection, self->block->step->chain, from) +
           gsel_selection_log_prior(self->selection, self->block->step->chain, to);
}

static bool try_swap(const node *self, int giver, int taker, uint64_t groups, float sign)
{
    gsel_term_state from = gsel_term_at(self->terms, self->selection->q, giver);
    gsel_term_state to = gsel_term_at(self->terms, self->selection->q, taker);
    gsel_term giving = self->block->terms[self->first_term + giver];
    gsel_term taking = self->block->terms[self->first_term + taker];
    const gsel_regressions *on = &self->block->regressions;
    double log_ratio = -log_prior(self, from, to);
    GSEL_FOR_GROUPS (x, groups) {
        gsel_focus_one(on, giving, x, from.weights[x]);
        log_ratio += gsel_log_ratio_of_one(on, x, from.weights[x], 0);
        gsel_assign_one(on, x, 0);
        gsel_focus_one(on, taking, x, 0);
        log_ratio += gsel_log_ratio_of_one(on, x, 0, sign * from.weights[x]);
    }
    transfer(from, to, groups, sign);
    log_ratio += log_prior(self, from, to);

    bool accepted = log(gsel_rng_uniform(self->block->rng)) < log_ratio;
    if (!accepted)
        transfer(to, from, groups, sign);
    GSEL_FOR_GROUPS (x, groups) {
        if (!accepted)
            gsel_focus_one(on, giving, x, 0);
        gsel_assign_one(on, x, (accepted ? to : from).weights[x]);
    }
    return accepted;
}

static double inclusion(const node *self, int source, int group)
{
    return gsel_selection_inclusion(self->selection, self->block->step->chain_block,
                                    self->first_term + source, group);
}

/* Returns the variable that took an edge, or -1. Every condition for trying holds after a swap if
 * it held before. */
static int try_pair(const node *self, gsel_correlated_pair pair)
{
    const uint64_t *patterns = self->terms.pattern;
    gsel_rng *rng = self->block->rng;
    int a = pair.first, b = pair.second;
    uint64_t groups = patterns[a] | patterns[b];
    if (!self->selection->prior.of->learns)
        groups &= UINT64_C(1) << gsel_rng_below(rng, self->selection->q);
    if (!(patterns[a] & groups) == !(patterns[b] & groups))
        return -1;
    int group = __builtin_ctzll(groups);
    double rarer = GSEL_MIN(inclusion(self, a, group), inclusion(self, b, group));
    if (fabsf(pair.correlation) < NEAR_COPY && gsel_rng_uniform(rng) > TRIES_PER_INCLUSION * rarer)
        return -1;
    int giver = patterns[a] & groups ? a : b, taker = a + b - giver;
    return try_swap(self, giver, taker, groups, copysignf(1, pair.correlation)) ? taker : -1;
}

static void mark_pairs(const gsel_correlated_pairs *correlated, size_t variable, uint64_t *marked)
{
    for (int i = correlated->starts[variable]; i < correlated->starts[variable + 1]; i++)
        gsel_bitset_add(marked, correlated->places[i]);
}

/* The pairs are tried in order. Those with no edge at either end need not be looked at. */
void gsel_swap_sources(const gsel_correlated_pairs *correlated, const gsel_selection *selection,
                       const gsel_block *block, int place)
{
    size_t first_term = (size_t)place * selection->columns,
           words = gsel_bitset_words(correlated->count);
    node self = {selection, block, first_term,
                 gsel_term_at(block->states, selection->q, first_term)};
    int own = gsel_block_column(selection, block->step->block) + place;
    uint64_t marked[GSEL_MAX_VARIABLES * GSEL_PAIRS_PER_VARIABLE / 64 + 1];
    memset(marked, 0, words * sizeof *marked);
    GSEL_FOR_OCCUPIED (source, self.terms, selection->columns)
        mark_pairs(correlated, source, marked);
    for (int i = -1; (i = gsel_bitset_next(marked, words, i + 1)) >= 0;) {
        gsel_correlated_pair pair = correlated->pairs[i];
        int taker = pair.first == own || pair.second == own ? -1 : try_pair(&self, pair);
        if (taker >= 0)
            mark_pairs(correlated, taker, marked);
    }
}
