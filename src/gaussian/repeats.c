#include "gaussian/repeats.h"

#include "base/numeric.h"

/* Tuning, for (20a). Work is counted in steps. Repeats fall short of the optimum for independent
 * pairs, since some of a pair's noise comes from its neighbours. */
static const double SHARE_OF_OPTIMUM = 0.86, WORK_PER_VARIABLE = 2, WORK_PER_VISIT = 0.3;
static const double LEAST_GAIN = 1.6; /* below which a second visit is not worth its while */

/* The variance per pass of a pair's estimates, from the difference between this batch and the last.
 */
static double measure_variance(const gsel_rates *rates, size_t pair)
{
    double passes = (double)rates->totals->passes, last = (double)rates->totals->last_passes;
    double per_pass = 1 / passes, squares = 0;
    for (size_t cell = pair * rates->q; cell < (pair + 1) * rates->q; cell++) {
        double mean = rates->sums[cell] * per_pass, change = mean - rates->last_means[cell];
        rates->last_means[cell] = (float)mean;
        squares += change * change;
    }
    return squares * (passes * last / (passes + last));
}

static double work_of(const gsel_rates *rates, size_t pair)
{
    double steps = 0;
    for (size_t site = pair * rates->width; site < (pair + 1) * rates->width; site++)
        steps += gsel_rate_at(rates->levels[site]);
    return steps;
}

/* Updates the pairs' noises. Returns the work of a pass over the sum of the squared variances
 * that it leaves. */
static double revise_noises(const gsel_rates *rates)
{
    gsel_rate_totals *totals = rates->totals;
    double squares = 0, work = WORK_PER_VARIABLE * rates->p;
    double share = totals->measured_batches > 0 ? 1 / (double)totals->measured_batches : 0;
    for (size_t pair = 0; pair < rates->pairs; pair++) {
        double visits = 1 << rates->repeats[pair];
        float *noise = &rates->noises[pair];
        *noise += (float)(share * (measure_variance(rates, pair) * visits - *noise));
        double variance = *noise * gsel_rate_at(rates->repeats[pair]);
        squares += variance * variance;
        work += visits * work_of(rates, pair);
    }
    totals->measured_batches++;
    totals->last_passes = totals->passes;
    return squares > 0 ? work / squares : 0;
}

/* Those with the most repeats come first. */
static void list_repeated(const gsel_rates *rates, const size_t *counts)
{
    size_t *ends = rates->totals->repeated_at_least, listed = 0;
    for (int level = GSEL_TICK_LEVELS; level > 0; level--) {
        ends[level] = listed;
        listed += counts[level];
    }
    for (size_t pair = 0; pair < rates->pairs; pair++)
        if (rates->repeats[pair] > 0)
            rates->repeated[ends[rates->repeats[pair]]++] = (uint32_t)pair;
}

void gsel_repeats_plan(const gsel_rates *rates)
{
    double scale = pow(SHARE_OF_OPTIMUM, 3) * revise_noises(rates);
    size_t counts[GSEL_TICK_LEVELS + 1] = {0};
    for (size_t pair = 0; pair < rates->pairs; pair++) {
        double noise = rates->noises[pair];
        double cube = scale * noise * noise / (WORK_PER_VISIT + work_of(rates, pair));
        int level =
            cube < pow(LEAST_GAIN, 3) ? 0 : (int)fmin(round(log2(cube) / 3), GSEL_TICK_LEVELS);
        rates->repeats[pair] = (uint8_t)level;
        counts[level]++;
    }
    list_repeated(rates, counts);
}
