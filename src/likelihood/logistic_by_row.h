/* A regression whose rows are taken one by one, many to a vector. For logistic_regressions_kernel.c
 * only. */
#ifndef GSEL_LIKELIHOOD_LOGISTIC_BY_ROW_H
#define GSEL_LIKELIHOOD_LOGISTIC_BY_ROW_H

#include "likelihood/logistic_cells.h"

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

/* All ones in the lanes whose row is in the set. */
GSEL_INLINE vint ones_in(vint block, size_t part)
{
    vint lane_bits = (vint)(((vbits){0} + (1u << part * GSEL_LANES)) << (vbits)vlane_numbers());
    return (block & lane_bits) != 0;
}

GSEL_INLINE vfloat factor_by_row(vint block, size_t part, factors by)
{
    return vselect(ones_in(block, part), by.one, by.zero);
}

/* The rows of a regression, in a copy that stores cannot alias, with the sums that go with them.
 */
typedef struct row_writer {
    float *fitted, *unfitted;
    vfloat mean, variance;
} row_writer;

GSEL_INLINE void write_rows(row_writer *rows, size_t at, vfloat for_one, vfloat for_zero)
{
    vfloat inverse = 1 / (for_one + for_zero);
    vfloat fitted = for_one * inverse, unfitted = for_zero * inverse;
    vstore(rows->fitted + at, fitted);
    vstore(rows->unfitted + at, unfitted);
    rows->mean += fitted;
    rows->variance += fitted * unfitted;
}

GSEL_INLINE void keep_sums(gsel_logistic_node *self, const row_writer *rows)
{
    vstore(self->means, rows->mean);
    vstore(self->variances, rows->variance);
}

/* A row that is left out gets probability 0, and then adds nothing to any sum. */
static inline void split_into_rows(gsel_logistic_node *self)
{
    row_writer rows = {self->fitted, self->unfitted, {0}, {0}};
    self->padded_rows = gsel_round_up(self->height, BLOCK);
    for (size_t start = 0; start < self->padded_rows; start += BLOCK) {
        vfloat predictors[PARTS];
        FOR_EACH_PART (part)
            predictors[part] = vsplat(self->offset);
        for (int i = 0; i < self->count; i++) {
            vint block = block_of(column_of(self, i), start);
            vfloat weight = vsplat(self->neighbours[i].weight);
            FOR_EACH_PART (part)
                predictors[part] += vmasked(ones_in(block, part), weight);
        }
        vint included = block_of(self->response->included, start);
        FOR_EACH_PART (part)
            write_rows(&rows, start + part * GSEL_LANES,
                       vmasked(ones_in(included, part), vexp(predictors[part])), vsplat(1));
    }
    keep_sums(self, &rows);
}

GSEL_INLINE vquad present_moments_of_rows(const gsel_logistic_node *self, const uint64_t *column)
{
    vfloat means[2] = {{0}}, variances[2] = {{0}}; /* two, so that additions need not wait */
    for (size_t start = 0; start < self->padded_rows; start += BLOCK) {
        vint block = block_of(column, start);
        FOR_EACH_PART (part) {
            size_t at = start + part * GSEL_LANES;
            vfloat fitted = vmasked(ones_in(block, part), vload(self->fitted + at));
            means[part % 2] += fitted;
            variances[part % 2] += fitted * vload(self->unfitted + at);
        }
    }
    return vsums(vload(self->means), vload(self->variances), means[0] + means[1],
                 variances[0] + variances[1]);
}

GSEL_INLINE vquad moments_of_rows(const gsel_logistic_node *self, const uint64_t *column,
                                  factors by)
{
    vfloat sums[MOMENTS] = {{0}};
    for (size_t start = 0; start < self->padded_rows; start += BLOCK) {
        vint block = block_of(column, start);
        FOR_EACH_PART (part) {
            size_t at = start + part * GSEL_LANES;
            vfloat for_one = vload(self->fitted + at) * factor_by_row(block, part, by);
            vfloat fitted = for_one / (for_one + vload(self->unfitted + at));
            vfloat variance = fitted - fitted * fitted;
            sums[MEAN] += fitted;
            sums[VARIANCE] += variance;
            sums[ONES_MEAN] += vmasked(ones_in(block, part), fitted);
            sums[ONES_VARIANCE] += vmasked(ones_in(block, part), variance);
        }
    }
    return vsums(sums[MEAN], sums[VARIANCE], sums[ONES_MEAN], sums[ONES_VARIANCE]);
}

/* The growth of the log normalising constant. `by` is NULL for a step within the series' reach. */
GSEL_INLINE float growth_of_rows(const gsel_logistic_node *self, const uint64_t *column,
                                 const factors *by, factors less_1)
{
    enum { STRETCH = 16 * BLOCK }; /* summed in single precision */
    double total = 0;
    for (size_t first = 0; first < self->padded_rows; first += STRETCH) {
        vfloat sum = {0};
        for (size_t start = first; start < GSEL_MIN(first + STRETCH, self->padded_rows);
             start += BLOCK) {
            vint block = block_of(column, start);
            FOR_EACH_PART (part) {
                size_t at = start + part * GSEL_LANES;
                vfloat fitted = vload(self->fitted + at),
                       excess = factor_by_row(block, part, less_1);
                sum += by ? log_growth(fitted, vload(self->unfitted + at),
                                       factor_by_row(block, part, *by), excess)
                          : small_log_growth(fitted, excess);
            }
        }
        total += vsum(sum);
    }
    return (float)total;
}

/* The same as the logarithm of a product, whose exponent is kept apart. The product over a stretch
 * of rows stays in range up to this change of weight. */
enum { PRODUCT_STRETCH = 8 * GSEL_LANES, LONGEST_PRODUCT_STEP = 10 };

typedef struct product {
    vfloat mantissas;
    vint exponents;
} product;

GSEL_INLINE product product_of_rows(const gsel_logistic_node *self, const uint64_t *column,
                                    factors by)
{
    product all = {vsplat(1), {0}};
    const float *fitted = self->fitted, *unfitted = self->unfitted;
    for (size_t start = 0, end = self->padded_rows; start < end;) {
        vfloat terms[2] = {vsplat(1), vsplat(1)}; /* two, so that multiplications need not wait */
#pragma GCC unroll 4
        for (int blocks = 0; blocks < PRODUCT_STRETCH / BLOCK && start < end; blocks++) {
            vint block = block_of(column, start);
            FOR_EACH_PART (part) {
                size_t at = start + part * GSEL_LANES;
                terms[part % 2] *=
                    vload(unfitted + at) + vload(fitted + at) * factor_by_row(block, part, by);
            }
            start += BLOCK;
        }
        vint bits = (vint)(all.mantissas * (terms[0] * terms[1]));
        all.exponents += (bits >> 23) - 127;
        all.mantissas = (vfloat)((bits & 0x7fffff) | (vint)vsplat(1));
    }
    return all;
}

GSEL_INLINE vfloat logs_of_factors(product all)
{
    return vlog(all.mantissas) + (float)M_LN2 * vfloat_of(all.exponents);
}

/* Each lane gets the logarithm of all the factors of one of the [GSEL_LANES] products, which are
 * overwritten. Neighbouring factors are multiplied until only one is left of each. */
GSEL_INLINE vfloat logs_of_products(product *products)
{
    vint evens = 2 * vlane_numbers(), odds = evens + 1;
#pragma GCC unroll 4
    for (int left = GSEL_LANES / 2; left > 0; left /= 2)
#pragma GCC unroll 8
        for (int i = 0; i < left; i++) {
            vfloat a = products[2 * i].mantissas, b = products[2 * i + 1].mantissas;
            vfloat c = (vfloat)products[2 * i].exponents, d = (vfloat)products[2 * i + 1].exponents;
            products[i] = (product){vlookup_two(a, b, evens) * vlookup_two(a, b, odds),
                                    (vint)vlookup_two(c, d, evens) + (vint)vlookup_two(c, d, odds)};
        }
    return logs_of_factors(products[0]);
}

GSEL_INLINE void scale_rows(gsel_logistic_node *self, const uint64_t *column, factors by)
{
    row_writer rows = {self->fitted, self->unfitted, {0}, {0}};
    for (size_t start = 0, end = self->padded_rows; start < end; start += BLOCK) {
        vint block = block_of(column, start);
        FOR_EACH_PART (part) {
            size_t at = start + part * GSEL_LANES;
            write_rows(&rows, at, vload(rows.fitted + at) * factor_by_row(block, part, by),
                       vload(rows.unfitted + at));
        }
    }
    keep_sums(self, &rows);
}

#endif
