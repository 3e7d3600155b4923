/* The covariance is a sum over buckets. Reveal the variables in the reverse of their elimination:
 * each one moves the features' conditional mean along a contrast that depends only on its parents,
 * and these moves are uncorrelated. No moments are subtracted, so rare cells keep their digits. */
#include "ising/exact_junction.h"
#include "numeric/vector.h"

static void fill_cells(const gsel_junction_node *node, int width, const double *parameters)
{
    const double *parameter = parameters + node->own_feature;
    double *cells = node->cells;
    cells[0] = 1;
    cells[1] = exp(*parameter++);
    for (int i = 0; i < width; i++) {
        double factor = node->adjacent >> i & 1 ? exp(*parameter++) : 1;
        for (int cell = 0, half = 2 << i; cell < half; cell += 2) {
            cells[half + cell] = 1;
            cells[half + cell + 1] = cells[cell + 1] * factor;
        }
    }
}

double GSEL_KERNEL(gsel_junction_sum)(gsel_junction *junction, const double *parameters)
{
    double log_sum = 0;
    for (int index = 0; index < junction->count; index++) {
        const gsel_junction_node *node = &junction->nodes[index];
        int width = junction->buckets[index].width;
        double *cells = node->cells;
        fill_cells(node, width, parameters);
        for (int i = node->first_child; i >= 0; i = junction->nodes[i].next_sibling) {
            const gsel_junction_node *child = &junction->nodes[i];
            for (int cell = 0; cell < 2 << width; cell++)
                cells[cell] *= child->patterns[child->pattern_at[cell]];
        }
        /* Each table is scaled to start with 1, so that long products do not overflow. */
        double first = cells[0] + cells[1], scale = 1 / first;
        for (int pattern = 0; pattern < 1 << width; pattern++) {
            double sum = cells[2 * pattern] + cells[2 * pattern + 1], inverse = 1 / sum;
            node->patterns[pattern] = sum * scale;
            cells[2 * pattern] *= inverse;
            cells[2 * pattern + 1] *= inverse;
        }
        log_sum += log(first);
    }
    return log_sum;
}

/* Leaves the probability of each pattern of each bucket's parents in `patterns`. */
static void find_marginals(gsel_junction *junction)
{
    for (int index = junction->count - 1; index >= 0; index--) {
        const gsel_junction_node *node = &junction->nodes[index];
        const gsel_bucket *bucket = &junction->buckets[index];
        if (bucket->target < 0) {
            node->patterns[0] = 1;
            continue;
        }
        const gsel_junction_node *target = &junction->nodes[bucket->target];
        memset(node->patterns, 0, sizeof(double) << bucket->width);
        for (int cell = 0; cell < 2 << junction->buckets[bucket->target].width; cell++)
            node->patterns[node->pattern_at[cell]] +=
                target->patterns[cell / 2] * target->cells[cell];
    }
}

void GSEL_KERNEL(gsel_junction_mean)(gsel_junction *junction)
{
    find_marginals(junction);
    for (int index = 0; index < junction->count; index++) {
        const gsel_junction_node *node = &junction->nodes[index];
        uint32_t patterns = 1U << junction->buckets[index].width, parent = 0, left = node->adjacent;
        for (int feature = node->own_feature; feature < node->end_feature; feature++) {
            double sum = 0;
            for (uint32_t pattern = parent; pattern < patterns; pattern = (pattern + 1) | parent)
                sum += node->patterns[pattern] * node->cells[2 * pattern + 1];
            junction->mean[feature] = sum;
            parent = left & -left;
            left ^= parent;
        }
    }
}

/* Stores may run past a child's features; those of the next child, or its own, then replace them.
 */
static void find_contrasts(const gsel_junction *junction, const gsel_junction_node *node,
                           int patterns)
{
    const size_t stride = node->stride;
    const double *cells = node->cells;
    for (int i = node->first_child; i >= 0; i = junction->nodes[i].next_sibling) {
        const gsel_junction_node *child = &junction->nodes[i];
        const int start = child->first_feature - node->first_feature;
        const int length = child->end_feature - child->first_feature;
        const double *below = child->means;
        const size_t below_stride = child->stride;
        double *contrast = junction->contrasts + start, *mean = node->means + start;
        for (int cell = 0; cell < 2 * patterns; cell += 2, contrast += stride, mean += stride) {
            const double *zero = below + child->pattern_at[cell] * below_stride;
            const double *one = below + child->pattern_at[cell + 1] * below_stride;
            double chance = cells[cell + 1];
            for (int at = 0; at < length; at += GSEL_DOUBLE_LANES) {
                vdouble base = vload_double(zero + at), change = vload_double(one + at) - base;
                vstore_double(contrast + at, change);
                vstore_double(mean + at, base + chance * change);
            }
        }
    }
    for (int pattern = 0; pattern < patterns; pattern++) {
        size_t at = pattern * stride + (node->own_feature - node->first_feature);
        double *contrast = junction->contrasts + at, *mean = node->means + at;
        double chance = cells[2 * pattern + 1];
        *contrast++ = 1;
        *mean++ = chance;
        for (uint32_t left = node->adjacent; left; left &= left - 1) {
            *contrast = pattern >> __builtin_ctz(left) & 1;
            *mean++ = chance * *contrast++;
        }
        memset(contrast, 0, sizeof(double) * GSEL_EXACT_PADDING);
    }
}

/* Adds the weighted outer products, four rows at a time. Rows past the end receive zeros. */
static void add_products(const gsel_junction *junction, const gsel_junction_node *node,
                         int patterns)
{
    enum { ROWS = 4 };
    double *weights = node->patterns;
    for (int pattern = 0; pattern < patterns; pattern++)
        weights[pattern] *= node->cells[2 * pattern] * node->cells[2 * pattern + 1];

    const size_t stride = junction->stride, contrast_stride = node->stride;
    const double *contrasts = junction->contrasts;
    double *corner = junction->covariance + node->first_feature * (stride + 1);
    for (int row = 0, length = node->end_feature - node->first_feature; row < length; row += ROWS) {
        for (int column = 0; column < row + ROWS; column += GSEL_DOUBLE_LANES) {
            vdouble sums[ROWS];
#pragma GCC unroll 4
            for (int i = 0; i < ROWS; i++)
                sums[i] = vload_double(corner + (row + i) * stride + column);
            const double *contrast = contrasts;
            for (int pattern = 0; pattern < patterns; pattern++, contrast += contrast_stride) {
                vdouble weighted = weights[pattern] * vload_double(contrast + column);
#pragma GCC unroll 4
                for (int i = 0; i < ROWS; i++)
                    sums[i] += contrast[row + i] * weighted;
            }
#pragma GCC unroll 4
            for (int i = 0; i < ROWS; i++)
                vstore_double(corner + (row + i) * stride + column, sums[i]);
        }
    }
}

void GSEL_KERNEL(gsel_junction_covariance)(gsel_junction *junction)
{
    memset(junction->covariance, 0, sizeof(double) * junction->stride * junction->feature_count);
    for (int index = 0; index < junction->count; index++) {
        const gsel_junction_node *node = &junction->nodes[index];
        int patterns = 1 << junction->buckets[index].width;
        find_contrasts(junction, node, patterns);
        add_products(junction, node, patterns);
    }
}
