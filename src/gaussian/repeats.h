/* Repeated visits to the few pairs whose estimates are far noisier than the rest, and which would
 * otherwise set the length of the run (20a). */
#ifndef GSEL_GAUSSIAN_REPEATS_H
#define GSEL_GAUSSIAN_REPEATS_H

#include "gaussian/rates.h"

/* Measures each pair's noise from the batch that has just ended, and sets the repeats for the next.
 */
void gsel_repeats_plan(const gsel_rates *rates);

/* How many pairs at the start of rates->repeated are visited at this tick, which is not 0. */
static inline size_t gsel_repeats_due(const gsel_rates *rates, int tick)
{
    return rates->totals->repeated_at_least[GSEL_TICK_LEVELS - __builtin_ctz(tick)];
}

#endif
