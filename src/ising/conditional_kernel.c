#include "ising/conditional.h"

#include "base/bitset.h"
#include "ising/by_class.h"
#include "ising/by_row.h"

/* A change of weight turns about a pivot, so that the intercept need not follow. The best pivot is
 * the column's mean under the logistic weights. Each outcome's rows weigh about as much as the
 * other outcome is frequent, which gives one that depends on the data alone, as the moves require.
 */
static void weigh_outcomes(gsel_conditional *self)
{
    double rows = self->rows + 1e-9, negatives = rows - self->positives;
    double of_positive = negatives / (rows * (self->positives + 1));
    double of_negative = self->positives / (rows * (negatives + 1));
    self->pivot_per_one = of_negative + (of_positive + of_negative) / rows;
    self->pivot_per_positive_one = of_positive - of_negative;
}

static void load(gsel_conditional *self)
{
    self->rows = gsel_bitset_count(self->included, self->words);
    self->positives = gsel_bitset_count(self->positive, self->words);
    self->loaded = true;
    weigh_outcomes(self);
    self->by_class = self->count <= self->most_split;
    if (self->by_class)
        split_into_classes(self);
    else
        split_into_rows(self);
}

static void focus(void *context, int group, int slot, double current)
{
    gsel_conditional *self = (gsel_conditional *)context + group;
    if (!self->loaded)
        load(self);
    const uint64_t *column = column_of(self, slot);
    int positive_ones = gsel_bitset_overlap(self->positive, column, self->words);
    int ones = self->by_class ? count_by_class(self, column, self->ones)
                              : gsel_bitset_overlap(self->included, column, self->words);
    bool intercept = slot == GSEL_INTERCEPT_SLOT;
    self->slot = slot;
    self->current = current;
    self->pivot =
        intercept ? 0 : self->pivot_per_one * ones + self->pivot_per_positive_one * positive_ones;
    self->statistic = positive_ones - self->pivot * self->positives;
    self->intercept_drift = intercept ? 1 : gsel_conditional_centre(self, slot) - self->pivot;
}

static gsel_slope slope(void *context, int group, double weight)
{
    const gsel_conditional *self = (gsel_conditional *)context + group;
    double change = weight - self->current, drift = self->intercept_drift;
    moments sums;
    if (change == 0) {
        sums = self->by_class ? moments_of_classes(self, NULL) : moments_of_rows(self, NULL);
    } else {
        factors by = factors_of(self, change);
        sums = self->by_class ? moments_of_classes(self, &by) : moments_of_rows(self, &by);
    }
    double pull = self->intercept_precision * drift;
    return (gsel_slope){self->statistic - vsum(sums.first) -
                            pull * (*self->intercept + change * drift),
                        vsum(sums.second) + pull * drift};
}

/* The prior is cut off where single-precision odds would give out and a weight could run away. */
static const double LARGEST_WEIGHT = 40, EXCLUDED = -1e4;

static double log_ratio(void *context, int group, double weight)
{
    if (fabs(weight) > LARGEST_WEIGHT)
        return EXCLUDED * fabs(weight);
    const gsel_conditional *self = (gsel_conditional *)context + group;
    double change = weight - self->current, shift = change * self->intercept_drift, growth;
    factors by = factors_of(self, change);
    if (self->rows < MOST_ROUNDED_ROWS && fabs(change) < LONGEST_PRODUCT_STEP) {
        growth = self->by_class ? growth_of_classes(self, &by, NULL) : growth_by_product(self, &by);
    } else {
        factors less_1 = factors_less_1(self, change);
        growth = self->by_class ? growth_of_classes(self, &by, &less_1)
                                : growth_of_rows(self, &by, &less_1);
    }
    return change * self->statistic - growth -
           self->intercept_precision * shift * (*self->intercept + shift / 2);
}

/* Returns whether the set of neighbours changed. */
static bool record_weight(gsel_conditional *self, float weight)
{
    int place = 0;
    while (place < self->count && self->neighbours[place].slot != self->slot)
        place++;
    bool joins = place == self->count;
    self->count += joins - (weight == 0);
    self->neighbours[place] =
        weight == 0 ? self->neighbours[self->count] : (gsel_neighbour){self->slot, weight};
    return joins || weight == 0;
}

static void assign(void *context, int group, double weight)
{
    gsel_conditional *self = (gsel_conditional *)context + group;
    double change = weight - self->current;
    *self->intercept = (float)(*self->intercept + change * self->intercept_drift);
    bool regrouped = self->slot != GSEL_INTERCEPT_SLOT && record_weight(self, (float)weight);
    if (regrouped && self->by_class) {
        self->loaded = false;
        return;
    }
    factors by = factors_of(self, change);
    if (self->by_class)
        scale_classes(self, &by);
    else
        scale_rows(self, &by);
}

gsel_regressions GSEL_KERNEL(gsel_conditional_regressions)(gsel_conditional *groups)
{
    return (gsel_regressions){groups, false, focus, slope, log_ratio, assign};
}
