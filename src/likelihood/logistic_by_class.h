/* Regressions whose rows are gathered into classes. Rows are counted lane by lane. All the other
 * arithmetic takes one class at a time, in every lane at once. For logistic_regressions_kernel.c
 * only. */
#ifndef GSEL_LIKELIHOOD_LOGISTIC_BY_CLASS_H
#define GSEL_LIKELIHOOD_LOGISTIC_BY_CLASS_H

#include "likelihood/logistic_cells.h"

/* Each neighbour splits every class. The part that has a 1 is kept only if it has rows, which for
 * rare items leaves few classes. */
GSEL_INLINE void gather_classes(gsel_logistic_node *self, size_t words)
{
    uint64_t *rows = self->class_rows;
    gsel_class *classes = self->classes;
    int count = 1;
    FOR_EACH_WORD (word, words)
        rows[word] = self->response->included[word];
    classes[0] = (gsel_class){0, self->response->rows};
    for (int i = 0; i < self->count; i++) {
        const uint64_t *column = column_of(self, i);
        for (int c = 0, earlier = count; c < earlier; c++) {
            uint64_t *without = rows + c * words, *with = rows + count * words;
            int ones = count_ones(without, column, words);
#pragma omp simd
            for (size_t word = 0; word < words; word++) {
                with[word] = without[word] & column[word];
                without[word] &= ~column[word];
            }
            classes[count] = (gsel_class){classes[c].number | 1 << i, ones};
            classes[c].size -= ones;
            count += ones > 0;
        }
    }
    self->class_count = count;
}

static void gather(gsel_logistic_node *self)
{
    WITH_UNROLLED_WORDS(self->words, gather_classes, self);
    self->gathered = true;
}

/* Takes the classes from the memo, or else starts it afresh. */
static void recall_classes(gsel_logistic_node *self)
{
    gsel_memo *memo = self->memo;
    bool same = memo->count == self->count;
    for (int i = 0; i < self->count; i++) {
        same &= memo->sources[i] == self->neighbours[i].source;
        memo->sources[i] = self->neighbours[i].source;
    }
    memo->count = self->count;
    self->gathered = false;
    if (same) {
        self->class_count = memo->class_count;
        memcpy(self->classes, memo->classes, self->class_count * sizeof(gsel_class));
        return;
    }
    gather(self);
    memo->class_count = self->class_count;
    memcpy(memo->classes, self->classes, self->class_count * sizeof(gsel_class));
    memset(memo->known, 0, gsel_bitset_words(memo->p) * sizeof(uint64_t));
}

static inline void split_into_classes(gsel_logistic_node *self)
{
    if (self->memo)
        recall_classes(self);
    else
        gather(self);
}

/* The focused column's ones in each class. */
static const int32_t *recall_ones(gsel_logistic_node *self, const uint64_t *column)
{
    int32_t *ones = self->memo->ones + self->source * self->class_count;
    if (gsel_bitset_has(self->memo->known, self->source))
        return ones;
    if (!self->gathered)
        gather(self);
    for (int c = 0; c < self->class_count; c++)
        ones[c] = count_ones(self->class_rows + c * self->words, column, self->words);
    gsel_bitset_add(self->memo->known, self->source);
    return ones;
}

/* Stands for the bit of a focused column that is no neighbour: no class's number has all bits. */
enum { NO_NEIGHBOUR = -1 };

/* Enters one lane's neighbours and classes. The intercept and the neighbours are the same in all
 * rows of a class, and need no counting. */
GSEL_INLINE void tally_lane(gsel_class_tally *tally, int lane, gsel_logistic_node *self,
                            const uint64_t *restrict column, size_t words)
{
    const gsel_class *classes = self->classes;
    const uint64_t *rows = self->class_rows;
    int count = self->class_count;
    bool counted = self->place == self->count && self->source != GSEL_INTERCEPT;
    tally->focused_bit[lane] =
        counted ? NO_NEIGHBOUR : (self->source != GSEL_INTERCEPT) << self->place;
    tally->offset[lane] = self->offset;
    for (int i = 0; i < self->count; i++)
        tally->weights[i][lane] = self->neighbours[i].weight;
    if (!counted) {
        for (int c = 0; c < count; c++)
            tally->classes[classes[c].number].rows[lane] = classes[c].size;
    } else if (self->memo) {
        const int32_t *ones = recall_ones(self, column);
        for (int c = 0; c < count; c++) {
            tally->classes[classes[c].number].rows[lane] = classes[c].size;
            tally->classes[classes[c].number].ones[lane] = ones[c];
        }
    } else {
        for (int c = 0; c < count; c++) {
            gsel_class own = classes[c];
            tally->classes[own.number].rows[lane] = own.size;
            tally->classes[own.number].ones[lane] = count_ones(rows + c * words, column, words);
        }
    }
}

/* Reads a vector of counts, and leaves zeros for the next tally. */
GSEL_INLINE vint take_counts(int32_t *counts)
{
    vint taken;
    memcpy(&taken, counts, sizeof taken);
    memset(counts, 0, sizeof taken);
    return taken;
}

/* Turns the tally of lanes that have up to this many neighbours into the focus's classes. Returns
 * each lane's number of ones. */
static inline vint fit_classes(gsel_class_tally *tally, int neighbours, gsel_focus *focus)
{
    vint all_ones = {0}, bit;
    memcpy(&bit, tally->focused_bit, sizeof bit);
    vfloat predictors[1 << GSEL_MOST_SPLIT];
    predictors[0] = vload(tally->offset);
    gsel_fitted_class *next = focus->classes;
    for (int number = 0; number < 1 << neighbours; number++) {
        if (number > 0)
            predictors[number] =
                predictors[number & (number - 1)] + vload(tally->weights[__builtin_ctz(number)]);
        vint rows = take_counts(tally->classes[number].rows);
        vint ones = take_counts(tally->classes[number].ones) | (rows & ((bit & number) == bit));
        if (!vlanes_of(rows != 0))
            continue;
        vfloat odds = vexp(predictors[number]), unfitted = 1 / (1 + odds);
        vstore(next->fitted, odds * unfitted);
        vstore(next->unfitted, unfitted);
        vstore(next->ones, vfloat_of(ones));
        vstore(next->zeros, vfloat_of(rows - ones));
        next++;
        all_ones += ones;
    }
    focus->class_count = (int)(next - focus->classes);
    return all_ones;
}

GSEL_INLINE void add_moments(vfloat rows, vfloat for_one, vfloat for_zero, vfloat *mean,
                             vfloat *variance)
{
    vfloat inverse = 1 / (for_one + for_zero), expected = rows * for_one * inverse;
    *mean += expected;
    *variance += expected * (for_zero * inverse);
}

GSEL_INLINE void moments_of_classes(const gsel_focus *focus, factors by, vfloat sums[MOMENTS])
{
    for (int c = 0; c < focus->class_count; c++) {
        const gsel_fitted_class *own = &focus->classes[c];
        vfloat fitted = vload(own->fitted), unfitted = vload(own->unfitted);
        add_moments(vload(own->ones), fitted * by.one, unfitted, &sums[ONES_MEAN],
                    &sums[ONES_VARIANCE]);
        add_moments(vload(own->zeros), fitted * by.zero, unfitted, &sums[MEAN], &sums[VARIANCE]);
    }
    sums[MEAN] += sums[ONES_MEAN];
    sums[VARIANCE] += sums[ONES_VARIANCE];
}

/* The growth of the log normalising constant. `less_1` is NULL for a small sample. */
GSEL_INLINE vfloat growth_of_classes(const gsel_focus *focus, factors by, const factors *less_1)
{
    vfloat of_ones = {0}, of_zeros = {0};
    for (int c = 0; c < focus->class_count; c++) {
        const gsel_fitted_class *own = &focus->classes[c];
        vfloat fitted = vload(own->fitted), unfitted = vload(own->unfitted);
        of_ones += vload(own->ones) * (less_1 ? log_growth(fitted, unfitted, by.one, less_1->one)
                                              : vlog(unfitted + fitted * by.one));
        of_zeros +=
            vload(own->zeros) * (less_1 ? log_growth(fitted, unfitted, by.zero, less_1->zero)
                                        : vlog(unfitted + fitted * by.zero));
    }
    return of_ones + of_zeros;
}

#endif
