/* An estimate with its 95% interval. */
#ifndef GSEL_POSTERIOR_INTERVAL_H
#define GSEL_POSTERIOR_INTERVAL_H

#include <math.h>

#include "mcmc/intervals.h"

#define GSEL_NORMAL_LIMIT 1.96 /* standard errors */
#define GSEL_NO_INTERVAL ((gsel_interval){NAN, NAN, NAN})

/* The first's estimate, and the shortest interval that holds both; NaN limits are passed over. */
static inline gsel_interval gsel_interval_hull(gsel_interval first, gsel_interval second)
{
    return (gsel_interval){first.mean, fmin(first.lower, second.lower),
                           fmax(first.upper, second.upper)};
}

/* Of independent estimates: (9) of docs/maths/centrality.md. */
static inline gsel_interval gsel_interval_difference(gsel_interval a, gsel_interval b)
{
    double difference = a.mean - b.mean;
    return (gsel_interval){difference, difference - hypot(a.mean - a.lower, b.upper - b.mean),
                           difference + hypot(a.upper - a.mean, b.mean - b.lower)};
}

#endif
