#include <math.h>

#include "base/bitset.h"
#include "likelihood/packed.h"

static double cross_product(const gsel_packed *columns, int a, int b)
{
    double sum = 0;
    for (int x = 0; x < columns->q; x++) {
        size_t at_a = gsel_packed_at(columns, x, a), at_b = gsel_packed_at(columns, x, b);
        size_t words = columns->groups[x].words;
        const uint64_t *ones = columns->ones, *observed = columns->observed;
        double mean_a = columns->means[x * columns->p + a],
               mean_b = columns->means[x * columns->p + b];
        sum += gsel_bitset_overlap(ones + at_a, ones + at_b, words);
        if (columns->missing == 0)
            sum -= mean_a * mean_b * (double)columns->groups[x].rows;
        else
            sum += mean_a * mean_b * gsel_bitset_overlap(observed + at_a, observed + at_b, words) -
                   mean_b * gsel_bitset_overlap(ones + at_a, observed + at_b, words) -
                   mean_a * gsel_bitset_overlap(observed + at_a, ones + at_b, words);
    }
    return sum;
}

void GSEL_KERNEL(gsel_packed_correlate)(const gsel_packed *columns, float *correlations)
{
    float scales[GSEL_MAX_VARIABLES];
    for (int a = 0; a < columns->p; a++) {
        double squares = cross_product(columns, a, a);
        scales[a] = squares > 0.1 ? (float)(1 / sqrt(squares)) : 0;
    }
    for (int a = 0; a < columns->p; a++)
        for (int b = a + 1; b < columns->p; b++)
            *correlations++ = (float)cross_product(columns, a, b) * scales[a] * scales[b];
}

/* The best pivot is a column's mean under the logistic weights. Each outcome's rows weigh about as
 * much as the other outcome is frequent, which gives one that depends on the observed data alone.
 * One that followed the imputations would pump the intercept away, as edges came and went. */
void GSEL_KERNEL(gsel_packed_sources)(const gsel_packed *columns, int group, int node,
                                      gsel_source_summary *sources)
{
    size_t words = columns->groups[group].words, own = gsel_packed_at(columns, group, node);
    const uint64_t *positive = columns->ones + own, *included = columns->observed + own;
    int all = gsel_bitset_count(included, words), all_positive = gsel_bitset_count(positive, words);
    float share = columns->means[group * columns->p + node];
    for (int j = 0; j < columns->p; j++) {
        size_t at = gsel_packed_at(columns, group, j);
        const uint64_t *ones = columns->ones + at, *observed = columns->observed + at;
        int rows = columns->missing ? gsel_bitset_overlap(included, observed, words) : all;
        int positives =
            columns->missing ? gsel_bitset_overlap(positive, observed, words) : all_positive;
        int positive_ones = gsel_bitset_overlap(positive, ones, words);
        int negative_ones = gsel_bitset_overlap(included, ones, words) - positive_ones;
        float mean = columns->means[group * columns->p + j];
        float pivot = (1 - share) * ((float)positive_ones + mean) / (float)(positives + 1) +
                      share * ((float)negative_ones + mean) / (float)(rows - positives + 1);
        sources[j * columns->q + group] = (gsel_source_summary){pivot, positive_ones};
    }
}
