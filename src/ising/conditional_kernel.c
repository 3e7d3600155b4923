#include "ising/conditional.h"

#include "base/bitset.h"
#include "base/vector.h"

/* A product of four rows' likelihood ratios stays in range up to this change of the predictor, and
 * its rounding errors stay negligible up to this many rows. Otherwise logarithms are summed. */
static const double LONGEST_PRODUCT_STEP = 20, MOST_PRODUCT_ROWS = 2e5;

GSEL_INLINE vint lane_numbers(void)
{
    vint numbers;
    for (int lane = 0; lane < GSEL_LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

/* All ones in lane i if bit i is set. */
GSEL_INLINE vint lane_mask(uint64_t bits)
{
    vint lane_bits = ((vint){0} + 1) << lane_numbers();
    return (((vint){0} + (int32_t)(uint32_t)bits) & lane_bits) == lane_bits;
}

GSEL_INLINE vfloat masked(vint mask, float value)
{
    return (vfloat)(mask & (vint)vsplat(value));
}

GSEL_INLINE void expand(const uint64_t *set, size_t words, float *values)
{
    for (size_t word = 0; word < words; word++) {
#pragma GCC unroll 16
        for (int bit = 0; bit < 64; bit += GSEL_LANES)
            vstore(values + 64 * word + bit, masked(lane_mask(set[word] >> bit), 1));
    }
}

GSEL_INLINE const uint64_t *column_of(const gsel_conditional *self, int slot)
{
    return slot == GSEL_INTERCEPT_SLOT ? self->included : self->columns + slot * self->words;
}

/* A cell without rows gets probability 0, and then adds nothing to any sum. */
GSEL_INLINE void fit_cells(gsel_conditional *self, size_t at, vfloat predictor, vint has_rows)
{
    vfloat odds = (vfloat)((vint)vexp(predictor) & has_rows), unfitted = 1 / (1 + odds);
    vstore(self->fitted + at, odds * unfitted);
    vstore(self->unfitted + at, unfitted);
}

/* Counts each class's rows in `set`, four classes at a time, and returns the total. */
GSEL_INLINE int count_by_class(const gsel_conditional *self, const uint64_t *set, float *counts)
{
    typedef int32_t int_quad __attribute__((vector_size(16)));
    typedef float float_quad __attribute__((vector_size(16)));
    const uint64_t *rows = self->class_rows;
    int total = 0;
    for (size_t first = 0; first < self->classes; first += 4) {
        int sums[4] = {0};
        for (size_t word = 0; word < self->words; word++, rows += 4) {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                sums[i] += __builtin_popcountll(rows[i] & set[word]);
        }
        float_quad quad =
            __builtin_convertvector(((int_quad){sums[0], sums[1], sums[2], sums[3]}), float_quad);
        memcpy(counts + first, &quad, sizeof quad);
        total += sums[0] + sums[1] + sums[2] + sums[3];
    }
    return total;
}

/* Bit i of a class's number is the value of neighbour i. */
static void split_into_classes(gsel_conditional *self)
{
    size_t words = self->words, classes = 4;
    uint64_t *rows = self->class_rows;
    const uint64_t *low =
        column_of(self, self->count > 0 ? self->neighbours[0].slot : GSEL_INTERCEPT_SLOT);
    const uint64_t *high =
        column_of(self, self->count > 1 ? self->neighbours[1].slot : GSEL_INTERCEPT_SLOT);
    for (size_t word = 0; word < words; word++) {
        uint64_t without = self->included[word] & ~high[word],
                 with = self->included[word] & high[word];
        rows[4 * word] = without & ~low[word];
        rows[4 * word + 1] = without & low[word];
        rows[4 * word + 2] = with & ~low[word];
        rows[4 * word + 3] = with & low[word];
    }
    for (int i = 2; i < self->count; i++, classes *= 2) {
        const uint64_t *column = column_of(self, self->neighbours[i].slot);
        for (uint64_t *quad = rows; quad < rows + classes * words;) {
            for (size_t word = 0; word < words; word++, quad += 4) {
#pragma omp simd
                for (int j = 0; j < 4; j++) {
                    quad[classes * words + j] = quad[j] & column[word];
                    quad[j] &= ~column[word];
                }
            }
        }
    }
    self->classes = classes;
    self->cells = gsel_round_up(classes, GSEL_LANES);
    vstore(self->ones, vsplat(0));
    vstore(self->sizes, vsplat(0));
    count_by_class(self, self->included, self->sizes);

    float base = (float)gsel_conditional_offset(self);
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat predictor = vsplat(base);
        for (int i = 0; i < self->count; i++)
            predictor +=
                masked(((lane_numbers() + (int)at) & 1 << i) != 0, self->neighbours[i].weight);
        fit_cells(self, at, predictor, (vint){0} - 1);
    }
}

static void split_into_rows(gsel_conditional *self)
{
    enum { PARTS = 64 / GSEL_LANES };
    float base = (float)gsel_conditional_offset(self);
    self->cells = 64 * self->words;
    for (size_t word = 0; word < self->words; word++) {
        vfloat predictors[PARTS];
        for (int part = 0; part < PARTS; part++)
            predictors[part] = vsplat(base);
        for (int i = 0; i < self->count; i++) {
            uint64_t bits = self->columns[self->neighbours[i].slot * self->words + word];
#pragma GCC unroll 16
            for (int part = 0; part < PARTS; part++)
                predictors[part] +=
                    masked(lane_mask(bits >> part * GSEL_LANES), self->neighbours[i].weight);
        }
        for (int part = 0; part < PARTS; part++)
            fit_cells(self, 64 * word + part * GSEL_LANES, predictors[part],
                      lane_mask(self->included[word] >> part * GSEL_LANES));
    }
}

static void split(gsel_conditional *self)
{
    self->by_class = self->count <= self->most_split;
    if (self->by_class)
        split_into_classes(self);
    else
        split_into_rows(self);
}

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
    split(self);
}

static void focus(void *context, int group, int slot, double current)
{
    gsel_conditional *self = (gsel_conditional *)context + group;
    if (!self->loaded)
        load(self);
    const uint64_t *column = column_of(self, slot);
    int ones, positive_ones = gsel_bitset_overlap(self->positive, column, self->words);
    if (self->by_class) {
        ones = count_by_class(self, column, self->ones);
    } else {
        expand(column, self->words, self->ones);
        ones = gsel_bitset_overlap(self->included, column, self->words);
    }
    bool intercept = slot == GSEL_INTERCEPT_SLOT;
    self->slot = slot;
    self->current = current;
    self->pivot =
        intercept ? 0 : self->pivot_per_one * ones + self->pivot_per_positive_one * positive_ones;
    self->statistic = positive_ones - self->pivot * self->positives;
    self->intercept_drift = intercept ? 1 : gsel_conditional_centre(self, slot) - self->pivot;
}

/* What a change of weight multiplies the odds by, in rows with a 1 and in rows with a 0. */
typedef struct factors {
    vfloat one, zero;
    vfloat one_less_1, zero_less_1; /* exact even for a tiny change, as large samples need */
} factors;

GSEL_INLINE factors factors_of(const gsel_conditional *self, double change)
{
    vfloat x = masked(lane_numbers() == 0, (float)(change * (1 - self->pivot))) +
               masked(lane_numbers() == 1, (float)(-change * self->pivot));
    vfloat power = vexp(x);
    vfloat series = x + x * x * (0.5f + x * (1.0f / 6 + x * (1.0f / 24 + x * (1.0f / 120))));
    vfloat less_1 = vselect(vabs(x) < 0.1f, series, power - 1);
    return (factors){vsplat(power[0]), vsplat(power[1]), vsplat(less_1[0]), vsplat(less_1[1])};
}

GSEL_INLINE vfloat factor_in(const factors *by, vfloat value)
{
    return value * by->one + (by->zero - value * by->zero);
}

typedef struct moments {
    vfloat first, second;
} moments;

/* Adds `rows` rows whose column lies `distance` from the pivot and whose odds have been scaled. */
GSEL_INLINE void add_moments(moments *sums, vfloat rows, vfloat distance, vfloat fitted,
                             vfloat unfitted, bool scaled)
{
    vfloat inverse = scaled ? 1 / (fitted + unfitted) : vsplat(1);
    vfloat first = rows * distance * fitted * inverse;
    sums->first += first;
    sums->second += first * (distance * unfitted * inverse);
}

GSEL_INLINE moments moments_at(const gsel_conditional *self, double change, bool scaled)
{
    factors by = scaled ? factors_of(self, change) : (factors){.one = vsplat(1), .zero = vsplat(1)};
    float pivot = (float)self->pivot;
    moments sums = {{0}, {0}};
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat fitted = vload(self->fitted + at), unfitted = vload(self->unfitted + at);
        vfloat ones = vload(self->ones + at);
        if (self->by_class) {
            add_moments(&sums, ones, vsplat(1 - pivot), fitted * by.one, unfitted, scaled);
            add_moments(&sums, vload(self->sizes + at) - ones, vsplat(-pivot), fitted * by.zero,
                        unfitted, scaled);
        } else {
            add_moments(&sums, vsplat(1), ones - pivot,
                        scaled ? fitted * factor_in(&by, ones) : fitted, unfitted, scaled);
        }
    }
    return sums;
}

static gsel_slope slope(void *context, int group, double weight)
{
    const gsel_conditional *self = (gsel_conditional *)context + group;
    double change = weight - self->current, drift = self->intercept_drift;
    moments sums = change == 0 ? moments_at(self, 0, false) : moments_at(self, change, true);
    double pull = self->intercept_precision * drift;
    return (gsel_slope){self->statistic - vsum(sums.first) -
                            pull * (*self->intercept + change * drift),
                        vsum(sums.second) + pull * drift};
}

/* log(unfitted + fitted * factor), to relative precision when that is near log 1. */
GSEL_INLINE vfloat log_growth(vfloat fitted, vfloat unfitted, vfloat factor, vfloat factor_less_1)
{
    vfloat excess = fitted * factor_less_1, rounded = 1 + excess;
    vint small = vabs(excess) < 0.25f;
    return vlog(vselect(small, rounded, unfitted + fitted * factor)) +
           (vfloat)(small & (vint)(excess - (rounded - 1)));
}

static double growth_of_classes(const gsel_conditional *self, const factors *by)
{
    vfloat sum = {0};
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat fitted = vload(self->fitted + at), unfitted = vload(self->unfitted + at);
        vfloat ones = vload(self->ones + at), zeros = vload(self->sizes + at) - ones;
        sum += ones * log_growth(fitted, unfitted, by->one, by->one_less_1) +
               zeros * log_growth(fitted, unfitted, by->zero, by->zero_less_1);
    }
    return vsum(sum);
}

static double growth_of_rows(const gsel_conditional *self, const factors *by)
{
    double total = 0;
    for (size_t start = 0; start < self->cells; start += 64) {
        vfloat sum = {0};
        for (size_t at = start; at < start + 64; at += GSEL_LANES) {
            vint one = vload(self->ones + at) > 0;
            sum += log_growth(vload(self->fitted + at), vload(self->unfitted + at),
                              vselect(one, by->one, by->zero),
                              vselect(one, by->one_less_1, by->zero_less_1));
        }
        total += vsum(sum);
    }
    return total;
}

/* The same from one logarithm, of a running product whose exponent is kept apart. */
static double growth_by_product(const gsel_conditional *self, const factors *by)
{
    vfloat mantissas = vsplat(1);
    vint exponents = {0};
    for (size_t start = 0; start < self->cells; start += 4 * GSEL_LANES) {
        vfloat terms[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            size_t at = start + i * GSEL_LANES;
            terms[i] = vload(self->unfitted + at) +
                       vload(self->fitted + at) * factor_in(by, vload(self->ones + at));
        }
        vint product = (vint)(mantissas * ((terms[0] * terms[1]) * (terms[2] * terms[3])));
        exponents += (product >> 23) - 127;
        mantissas = (vfloat)((product & 0x7fffff) | (vint)vsplat(1));
    }
    return vsum(vlog(mantissas)) + M_LN2 * vsum(__builtin_convertvector(exponents, vfloat));
}

static double log_ratio(void *context, int group, double weight)
{
    const gsel_conditional *self = (gsel_conditional *)context + group;
    double change = weight - self->current, shift = change * self->intercept_drift, growth;
    factors by = factors_of(self, change);
    if (self->by_class)
        growth = growth_of_classes(self, &by);
    else if (fabs(change) < LONGEST_PRODUCT_STEP && self->rows < MOST_PRODUCT_ROWS)
        growth = growth_by_product(self, &by);
    else
        growth = growth_of_rows(self, &by);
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
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat factor = vselect(vload(self->ones + at) > 0, by.one, by.zero);
        vfloat fitted = vload(self->fitted + at) * factor, unfitted = vload(self->unfitted + at);
        vfloat inverse = 1 / (fitted + unfitted);
        vstore(self->fitted + at, fitted * inverse);
        vstore(self->unfitted + at, unfitted * inverse);
    }
}

gsel_regressions GSEL_KERNEL(gsel_conditional_regressions)(gsel_conditional *groups)
{
    return (gsel_regressions){groups, false, focus, slope, log_ratio, assign};
}
