#include "mcmc/schedule.h"

#include <stdbool.h>

#include "base/numeric.h"

/* Visits per sweep. They grow about as the spread of the slot's conditional probability does. A hot
 * slot has no visits between measurements, so it needs more of those. */
static const double HOT = 0.5, COLD_PER_DOUBT = 3, COLD_PER_SQUARED_DOUBT = 16;
static const double HOT_PER_ROOT_DOUBT = 5, EMPTY_PER_HEAT = 0.4;

/* A period longer than a batch leaves it to chance which batches measure the slot. That is noisy,
 * so it is kept for slots this many times surer. */
static const double SURER_TO_SKIP = 16;

enum { LONGEST_PERIOD = 4096, FEWEST_HOT_VISITS = 64, FEWEST_EARLY_VISITS = 10 };

void gsel_record_learn(gsel_record *record, const float *probabilities, int count)
{
    double heat = 0, doubt = 0;
    for (int x = 0; x < count; x++) {
        heat = GSEL_MAX(heat, probabilities[x]);
        doubt = GSEL_MAX(doubt, probabilities[x] * (1 - probabilities[x]));
    }
    /* Quick to warm and slow to cool: a slot wrongly taken for cold costs the most. */
    double memory = record->heat == 0 ? 0 : heat > record->heat ? 0.5 : 0.8;
    record->heat = (float)(memory * record->heat + (1 - memory) * heat);
    record->doubt = (float)(memory * record->doubt + (1 - memory) * doubt);
}

gsel_pace gsel_pace_of(const gsel_record *record, const gsel_step *step, int64_t batch,
                       gsel_habits habits)
{
    bool hot = record->heat > HOT;
    double doubt = record->doubt, kept = (double)GSEL_MAX(step->sweep, 0);
    double rate =
        hot ? HOT_PER_ROOT_DOUBT * sqrt(doubt)
            : habits.cold_eagerness * (COLD_PER_DOUBT + COLD_PER_SQUARED_DOUBT * doubt) * doubt;
    double longest = 1 / (rate + 1.0 / LONGEST_PERIOD);
    /* Intervals need many draws of a sure edge's weight, and burn-in only a few. It ends on a
     * period of 1, so that even the shortest run measures every edge. */
    double hot_period = step->sweep >= 0
                            ? kept / FEWEST_HOT_VISITS
                            : (double)GSEL_MIN(step->age / FEWEST_EARLY_VISITS, -step->sweep - 1);
    if (hot)
        longest = GSEL_MIN(longest, GSEL_MIN(hot_period, habits.longest_hot_period));
    else if (longest > (double)batch)
        longest = GSEL_MAX(GSEL_MIN(longest / SURER_TO_SKIP, (double)step->age / 2), (double)batch);
    uint32_t period = 1u << (31 - __builtin_clz((uint32_t)longest | 1));
    double empty_rate =
        hot ? 0 : 1 + 65534 * GSEL_MIN(habits.cold_eagerness * EMPTY_PER_HEAT * record->heat, 1);
    return (uint32_t)empty_rate << 16 | (period - 1);
}
