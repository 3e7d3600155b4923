/* A conditional whose cells are classes of rows. For conditional_kernel.c only. */
#ifndef GSEL_ISING_BY_CLASS_H
#define GSEL_ISING_BY_CLASS_H

#include "ising/cells.h"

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
static inline void split_into_classes(gsel_conditional *self)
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
            predictor += masked(((lane_numbers() + (int)at) & 1 << i) != 0,
                                vsplat(self->neighbours[i].weight));
        set_odds(self, at, vexp(predictor), vsplat(1));
    }
}

/* `by` is NULL at the current weight. */
GSEL_INLINE moments moments_of_classes(const gsel_conditional *self, const factors *by)
{
    float pivot = (float)self->pivot;
    moments sums = {{0}, {0}};
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat fitted = vload(self->fitted + at), unfitted = vload(self->unfitted + at);
        vfloat ones = vload(self->ones + at), zeros = vload(self->sizes + at) - ones;
        add_moments(&sums, ones, vsplat(1 - pivot), by ? fitted * by->one : fitted, unfitted, !by);
        add_moments(&sums, zeros, vsplat(-pivot), by ? fitted * by->zero : fitted, unfitted, !by);
    }
    return sums;
}

/* `less_1` is NULL for a small sample. */
GSEL_INLINE double growth_of_classes(const gsel_conditional *self, const factors *by,
                                     const factors *less_1)
{
    vfloat sum = {0};
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat fitted = vload(self->fitted + at), unfitted = vload(self->unfitted + at);
        vfloat ones = vload(self->ones + at), zeros = vload(self->sizes + at) - ones;
        if (less_1)
            sum += ones * log_growth(fitted, unfitted, by->one, less_1->one) +
                   zeros * log_growth(fitted, unfitted, by->zero, less_1->zero);
        else
            sum += ones * vlog(unfitted + fitted * by->one) +
                   zeros * vlog(unfitted + fitted * by->zero);
    }
    return vsum(sum);
}

/* The focus is a neighbour, so each class has it in all rows or none. */
GSEL_INLINE void scale_classes(gsel_conditional *self, const factors *by)
{
    for (size_t at = 0; at < self->cells; at += GSEL_LANES) {
        vfloat factor = vselect(vload(self->ones + at) > 0, by->one, by->zero);
        set_odds(self, at, vload(self->fitted + at) * factor, vload(self->unfitted + at));
    }
}

#endif
