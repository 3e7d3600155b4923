#include "prior/membership.h"

#include <string.h>

#include "base/bitset.h"

/* Of a block; enough to refuse any trial, and small enough to sum in fixed point. */
static const double LOWEST_LOG_RATIO = -1e4;

static gsel_term_state state_of(gsel_trial trial, size_t index)
{
    return gsel_term_at(trial.block->states, trial.prior->q, index);
}

/* Returns the weight that the group would have if it were switched. */
static float focus(gsel_trial trial, int group, size_t index)
{
    gsel_term_state term = state_of(trial, index);
    float current = term.weights[group];
    gsel_focus_one(&trial.block->regressions, trial.block->terms[index], group, current);
    return current != 0 ? 0 : gsel_first_shared_weight(term, group);
}

static void assign(gsel_trial trial, int group, size_t index, float weight)
{
    gsel_term_state term = state_of(trial, index);
    gsel_assign_one(&trial.block->regressions, group, weight);
    *term.pattern ^= UINT64_C(1) << group;
    term.weights[group] = weight;
    term.labels[group] = weight != 0 ? GSEL_FIRST_SHARED : GSEL_OWN;
}

static void switch_changes(gsel_trial trial, int group)
{
    size_t words = gsel_bitset_words(trial.block->count);
    for (int index = -1; (index = gsel_bitset_next(trial.changes, words, index + 1)) >= 0;)
        assign(trial, group, index, focus(trial, group, index));
}

/* The log of a factor of (17): the term's mass with the group as a member over that with it
 * outside. */
static double weigh_term(gsel_trial trial, bool joins, size_t index)
{
    const gsel_learned *prior = trial.prior;
    int x = prior->trial_group;
    gsel_term_state term = state_of(trial, index);
    double drops_out = gsel_learned_absent_chance(prior, GSEL_MEMBER, x);
    double if_absent = drops_out / gsel_learned_absent_chance(prior, GSEL_OUTSIDER, x);
    bool has_edge = term.weights[x] != 0;
    if (gsel_first_shared_weight(term, x) == 0) {
        if (has_edge && term.labels[x] != GSEL_OWN) /* which no outsider can have */
            return -LOWEST_LOG_RATIO;
        return log(!has_edge ? if_absent
                             : gsel_learned_edge_chance(prior, GSEL_MEMBER, x, GSEL_OWN) /
                                   gsel_learned_edge_chance(prior, GSEL_OUTSIDER, x, GSEL_OWN));
    }

    float other = focus(trial, x, index);
    double log_ratio = gsel_log_ratio_of_one(&trial.block->regressions, x, term.weights[x], other);
    double log_odds =
        log(gsel_learned_edge_chance(prior, GSEL_MEMBER, x, GSEL_FIRST_SHARED) / drops_out) +
        (has_edge ? -log_ratio : log_ratio);
    if (joins ? gsel_rng_uniform(trial.block->rng) < gsel_logistic(log_odds) : has_edge) {
        assign(trial, x, index, other);
        gsel_bitset_add(trial.changes, index);
    }
    return log(if_absent) + gsel_softplus(log_odds);
}

/* Leaving retraces joining, so it takes the terms in the opposite order. */
void gsel_membership_weigh(gsel_trial trial, const uint32_t *terms, size_t count,
                           gsel_term_counts *counts)
{
    const gsel_learned *prior = trial.prior;
    bool joins = !gsel_learned_is_member(prior, prior->trial_set, prior->trial_group);
    double log_ratio = 0;
    for (size_t i = 0; i < count && log_ratio > LOWEST_LOG_RATIO; i++)
        log_ratio += joins ? weigh_term(trial, true, terms[i])
                           : -weigh_term(trial, false, terms[count - 1 - i]);
    counts->trial_log_ratio +=
        gsel_fixed(fmin(fmax(log_ratio, LOWEST_LOG_RATIO), -LOWEST_LOG_RATIO));
    counts->trial_changes +=
        gsel_bitset_count(trial.changes, gsel_bitset_words(trial.block->count));
    switch_changes(trial, prior->trial_group);
}

void gsel_membership_settle(gsel_trial trial)
{
    if (trial.prior->moved_group >= 0)
        switch_changes(trial, trial.prior->moved_group);
    memset(trial.changes, 0, gsel_bitset_words(trial.block->count) * sizeof *trial.changes);
}
