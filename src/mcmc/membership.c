#include "mcmc/membership.h"

#include <string.h>

#include "base/bitset.h"
#include "base/numeric.h"
#include "mcmc/selection_state.h"
#include "mcmc/sharing_counts.h"

/* Of a piece; enough to refuse any trial, and small enough to sum in fixed point. */
static const double LOWEST_LOG_RATIO = -1e4;

typedef struct trial {
    const gsel_selection *selection;
    const gsel_regressions *regressions;
    gsel_slot slots;
    int group;
    uint64_t *changes; /* the slots where the group would gain or lose the weight */
} trial;

static trial trial_of(const gsel_selection *selection, const gsel_step *step,
                      const gsel_regressions *regressions, int group)
{
    return (trial){selection, regressions, gsel_selection_slot(selection, step->piece, 0), group,
                   gsel_changes_of(selection, step->piece)};
}

/* Returns the weight that the group would have if it were switched. */
static float focus(const trial *self, size_t index)
{
    gsel_slot slot = gsel_slot_at(self->slots, self->selection->q, index);
    float current = slot.weights[self->group];
    gsel_focus_one(self->regressions, self->selection->ends[index], self->group, current);
    return current != 0 ? 0 : gsel_slot_weight_on_offer(slot, self->group);
}

static void assign(const trial *self, size_t index, float weight)
{
    gsel_slot slot = gsel_slot_at(self->slots, self->selection->q, index);
    gsel_assign_one(self->regressions, self->group, weight);
    *slot.pattern ^= UINT64_C(1) << self->group;
    slot.weights[self->group] = weight;
    slot.atoms[self->group] = weight != 0;
}

static void switch_changes(const trial *self)
{
    size_t words = gsel_bitset_words(self->selection->slots);
    for (int index = -1; (index = gsel_bitset_next(self->changes, words, index + 1)) >= 0;)
        assign(self, index, focus(self, index));
}

/* The log of the slot's mass with the group as a member over that with it outside. */
static double weigh_slot(const trial *self, const gsel_sharing *sharing, bool joins, size_t index,
                         gsel_rng *rng)
{
    int x = self->group;
    gsel_slot slot = gsel_slot_at(self->slots, sharing->q, index);
    double density = sharing->densities[x], dropout = sharing->dropout;
    bool has_edge = slot.weights[x] != 0;
    if (gsel_slot_weight_on_offer(slot, x) == 0)
        return !has_edge       ? log(dropout / (1 - density))
               : slot.atoms[x] ? -LOWEST_LOG_RATIO
                               : log((1 - dropout) * sharing->atom_shares[0] / density);

    float other = focus(self, index);
    double log_ratio = gsel_log_ratio_of_one(self->regressions, x, slot.weights[x], other);
    double log_odds = log((1 - dropout) * sharing->atom_shares[1] / dropout) +
                      (has_edge ? -log_ratio : log_ratio);
    if (joins ? gsel_rng_uniform(rng) < gsel_logistic(log_odds) : has_edge) {
        assign(self, index, other);
        gsel_bitset_add(self->changes, index);
    }
    return log(dropout / (1 - density)) + gsel_softplus(log_odds);
}

/* Leaving retraces joining, so it takes the slots in the opposite order. */
void gsel_membership_weigh(const gsel_selection *selection, const gsel_step *step,
                           const gsel_regressions *regressions, const uint32_t *slots, size_t count,
                           int64_t *counts)
{
    const gsel_sharing *sharing = &gsel_learned_of(selection, step->chain)->sharing;
    trial self = trial_of(selection, step, regressions, sharing->trial_group);
    bool joins = !(sharing->members[sharing->trial_family] >> self.group & 1);
    double log_ratio = 0;
    for (size_t i = 0; i < count && log_ratio > LOWEST_LOG_RATIO; i++)
        log_ratio +=
            (joins ? 1 : -1) * weigh_slot(&self, sharing, joins, slots[joins ? i : count - 1 - i],
                                          gsel_selection_rng(selection, step->piece));
    counts[TRIAL_LOG_RATIO] +=
        gsel_fixed(fmin(fmax(log_ratio, LOWEST_LOG_RATIO), -LOWEST_LOG_RATIO));
    counts[TRIAL_CHANGES] += gsel_bitset_count(self.changes, gsel_bitset_words(selection->slots));
    switch_changes(&self);
}

void gsel_membership_settle(const gsel_selection *selection, const gsel_step *step,
                            const gsel_regressions *regressions)
{
    int group = gsel_learned_of(selection, step->chain)->sharing.moved_group;
    trial self = trial_of(selection, step, regressions, group);
    if (group >= 0)
        switch_changes(&self);
    memset(self.changes, 0, gsel_bitset_words(selection->slots) * sizeof *self.changes);
}
