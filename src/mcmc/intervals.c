#include "mcmc/intervals.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

static const double TAIL = 0.025, FALSE_DISCOVERY_RATE = 0.05;

/* Moves the values below a bound to the front without a branch, and counts them. */
static size_t set_apart(float *values, size_t count, float bound)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        float value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < bound;
    }
    return below;
}

/* Quickselect, since sorting every edge's draws would take longer than a small fit. It leaves the
 * value at its rank, with none larger before it. */
static float nth_smallest(float *values, size_t count, size_t rank)
{
    while (count > 1) {
        float pivot = values[rank];
        values[rank] = values[count - 1];
        size_t below = set_apart(values, count - 1, pivot), passed = below + 1;
        values[count - 1] = values[below];
        values[below] = pivot;
        if (rank < below) {
            count = below;
            continue;
        }
        /* Ties would otherwise be passed one at a time. */
        if (below == 0 && rank > 0)
            passed += set_apart(values + 1, count - 1, nextafterf(pivot, INFINITY));
        if (rank < passed)
            break;
        values += passed;
        count -= passed;
        rank -= passed;
    }
    return values[rank];
}

/* Every processor has these, and compilers do not find them for a comparison that may trap. */
enum { QUAD = 4 };
typedef float quad __attribute__((vector_size(4 * QUAD), aligned(4), may_alias));
typedef int32_t quad_bits __attribute__((vector_size(4 * QUAD)));

/* Takes the values as rows of a width, and brings the least of each column to the first row. A few
 * at the end may be left out. */
static void bring_minima_forward(float *values, size_t count, size_t width)
{
    for (size_t start = width; start < count; start += width) {
        quad *first = (quad *)values, *own = (quad *)(values + start);
        for (size_t i = 0, end = GSEL_MIN(width, count - start) / QUAD; i < end; i++) {
            quad_bits a = (quad_bits)first[i], b = (quad_bits)own[i];
            quad_bits swapped = (a ^ b) & ((quad)b < (quad)a);
            first[i] = (quad)(a ^ swapped);
            own[i] = (quad)(b ^ swapped);
        }
    }
}

static bool run_has_below(const float *values, float bound)
{
    const quad *run = (const quad *)values;
    quad_bits below = (run[0] < bound) | (run[1] < bound) | (run[2] < bound) | (run[3] < bound);
    uint64_t halves[2];
    memcpy(halves, &below, sizeof halves);
    return halves[0] | halves[1];
}

/* The same value, quickly if the rank is low. That rank among the minima of a few times as many
 * columns bounds it from above, and few other values are below the bound. */
static float nth_in_tail(float *values, size_t count, size_t rank)
{
    enum { COLUMNS_PER_RANK = 3, RUN = 4 * QUAD };
    size_t width = gsel_round_up(COLUMNS_PER_RANK * (rank + 1), RUN), kept = rank + 1;
    if (2 * width > count)
        return nth_smallest(values, count, rank);
    bring_minima_forward(values, count, width);
    float bound = nth_smallest(values, width, rank);
    for (size_t start = width; start < count; start += RUN) {
        size_t end = GSEL_MIN(start + RUN, count);
        if (!run_has_below(values + end - RUN, bound))
            continue;
        for (size_t i = start; i < end; i++) {
            float value = values[i];
            values[i] = values[kept];
            values[kept] = value;
            kept += value < bound;
        }
    }
    return nth_smallest(values, kept, rank);
}

static void negate(float *values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = -values[i];
}

static double order_statistic(float *nonzero, size_t count, size_t negative, size_t zeros,
                              size_t rank)
{
    if (rank >= negative && rank < negative + zeros)
        return 0;
    rank -= rank < negative ? 0 : zeros;
    if (2 * rank < count)
        return nth_in_tail(nonzero, count, rank);
    negate(nonzero, count);
    float value = -nth_in_tail(nonzero, count, count - 1 - rank);
    negate(nonzero, count);
    return value;
}

gsel_interval gsel_interval_of(float *nonzero, size_t count, size_t total)
{
    double sum = 0;
    unsigned negative = 0;
    size_t outside = (size_t)(TAIL * (double)total);
#pragma omp simd reduction(+ : sum, negative)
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
