/* A regression whose cells are single rows. For logistic_regressions_kernel.c only. */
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
    return (block & lane_bits) == lane_bits;
}

GSEL_INLINE vfloat factor_by_row(vint block, size_t part, factors by)
{
    return vselect(ones_in(block, part), by.one, by.zero);
}

/* The cells of a regression, in a copy that stores cannot alias, with the sums that go with them.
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
    float base = (float)gsel_logistic_node_offset(self);
    row_writer rows = {self->fitted, self->unfitted, {0}, {0}};
    self->cells = gsel_round_up(self->height, BLOCK);
    for (size_t start = 0; start < self->cells; start += BLOCK) {
        vfloat predictors[PARTS];
        FOR_EACH_PART (part)
            predictors[part] = vsplat(base);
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
    for (size_t start = 0; start < self->cells; start += BLOCK) {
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
    for (size_t start = 0; start < self->cells; start += BLOCK) {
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
    for (size_t first = 0; first < self->cells; first += STRETCH) {
        vfloat sum = {0};
        for (size_t start = first; start < GSEL_MIN(first + STRETCH, self->cells); start += BLOCK) {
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

/* The same from one logarithm, of a running product whose exponent is kept apart. A block's product
 * stays in range up to this change of weight. */
enum { LONGEST_PRODUCT_STEP = 80 / PARTS };

GSEL_INLINE float growth_by_product(const gsel_logistic_node *self, const uint64_t *column,
                                    factors by)
{
    vfloat mantissas = vsplat(1);
    vint exponents = (vint){0} - (int)(self->cells / BLOCK * 127);
    for (size_t start = 0; start < self->cells; start += BLOCK) {
        vint block = block_of(column, start);
        vfloat terms = vsplat(1);
        FOR_EACH_PART (part) {
            size_t at = start + part * GSEL_LANES;
            terms *= vload(self->unfitted + at) +
                     vload(self->fitted + at) * factor_by_row(block, part, by);
        }
        vint product = (vint)(mantissas * terms);
        exponents += product >> 23;
        mantissas = (vfloat)((product & 0x7fffff) | (vint)vsplat(1));
    }
    return vsum(vlog(mantissas) + (float)M_LN2 * vfloat_of(exponents));
}

GSEL_INLINE void scale_rows(gsel_logistic_node *self, const uint64_t *column, factors by)
{
    row_writer rows = {self->fitted, self->unfitted, {0}, {0}};
    for (size_t start = 0, cells = self->cells; start < cells; start += BLOCK) {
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
