/* Turns sweeps made and sweeps still needed into the share of a run's time that has passed. Early
 * sweeps can be many times dearer than later ones, so a share of the sweeps would mislead. */
#ifndef GSEL_MCMC_PACE_H
#define GSEL_MCMC_PACE_H

typedef struct gsel_pace {
    double first_fraction; /* done before a run was resumed */
    double started, last_time, last_age;
    double recent_seconds, recent_sweeps; /* fading sums */
} gsel_pace;

/* `age` sweeps have been made by `now`, in seconds, and `final_age` are expected in all. */
gsel_pace gsel_pace_start(double now, double age, double final_age);
double gsel_pace_fraction(gsel_pace *pace, double now, double age, double final_age);

#endif
