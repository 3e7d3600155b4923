#include "mcmc/pace.h"

#include <math.h>

/* Tuning: a sweep counts 1/e as much once the run is this much older. */
static const double MEMORY = 0.2;

gsel_pace gsel_pace_start(double now, double age, double final_age)
{
    return (gsel_pace){age / final_age, .started = now, .last_time = now, .last_age = age};
}

double gsel_pace_fraction(gsel_pace *pace, double now, double age, double final_age)
{
    double sweeps = age - pace->last_age, fading = exp(-sweeps / (MEMORY * age));
    pace->recent_seconds = fading * pace->recent_seconds + now - pace->last_time;
    pace->recent_sweeps = fading * pace->recent_sweeps + sweeps;
    pace->last_time = now;
    pace->last_age = age;
    double spent = now - pace->started;
    double left = (final_age - age) * pace->recent_seconds / pace->recent_sweeps;
    return pace->first_fraction + (1 - pace->first_fraction) * spent / fmax(spent + left, 1e-9);
}
