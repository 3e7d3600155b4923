/* When to visit a slot.
 *
 * Nearly all Monte Carlo error comes from the few slots in doubt. So a slot is measured at a fixed
 * period that is longer the surer it is, up to limits that rise with the run. Between measurements
 * a cold slot is visited if it has an edge, or else with a small chance, which the visit corrects
 * for. The rates are learned in burn-in and then revised only between batches, ever more rarely, so
 * the chain keeps its exact target. */
#ifndef GSEL_MCMC_SCHEDULE_H
#define GSEL_MCMC_SCHEDULE_H

#include "mcmc/chains.h"

/* Zero calls for a measurement every sweep. The macros read a pace or a vector of them. */
typedef uint32_t gsel_pace;

/* The period less 1. */
#define GSEL_PERIOD_MASK(pace) ((pace)&0xffff)

/* Of a visit while empty, in 65536ths; 0 if the slot is only ever measured. */
#define GSEL_EMPTY_RATE(pace) ((pace) >> 16)

typedef struct gsel_record {
    float heat;            /* how often there is an edge */
    float doubt;           /* the largest variance of a group's indicator */
    uint32_t measurements; /* in this batch */
} gsel_record;

/* Takes in the `count` groups' latest probabilities. */
void gsel_record_learn(gsel_record *record, const float *probabilities, int count);

typedef struct gsel_habits {
    int longest_hot_period;
    double cold_eagerness; /* multiplies the rates of visits to cold slots */
} gsel_habits;

/* The pace for a batch of `batch` sweeps from this step on. */
gsel_pace gsel_pace_of(const gsel_record *record, const gsel_step *step, int64_t batch,
                       gsel_habits habits);

#endif
