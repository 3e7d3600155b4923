/* Running means of a rank's share of the probabilities, and their Monte Carlo errors, in memory
 * that does not grow with the run. Equations are those of docs/maths/errors-and-stopping.md.
 *
 * Most probabilities of a large graph hardly move. They take 16 bytes each; only those that do move
 * are followed chain by chain. Indices count from the first of all probabilities, on any rank. */
#ifndef GSEL_MCMC_AVERAGES_H
#define GSEL_MCMC_AVERAGES_H

#include "mcmc/sampler.h"

/* What all the probabilities have in common. */
typedef struct gsel_average_totals {
    double sweeps;                  /* N, over all chains */
    double weight;                  /* the lower sum of (4) */
    double mean_time, time_squares; /* of the batches' midpoints, for (6) */
} gsel_average_totals;

typedef struct gsel_averages {
    size_t first, end; /* this rank's share */
    int chains;
    double least_move; /* a batch this far from the mean makes a probability followed */
    gsel_average_totals totals;
    struct gsel_average *items;
    float *details; /* [followed][1 + chains]: the upper sum of (6), then the chains' means */
    size_t followed;
} gsel_averages;

typedef struct gsel_accuracy {
    double mean, mcse, spread_ratio;
} gsel_accuracy;

/* Takes the share of `count` that gsel_team_first gives this rank. Check the arena before use. */
gsel_averages gsel_averages_new(const gsel_team *team, size_t count, int chains, double least_move,
                                gsel_arena *arena);

/* Forgets every batch. */
void gsel_averages_clear(gsel_averages *averages);

/* Adds a chain's batch: fixed-point sums over `length` sweeps that followed `earlier` kept ones.
 * sums[0] belongs to the first of this rank's share. */
void gsel_averages_add(gsel_averages *averages, int chain, const int64_t *sums, int64_t earlier,
                       int64_t length);

/* The error is NaN until there are two batches. */
gsel_accuracy gsel_averages_accuracy(const gsel_averages *averages, size_t index);

/* For checkpoints: one probability as bytes that any team can take up. */
size_t gsel_averages_packed_size(const gsel_averages *averages);
void gsel_averages_pack(const gsel_averages *averages, size_t index, char *bytes);
void gsel_averages_unpack(gsel_averages *averages, size_t index, const char *bytes);

#endif
