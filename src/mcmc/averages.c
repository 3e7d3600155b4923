#include "mcmc/averages.h"

#include "base/numeric.h"

static const double LEAST_WITHIN_VARIANCE = 0.05; /* tuning: the floor in (7) */

gsel_averages gsel_averages_new(size_t count, int chains, gsel_arena *arena)
{
    gsel_averages averages = {.count = count, .chains = chains};
    averages.memory.size =
        sizeof *averages.totals + count * (sizeof(double) + (1 + chains) * sizeof(float));
    averages.totals = averages.memory.bytes = gsel_arena_alloc(arena, 1, averages.memory.size);
    if (averages.totals) {
        averages.means = (double *)(averages.totals + 1);
        averages.variances = (float *)(averages.means + count);
        averages.chain_means = averages.variances + count;
    }
    return averages;
}

/* (2) and (3). */
void gsel_averages_add(gsel_averages *averages, int chain, const int64_t *sums, int64_t earlier,
                       int64_t length)
{
    double sweeps = (double)length, before = averages->totals->sweeps;
    double share = sweeps / (before + sweeps), chain_share = sweeps / (double)(earlier + length);
    double scale = sweeps * before * share, per_sweep = 1 / sweeps;
    for (size_t i = 0; i < averages->count; i++) {
        double batch = gsel_unfixed(sums[i]) * per_sweep, distance = batch - averages->means[i];
        averages->means[i] += share * distance;
        averages->variances[i] += (float)(scale * distance * distance);
        float *chain_mean = &averages->chain_means[i * averages->chains + chain];
        *chain_mean += (float)(chain_share * (batch - *chain_mean));
    }
    averages->totals->weight += before > 0 ? sweeps : 0;
    averages->totals->sweeps += sweeps;
}

/* (5) */
static double variance_between_chains(const gsel_averages *averages, size_t index)
{
    double squares = 0;
    for (int chain = 0; chain < averages->chains; chain++) {
        double distance =
            averages->chain_means[index * averages->chains + chain] - averages->means[index];
        squares += distance * distance;
    }
    return squares / GSEL_MAX(averages->chains - 1, 1);
}

/* (4) and (6). */
static double squared_error(const gsel_averages *averages, size_t index, double between)
{
    const gsel_average_totals *totals = averages->totals;
    double df = GSEL_MAX(averages->chains - 1, 1), by_chance = 1 + 3 * sqrt(2 / df) + 5 / df;
    double by_batches = averages->variances[index] / (totals->weight * totals->sweeps);
    return by_batches + GSEL_MAX(between / averages->chains - by_chance * by_batches, 0);
}

double gsel_averages_mcse(const gsel_averages *averages, size_t index)
{
    return sqrt(squared_error(averages, index, variance_between_chains(averages, index)));
}

gsel_accuracy gsel_averages_accuracy(const gsel_averages *averages, size_t first, size_t end)
{
    double worst_error = 0, worst_ratio = 0;
    for (size_t i = first; i < end; i++) {
        double mean = averages->means[i], between = variance_between_chains(averages, i);
        double error = squared_error(averages, i, between);
        double within = GSEL_MAX(mean * (1 - mean) - between, LEAST_WITHIN_VARIANCE); /* (7) */
        worst_error = GSEL_MAX(worst_error, error);
        worst_ratio = GSEL_MAX(worst_ratio, between / within);
    }
    return (gsel_accuracy){sqrt(worst_error), averages->chains > 1 ? sqrt(1 + worst_ratio) : NAN};
}
