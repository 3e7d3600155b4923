#include "mcmc/schedule.h"

/* Tuning. Visits per sweep grow about as the spread of the site's conditional probability does. An
 * included site has no visits between measurements, so it needs more of those. */
static const double INCLUDED = 0.5, INCLUDED_PER_DEVIATION = 5;
static const double PER_VARIANCE = 3, PER_SQUARED_VARIANCE = 16, EMPTY_PER_INCLUSION = 0.4;
/* A period longer than a batch leaves it to chance which batches measure the site. That is noisy,
 * so it is kept for sites this many times surer. */
static const double SURER_TO_SKIP = 16;
/* A site wrongly taken for empty costs the most, so a rise is believed sooner than a fall. */
static const double MEMORY_OF_RISE = 0.5, MEMORY_OF_FALL = 0.8;
enum { LONGEST_PERIOD = 4096, FEWEST_KEPT_VISITS = 64, FEWEST_EARLY_VISITS = 10 };

void gsel_site_learn(gsel_site_history *history, const float *probabilities, int count)
{
    double inclusion = 0, variance = 0;
    for (int x = 0; x < count; x++) {
        inclusion = GSEL_MAX(inclusion, probabilities[x]);
        variance = GSEL_MAX(variance, probabilities[x] * (1 - probabilities[x]));
    }
    double memory = history->inclusion == 0          ? 0
                    : inclusion > history->inclusion ? MEMORY_OF_RISE
                                                     : MEMORY_OF_FALL;
    history->inclusion = (float)(memory * history->inclusion + (1 - memory) * inclusion);
    history->variance = (float)(memory * history->variance + (1 - memory) * variance);
}

static double period_at_rate(double rate)
{
    return 1 / (rate + 1.0 / LONGEST_PERIOD);
}

/* Intervals need many draws of a sure edge's weight, and burn-in only a few. It ends on a period of
 * 1, so that even the shortest run measures every edge. */
static double included_period(double variance, const gsel_step *step, gsel_schedule_tuning tuning)
{
    double for_draws = step->phase == GSEL_KEPT
                           ? (double)step->sweep / FEWEST_KEPT_VISITS
                           : (double)GSEL_MIN(step->age / FEWEST_EARLY_VISITS, -step->sweep - 1);
    double period = period_at_rate(INCLUDED_PER_DEVIATION * sqrt(variance));
    return GSEL_MIN(period, GSEL_MIN(for_draws, tuning.longest_included_period));
}

static double excluded_period(double variance, const gsel_step *step, double batch,
                              gsel_schedule_tuning tuning)
{
    double period = period_at_rate(tuning.eagerness *
                                   (PER_VARIANCE + PER_SQUARED_VARIANCE * variance) * variance);
    if (period <= batch)
        return period;
    return GSEL_MAX(GSEL_MIN(period / SURER_TO_SKIP, (double)step->age / 2), batch);
}

gsel_site_schedule gsel_site_plan(const gsel_site_history *history, const gsel_step *step,
                                  int64_t batch, gsel_schedule_tuning tuning)
{
    bool included = history->inclusion > INCLUDED;
    double longest = included ? included_period(history->variance, step, tuning)
                              : excluded_period(history->variance, step, (double)batch, tuning);
    uint32_t period = 1u << (31 - __builtin_clz((uint32_t)longest | 1));
    double rate = GSEL_MIN(tuning.eagerness * EMPTY_PER_INCLUSION * history->inclusion, 1);
    return (included ? 0 : (uint32_t)(1 + 65534 * rate)) << 16 | (period - 1);
}
