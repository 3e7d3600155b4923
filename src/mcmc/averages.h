/* Running means of many probabilities and their Monte Carlo errors, in memory that does not grow
 * with the run. Equations are those of docs/maths/errors-and-stopping.md. */
#ifndef GSEL_MCMC_AVERAGES_H
#define GSEL_MCMC_AVERAGES_H

#include "mcmc/sampler.h"

typedef struct gsel_average_totals {
    double sweeps; /* over all chains */
    double weight; /* the lower sum of (4) */
} gsel_average_totals;

typedef struct gsel_averages {
    size_t count;
    int chains;
    gsel_span memory; /* everything below */
    gsel_average_totals *totals;
    double *means;
    float *variances;   /* the upper sum of (4) */
    float *chain_means; /* [count][chains] */
} gsel_averages;

typedef struct gsel_accuracy {
    double max_mcse, spread_ratio;
} gsel_accuracy;

gsel_averages gsel_averages_new(size_t count, int chains, gsel_arena *arena);

/* Adds a chain's batch: fixed-point sums over `length` sweeps that followed `earlier` kept ones. */
void gsel_averages_add(gsel_averages *averages, int chain, const int64_t *sums, int64_t earlier,
                       int64_t length);

/* NaN until there are two batches. */
double gsel_averages_mcse(const gsel_averages *averages, size_t index);

/* The worst of each over a range of the probabilities. */
gsel_accuracy gsel_averages_accuracy(const gsel_averages *averages, size_t first, size_t end);

#endif
