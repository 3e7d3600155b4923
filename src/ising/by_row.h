/* A conditional whose cells are single rows. For conditional_kernel.c only. */
#ifndef GSEL_ISING_BY_ROW_H
#define GSEL_ISING_BY_ROW_H

#include "ising/cells.h"

/* Rows are taken a block at a time: 32 bits of a column, which make a few vectors. */
enum { BLOCK = 32, PARTS = BLOCK / GSEL_LANES };
#define FOR_EACH_PART(part) _Pragma("GCC unroll 8") for (size_t part = 0; part < PARTS; part++)

GSEL_INLINE vint block_of(const uint64_t *set, size_t start)
{
    /* Read in place, the half word is broadcast by the load itself. */
    size_t half = start / BLOCK ^ (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    int32_t bits;
    memcpy(&bits, (const char *)set + half * sizeof bits, sizeof bits);
    return (vint){0} + bits;
}

/* All ones in the lanes whose row is not in the set. */
GSEL_INLINE vint zeros_in(vint block, size_t part)
{
    typedef uint32_t vbits __attribute__((vector_size(sizeof(vint))));
    vbits lane_bits = ((vbits){0} + (1u << part * GSEL_LANES)) << (vbits)lane_numbers();
    return (block & (vint)lane_bits) == 0;
}

/* A row that is left out gets probability 0, and then adds nothing to any sum. */
static inline void split_into_rows(gsel_conditional *self)
{
    float base = (float)gsel_conditional_offset(self);
    self->cells = gsel_round_up(self->height, BLOCK);
    for (size_t start = 0; start < self->cells; start += BLOCK) {
        vfloat predictors[PARTS];
        FOR_EACH_PART (part)
            predictors[part] = vsplat(base);
        for (int i = 0; i < self->count; i++) {
            vint block = block_of(self->columns + self->neighbours[i].slot * self->words, start);
            vfloat weight = vsplat(self->neighbours[i].weight);
            FOR_EACH_PART (part)
                predictors[part] += masked(~zeros_in(block, part), weight);
        }
        vint included = block_of(self->included, start);
        FOR_EACH_PART (part)
            set_odds(self, start + part * GSEL_LANES,
                     masked(~zeros_in(included, part), vexp(predictors[part])), vsplat(1));
    }
}

/* `by` is NULL at the current weight. */
GSEL_INLINE moments moments_of_rows(const gsel_conditional *self, const factors *by)
{
    const uint64_t *column = column_of(self, self->slot);
    vfloat above = vsplat(1 - (float)self->pivot), below = vsplat(-(float)self->pivot);
    moments sums[2] = {{{0}, {0}}, {{0}, {0}}}; /* two, so that additions need not wait */
    for (size_t start = 0; start < self->cells; start += BLOCK) {
        vint block = block_of(column, start);
        FOR_EACH_PART (part) {
            size_t at = start + part * GSEL_LANES;
            vint zero = zeros_in(block, part);
            vfloat fitted = vload(self->fitted + at);
            add_moments(&sums[part % 2], vsplat(1), vselect(zero, below, above),
                        by ? fitted * vselect(zero, by->zero, by->one) : fitted,
                        vload(self->unfitted + at), !by);
        }
    }
    return (moments){sums[0].first + sums[1].first, sums[0].second + sums[1].second};
}

static inline double growth_of_rows(const gsel_conditional *self, const factors *by,
                                    const factors *less_1)
{
    const uint64_t *column = column_of(self, self->slot);
    double total = 0;
    for (size_t start = 0; start < self->cells; start += BLOCK) {
        vint block = block_of(column, start);
        vfloat sum = {0};
        FOR_EACH_PART (part) {
            size_t at = start + part * GSEL_LANES;
            vint zero = zeros_in(block, part);
            sum += log_growth(vload(self->fitted + at), vload(self->unfitted + at),
                              vselect(zero, by->zero, by->one),
                              vselect(zero, less_1->zero, less_1->one));
        }
        total += vsum(sum);
    }
    return total;
}

/* The same from one logarithm, of a running product whose exponent is kept apart. A block's product
 * stays in range up to this change of weight. */
enum { LONGEST_PRODUCT_STEP = 80 / PARTS };

GSEL_INLINE double growth_by_product(const gsel_conditional *self, const factors *by)
{
    const uint64_t *column = column_of(self, self->slot);
    vfloat mantissas = vsplat(1);
    vint exponents = {0};
    for (size_t start = 0; start < self->cells; start += BLOCK) {
        vint block = block_of(column, start);
        vfloat terms = vsplat(1);
        FOR_EACH_PART (part) {
            size_t at = start + part * GSEL_LANES;
            terms *= vload(self->unfitted + at) +
                     vload(self->fitted + at) * vselect(zeros_in(block, part), by->zero, by->one);
        }
        vint product = (vint)(mantissas * terms);
        exponents += (product >> 23) - 127;
        mantissas = (vfloat)((product & 0x7fffff) | (vint)vsplat(1));
    }
    return vsum(vlog(mantissas) + (float)M_LN2 * __builtin_convertvector(exponents, vfloat));
}

GSEL_INLINE void scale_rows(gsel_conditional *self, const factors *by)
{
    const uint64_t *column = column_of(self, self->slot);
    gsel_conditional cells = *self; /* a copy, which the stores cannot alias */
    for (size_t start = 0; start < cells.cells; start += BLOCK) {
        vint block = block_of(column, start);
        FOR_EACH_PART (part) {
            size_t at = start + part * GSEL_LANES;
            vfloat factor = vselect(zeros_in(block, part), by->zero, by->one);
            set_odds(&cells, at, vload(cells.fitted + at) * factor, vload(cells.unfitted + at));
        }
    }
}

#endif
