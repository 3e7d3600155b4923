/* A regression whose cells are classes of rows, each divided by the focused column: cell 2c has
 * the ones of class c, and the next its zeros. For logistic_regressions_kernel.c only. */
#ifndef GSEL_LIKELIHOOD_LOGISTIC_BY_CLASS_H
#define GSEL_LIKELIHOOD_LOGISTIC_BY_CLASS_H

#include "likelihood/logistic_cells.h"

GSEL_INLINE vint cells_of_ones(void)
{
    return (vlane_numbers() & 1) == 0;
}

/* The cells from `at` on whose class has a 1 for this neighbour. */
GSEL_INLINE vint cells_with(size_t at, int place)
{
    return ((vlane_numbers() + (int)at) & 2 << place) != 0;
}

GSEL_INLINE vfloat sizes_of_cells(const gsel_logistic_node *self, size_t at)
{
    return vfloat_of((vint)vload((const float *)self->sizes + at));
}

/* Sets the sizes of the cells, and returns the number of zeros. The intercept and the neighbours
 * are the same in all rows of a class, and need no counting. */
GSEL_INLINE int divide_classes(gsel_logistic_node *self, const uint64_t *restrict column,
                               size_t words)
{
    const uint64_t *rows = self->class_rows;
    const int32_t *class_sizes = self->class_sizes;
    int32_t *restrict sizes = self->sizes, total = 0;
    size_t classes = self->classes, bit = self->place < self->count ? 1u << self->place : 0;
    bool counted = !bit && self->source != GSEL_INTERCEPT;
    for (size_t first = 0; first < classes; first += 4) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            size_t c = first + i;
            int zeros = counted ? count_zeros(rows + c * words, column, words)
                                : class_sizes[c] * ((c & bit) != bit);
            sizes[2 * c] = class_sizes[c] - zeros;
            total += sizes[2 * c + 1] = zeros;
        }
    }
    return total;
}

/* Bit i of a class's number is the value of neighbour i. */
GSEL_INLINE void gather_classes(gsel_logistic_node *self, size_t words)
{
    uint64_t *rows = self->class_rows;
    size_t classes = 1;
    memcpy(rows, self->response->included, words * sizeof *rows);
    self->class_sizes[0] = self->response->rows;
    for (int i = 0; i < GSEL_MAX(self->count, 2); i++, classes *= 2) {
        const uint64_t *column = i < self->count ? column_of(self, i) : self->response->included;
        for (size_t c = 0; c < classes; c++) {
            uint64_t *without = rows + c * words, *with = without + classes * words;
            int zeros = count_zeros(without, column, words);
#pragma omp simd
            for (size_t word = 0; word < words; word++) {
                with[word] = without[word] & column[word];
                without[word] &= ~column[word];
            }
            self->class_sizes[classes + c] = self->class_sizes[c] - zeros;
            self->class_sizes[c] = zeros;
        }
    }
    self->classes = classes;
}

static void gather(gsel_logistic_node *self)
{
    WITH_UNROLLED_WORDS(self->words, gather_classes, self);
    self->gathered = true;
}

/* Takes the classes' sizes from the memo, or else starts it afresh. */
static void recall_classes(gsel_logistic_node *self)
{
    gsel_memo *memo = self->memo;
    bool same = memo->count == self->count;
    for (int i = 0; i < self->count; i++) {
        same &= memo->sources[i] == self->neighbours[i].source;
        memo->sources[i] = self->neighbours[i].source;
    }
    memo->count = self->count;
    self->classes = (size_t)1 << GSEL_MAX(self->count, 2);
    self->gathered = false;
    if (same) {
        memcpy(self->class_sizes, memo->class_sizes, self->classes * sizeof(int32_t));
        return;
    }
    gather(self);
    memcpy(memo->class_sizes, self->class_sizes, self->classes * sizeof(int32_t));
    memset(memo->known, 0, gsel_bitset_words(memo->p) * sizeof(uint64_t));
}

/* As divide_classes, for a variable that is no neighbour. */
static int recall_cells(gsel_logistic_node *self, const uint64_t *column)
{
    size_t cells = 2 * self->classes;
    int32_t *counts = self->memo->counts + self->source * (cells + 1);
    if (!gsel_bitset_has(self->memo->known, self->source)) {
        if (!self->gathered)
            gather(self);
        counts[cells] = divide_classes(self, column, self->words);
        memcpy(counts, self->sizes, cells * sizeof *counts);
        gsel_bitset_add(self->memo->known, self->source);
    }
    memcpy(self->sizes, counts, cells * sizeof *counts);
    return counts[cells];
}

static inline void split_into_classes(gsel_logistic_node *self)
{
    if (self->memo)
        recall_classes(self);
    else
        gather(self);
    self->cells = gsel_round_up(2 * self->classes, GSEL_LANES);
    if (self->cells > 2 * self->classes)
        memset(self->sizes, 0, sizeof(vint));

    float base = (float)gsel_logistic_node_offset(self);
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat predictor = vsplat(base);
        for (int i = 0; i < self->count; i++)
            predictor += vmasked(cells_with(at, i), vsplat(self->neighbours[i].weight));
        set_odds(self->fitted + at, self->unfitted + at, vexp(predictor), vsplat(1));
    }
}

GSEL_INLINE vfloat factor_by_cell(factors by)
{
    return vselect(cells_of_ones(), by.one, by.zero);
}

GSEL_INLINE vquad moments_of_classes(const gsel_logistic_node *self, factors by)
{
    vfloat mean = {0}, variance = {0}, factor = factor_by_cell(by);
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat for_one = vload(self->fitted + at) * factor, for_zero = vload(self->unfitted + at);
        vfloat inverse = 1 / (for_one + for_zero);
        vfloat expected = sizes_of_cells(self, at) * for_one * inverse;
        mean += expected;
        variance += expected * (for_zero * inverse);
    }
    return vsums(mean, variance, vmasked(cells_of_ones(), mean),
                 vmasked(cells_of_ones(), variance));
}

/* The growth of the log normalising constant. `less_1` is NULL for a small
 * sample. */
GSEL_INLINE float growth_of_classes(const gsel_logistic_node *self, factors by,
                                    const factors *less_1)
{
    vfloat sum = {0}, factor = factor_by_cell(by);
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat fitted = vload(self->fitted + at), unfitted = vload(self->unfitted + at);
        sum += sizes_of_cells(self, at) *
               (less_1 ? log_growth(fitted, unfitted, factor, factor_by_cell(*less_1))
                       : vlog(unfitted + fitted * factor));
    }
    return vsum(sum);
}

/* The focus is the intercept or a neighbour, so each class has it in all rows or none. */
GSEL_INLINE void scale_classes(gsel_logistic_node *self, factors by)
{
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat factor = self->source == GSEL_INTERCEPT
                            ? by.one
                            : vselect(cells_with(at, self->place), by.one, by.zero);
        set_odds(self->fitted + at, self->unfitted + at, vload(self->fitted + at) * factor,
                 vload(self->unfitted + at));
    }
}

#endif
