#include "mcmc/schedule.h"

#include <stdbool.h>

#include "base/numeric.h"

#define MEASUREMENTS_PER_DOUBT 5
#define VISITS_PER_HEAT 0.4
#define HOT 0.5
/* A period longer than a batch leaves it to chance which batches measure the slot. That is noisy,
 * so it is kept for slots this many times surer. */
#define SURER_TO_SKIP 16
enum { LONGEST_PERIOD = 4096, FEWEST_HOT_VISITS = 64 };

void gsel_record_learn(gsel_record *record, const double *probabilities, int count, double memory)
{
    double heat = 0, doubt = 0;
    for (int x = 0; x < count; x++) {
        heat = GSEL_MAX(heat, probabilities[x]);
        doubt = GSEL_MAX(doubt, probabilities[x] * (1 - probabilities[x]));
    }
    record->heat = (float)(memory * record->heat + (1 - memory) * heat);
    record->doubt = (float)(memory * record->doubt + (1 - memory) * doubt);
}

gsel_pace gsel_pace_of(const gsel_record *record, int64_t kept, int64_t batch)
{
    bool hot = record->heat > HOT;
    double longest = 1 / (MEASUREMENTS_PER_DOUBT * record->doubt + 1.0 / LONGEST_PERIOD);
    if (hot) /* intervals need many draws of a sure edge's weight */
        longest = fmin(longest, fmin((double)kept / FEWEST_HOT_VISITS, GSEL_LONGEST_HOT_PERIOD));
    else if (longest > (double)batch)
        longest = fmax(fmin(longest / SURER_TO_SKIP, (double)kept), (double)batch);
    int period = 1;
    while (2 * period <= longest)
        period *= 2;
    double empty_rate = hot ? 0 : 1 + 65534 * fmin(VISITS_PER_HEAT * record->heat, 1);
    return (gsel_pace){(uint16_t)(period - 1), (uint16_t)empty_rate};
}
