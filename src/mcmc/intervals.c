#include "mcmc/intervals.h"

#include <stdlib.h>

static const double TAIL = 0.025, FALSE_DISCOVERY_RATE = 0.05;

/* Hoare's selection: sorting every edge's draws would take longer than a small fit. */
static float nth_smallest(float *values, ptrdiff_t count, ptrdiff_t rank)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        float pivot = values[rank];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                float swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
    return values[rank];
}

/* The same, quickly if the rank is near an end. A bound is read from a small sample, and the values
 * beyond it are set apart without a branch. Only those need be searched, if they hold the rank. */
static float nth_in_tail(float *values, size_t count, size_t rank)
{
    enum { SAMPLE = 48, MARGIN = 3 };
    if (count < 4 * SAMPLE)
        return nth_smallest(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    bool lower = 2 * rank < count;
    size_t depth = lower ? rank : count - 1 - rank, beyond = 0;
    float sample[SAMPLE], sign = lower ? 1 : -1;
    for (size_t i = 0; i < SAMPLE; i++)
        sample[i] = sign * values[i * count / SAMPLE];
    float bound = nth_smallest(sample, SAMPLE, (ptrdiff_t)(depth * SAMPLE / count + MARGIN));
    for (size_t i = 0; i < count; i++) {
        float value = values[i];
        values[i] = values[beyond];
        values[beyond] = value;
        beyond += sign * value <= bound;
    }
    if (depth >= beyond)
        return nth_smallest(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    return nth_smallest(values, (ptrdiff_t)beyond, (ptrdiff_t)(lower ? rank : beyond - 1 - depth));
}

static double order_statistic(float *nonzero, size_t count, size_t negative, size_t zeros,
                              size_t rank)
{
    if (rank >= negative && rank < negative + zeros)
        return 0;
    return nth_in_tail(nonzero, count, rank < negative ? rank : rank - zeros);
}

gsel_interval gsel_interval_of(float *nonzero, size_t count, size_t total)
{
    double sum = 0;
    size_t negative = 0, outside = (size_t)(TAIL * (double)total);
    for (size_t i = 0; i < count; i++) {
        sum += nonzero[i];
        negative += nonzero[i] < 0;
    }
    gsel_interval interval = {.mean = sum / (double)total};
    interval.lower = order_statistic(nonzero, count, negative, total - count, outside);
    interval.upper = order_statistic(nonzero, count, negative, total - count, total - 1 - outside);
    return interval;
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

gsel_status gsel_select_discoveries(gsel_estimate *estimate, gsel_field probabilities,
                                    gsel_field selection, gsel_error *err)
{
    const double *probability = estimate->fields[probabilities];
    size_t length = gsel_estimate_field_length(estimate, probabilities), count = 0;
    double *selected = gsel_estimate_add(estimate, selection);
    if (gsel_arena_check(&estimate->arena, err) != GSEL_OK)
        return err->code;

    /* Many certain differences must not carry in one that is more likely false than true. */
    double *ranked = selected;
    for (size_t i = 0; i < length; i++)
        if (probability[i] > 0.5)
            ranked[count++] = probability[i];
    qsort(ranked, count, sizeof *ranked, descending);

    double threshold = 2, expected_false = 0;
    for (size_t i = 0; i < count; i++) {
        expected_false += 1 - ranked[i];
        bool last_of_its_value = i + 1 == count || ranked[i + 1] < ranked[i];
        if (last_of_its_value && expected_false <= FALSE_DISCOVERY_RATE * (double)(i + 1))
            threshold = ranked[i];
    }
    for (size_t i = 0; i < length; i++)
        selected[i] = probability[i] >= threshold;
    return GSEL_OK;
}
