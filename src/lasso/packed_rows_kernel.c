/* Masking bit t of a word and converting it gives 0 or 2^t, ready for a multiply-add. The power of
 * two is divided out of the other factor, which is exact. */
#include "lasso/packed_rows.h"

#include "numeric/vector.h"

enum { PARTS = GSEL_MAX_LANES / GSEL_LANES, BATCH = 4 };

GSEL_INLINE vbits first_bit(void)
{
    return (vbits){0} + 1;
}

GSEL_INLINE vfloat bit_value(vbits words, vbits bit)
{
    return vfloat_of((vint)(words & bit));
}

/* 1 / bit_value for a set bit: negating a float's exponent inverts a power of two. */
GSEL_INLINE vfloat bit_inverse(vbits bit)
{
    return (vfloat)(0x7f000000u - (vbits)bit_value(bit, bit));
}

GSEL_INLINE vbits load_words(const gsel_packed_rows *packed, size_t first_row, int column, int part)
{
    vbits words;
    size_t place = (first_row / GSEL_TILE_ROWS * packed->p + column) * GSEL_MAX_LANES;
    memcpy(&words, packed->bits + place + part * GSEL_LANES, sizeof words);
    return words;
}

GSEL_INLINE int tile_depth(const gsel_packed_rows *packed, size_t first_row)
{
    return (int)(GSEL_MIN(packed->rows - first_row, (size_t)GSEL_TILE_ROWS) / GSEL_MAX_LANES);
}

GSEL_INLINE void sum_batch(const gsel_packed_rows *packed, size_t first_row, int depth,
                           vfloat (*scaled)[PARTS], const int *columns, int count, double *sums)
{
    vfloat total[BATCH][PARTS] = {0};
    vbits words[BATCH][PARTS];
#pragma GCC unroll 16
    for (int k = 0; k < BATCH * PARTS; k++)
        words[k / PARTS][k % PARTS] =
            load_words(packed, first_row, columns[GSEL_MIN(k / PARTS, count - 1)], k % PARTS);
    vbits bit = first_bit();
    for (int t = 0; t < depth; t++, bit += bit) {
#pragma GCC unroll 16
        for (int k = 0; k < BATCH * PARTS; k++)
            total[k / PARTS][k % PARTS] +=
                bit_value(words[k / PARTS][k % PARTS], bit) * scaled[t][k % PARTS];
    }
#pragma GCC unroll 4
    for (int k = 0; k < BATCH; k++) {
#pragma GCC unroll 4
        for (int part = 1; part < PARTS; part++)
            total[k][0] += total[k][part];
        if (k < count)
            sums[k] += vsum(total[k][0]);
    }
}

void GSEL_KERNEL(gsel_packed_rows_sum)(const gsel_packed_rows *packed, const float *values,
                                       const int *columns, int count, double *sums)
{
    memset(sums, 0, count * sizeof *sums);
    for (size_t first = 0; first < packed->rows; first += GSEL_TILE_ROWS) {
        int depth = tile_depth(packed, first);
        vfloat scaled[32][PARTS];
        vbits bit = first_bit();
        for (int t = 0; t < depth; t++, bit += bit) {
            for (int part = 0; part < PARTS; part++)
                scaled[t][part] =
                    vload(values + first + (t * PARTS + part) * GSEL_LANES) * bit_inverse(bit);
        }
        for (int k = 0; k < count; k += BATCH)
            sum_batch(packed, first, depth, scaled, columns + k, count - k, sums + k);
    }
}

void GSEL_KERNEL(gsel_packed_rows_mask)(const gsel_packed_rows *packed, const float *values,
                                        int column, float *masked)
{
    for (size_t first = 0; first < packed->rows; first += GSEL_TILE_ROWS) {
        int depth = tile_depth(packed, first);
        for (int part = 0; part < PARTS; part++) {
            vbits words = load_words(packed, first, column, part);
            vbits bit = first_bit();
            for (int t = 0; t < depth; t++, bit += bit) {
                size_t row = first + (t * PARTS + part) * GSEL_LANES;
                vstore(masked + row, (vfloat)((vint)vload(values + row) & ((words & bit) == bit)));
            }
        }
    }
}

/* sums[t] is the slopes' share of the linear predictor, times 2^t. */
GSEL_INLINE void add_slopes(const gsel_packed_rows *packed, size_t first_row, int part, int depth,
                            const gsel_logit *logit, vfloat *sums)
{
    for (int t = 0; t < depth; t++)
        sums[t] = vsplat(0);
    for (int done = 0; done < logit->count; done += BATCH) {
        vbits words[BATCH];
        vfloat slopes[BATCH];
#pragma GCC unroll 4
        for (int k = 0; k < BATCH; k++) {
            bool real = done + k < logit->count;
            words[k] = load_words(packed, first_row, logit->columns[real ? done + k : done], part);
            slopes[k] = vsplat(real ? logit->slopes[done + k] : 0);
        }
        vbits bit = first_bit();
        for (int t = 0; t < depth; t++, bit += bit) {
            vfloat sum = sums[t];
#pragma GCC unroll 4
            for (int k = 0; k < BATCH; k++)
                sum += bit_value(words[k], bit) * slopes[k];
            sums[t] = sum;
        }
    }
}

static void evaluate_part(const gsel_packed_rows *packed, size_t first_row, int part,
                          gsel_logit *logit)
{
    int depth = tile_depth(packed, first_row);
    vfloat margins[32], odds[32], residual = {0}, curvature = {0}, loss = {0};
    add_slopes(packed, first_row, part, depth, logit, margins);
    vbits response = load_words(packed, first_row, logit->response, part);
    float intercept = (float)logit->intercept;
    /* Two short loops keep more rows in flight than one long one. The cap keeps products of tiny
     * residuals and 2^-t clear of subnormal numbers, which are slow. */
    vbits bit = first_bit();
    for (int t = 0; t < depth; t++, bit += bit) {
        vfloat predictor = intercept + margins[t] * bit_inverse(bit);
        margins[t] = vselect((response & bit) == bit, predictor, -predictor);
        odds[t] = vexp(-vmin(vabs(margins[t]), vsplat(30)));
    }
    bit = first_bit();
    for (int t = 0; t < depth; t++, bit += bit) {
        size_t row = first_row + (t * PARTS + part) * GSEL_LANES;
        vfloat weight = vload(packed->weights + row), likelier = 1 / (1 + odds[t]);
        vfloat rarer = odds[t] * likelier, spread = weight * rarer * likelier;
        vfloat miss = weight * vselect(margins[t] > 0, rarer, likelier);
        miss = vselect((response & bit) == bit, miss, -miss);
        vstore(logit->residuals + row, miss);
        vstore(logit->curvatures + row, spread);
        residual += miss;
        curvature += spread;
        loss += weight * (vmax(-margins[t], vsplat(0)) + vlog(1 + odds[t]));
    }
    logit->residual += vsum(residual);
    logit->curvature += vsum(curvature);
    logit->deviance += 2 * vsum(loss);
}

void GSEL_KERNEL(gsel_packed_rows_evaluate)(const gsel_packed_rows *packed, gsel_logit *logit)
{
    logit->residual = logit->curvature = logit->deviance = 0;
    for (size_t first = 0; first < packed->rows; first += GSEL_TILE_ROWS)
        for (int part = 0; part < PARTS; part++)
            evaluate_part(packed, first, part, logit);
}
