/* The stopping rule, (9) to (12) of docs/maths/errors-and-stopping.md. */
#ifndef GSEL_MCMC_STOPPING_H
#define GSEL_MCMC_STOPPING_H

#include "mcmc/averages.h"

/* Chains whose spread ratio is above this are stuck apart. */
#define GSEL_STUCK_APART 1.1

/* How a range of probabilities stands against a tolerance. */
typedef struct gsel_standing {
    double tolerance;
    double max_mcse, max_spread_ratio, max_reach;
    int64_t near, over; /* errors above half the tolerance, and above all of it */
} gsel_standing;

/* Collective. `room` has space for one standing of each rank. */
gsel_standing gsel_standing_of(const gsel_averages *averages, size_t first, size_t end,
                               double tolerance, const gsel_team *team, gsel_standing *room);

/* (10) and (11). */
bool gsel_standing_is_settled(const gsel_standing *standing);

/* Roughly how many times as long the run must be before it is settled; under 1 if it is already. */
double gsel_standing_shortfall(const gsel_standing *standing);

/* (12): the fewest kept sweeps of each chain. */
double gsel_stopping_least_sweeps(double longest_stay, int chains, double tolerance);

/* (9): where the true probability may lie, given an estimate and its error. */
typedef struct gsel_limits {
    double lower, upper;
} gsel_limits;

gsel_limits gsel_probability_limits(double mean, double mcse);

/* Whether this one probability is less accurate than the tolerance asks. */
bool gsel_probability_is_unsettled(double mean, double mcse, double tolerance);

#endif
