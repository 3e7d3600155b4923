#include "mcmc/averages.h"

#include <string.h>

#include "base/numeric.h"

static const double LEAST_WITHIN_VARIANCE = 0.05; /* tuning: the floor in (8) */

typedef struct gsel_average {
    double mean;
    float squares;   /* the upper sum of (4) */
    uint32_t detail; /* its row of `details`, counted from 1; 0 if it is not followed */
} average;

enum { TREND, CHAIN_MEANS };

static size_t detail_length(const gsel_averages *averages)
{
    return CHAIN_MEANS + (size_t)averages->chains;
}

static float *detail_of(const gsel_averages *averages, const average *item)
{
    return averages->details + (item->detail - 1) * detail_length(averages);
}

gsel_averages gsel_averages_new(const gsel_team *team, size_t count, int chains, double least_move,
                                gsel_arena *arena)
{
    gsel_averages averages = {.first = gsel_team_first(team, count, team->rank),
                              .end = gsel_team_first(team, count, team->rank + 1),
                              .chains = chains,
                              .least_move = least_move};
    size_t share = averages.end - averages.first;
    averages.items = GSEL_NEW(arena, average, share);
    /* Rows are taken in order, and the pages of those never taken cost nothing. */
    averages.details = gsel_arena_alloc(arena, share, detail_length(&averages) * sizeof(float));
    return averages;
}

void gsel_averages_clear(gsel_averages *averages)
{
    memset(averages->items, 0, (averages->end - averages->first) * sizeof(average));
    memset(averages->details, 0, averages->followed * detail_length(averages) * sizeof(float));
    averages->totals = (gsel_average_totals){0};
    averages->followed = 0;
}

/* Until now every chain has stayed close to the common mean. */
static void follow(gsel_averages *averages, average *item)
{
    item->detail = (uint32_t)++averages->followed;
    for (int chain = 0; chain < averages->chains; chain++)
        detail_of(averages, item)[CHAIN_MEANS + chain] = (float)item->mean;
}

/* (2), and the sums of (4) and (6). */
void gsel_averages_add(gsel_averages *averages, int chain, const int64_t *sums, int64_t earlier,
                       int64_t length)
{
    gsel_average_totals *totals = &averages->totals;
    double sweeps = (double)length, per_sweep = 1 / sweeps;
    double share = sweeps / (totals->sweeps + sweeps);
    double chain_share = sweeps / (double)(earlier + length);
    double contrast_weight = totals->sweeps * share;
    double time = (double)earlier + sweeps / 2 - totals->mean_time;
    for (size_t i = 0, count = averages->end - averages->first; i < count; i++) {
        average *item = &averages->items[i];
        double batch = gsel_unfixed(sums[i]) * per_sweep, distance = batch - item->mean;
        if (!item->detail && fabs(distance) > averages->least_move)
            follow(averages, item);
        item->mean += share * distance;
        item->squares += (float)(sweeps * contrast_weight * distance * distance);
        if (item->detail) {
            float *detail = detail_of(averages, item), *chain_mean = detail + CHAIN_MEANS + chain;
            detail[TREND] += (float)(contrast_weight * time * distance);
            *chain_mean += (float)(chain_share * (batch - *chain_mean));
        }
    }
    totals->weight += totals->sweeps > 0 ? sweeps : 0;
    totals->sweeps += sweeps;
    totals->mean_time += share * time;
    totals->time_squares += contrast_weight * time * time;
}

/* (5) */
static double variance_between_chains(const gsel_averages *averages, const average *item)
{
    const float *chain_means = detail_of(averages, item) + CHAIN_MEANS;
    double squares = 0;
    for (int chain = 0; chain < averages->chains; chain++)
        squares += (chain_means[chain] - item->mean) * (chain_means[chain] - item->mean);
    return squares / GSEL_MAX(averages->chains - 1, 1);
}

/* (6) */
static double variance_of_trend(const gsel_averages *averages, const average *item)
{
    const gsel_average_totals *totals = &averages->totals;
    double product = detail_of(averages, item)[TREND];
    return totals->time_squares > 0 ? product * product / (totals->time_squares * totals->sweeps)
                                    : 0;
}

/* A term of (7): how far an estimate with `df` degrees of freedom lies above what chance gives. */
static double excess(double variance, double df, double by_batches)
{
    return GSEL_MAX(variance - (1 + 3 * sqrt(2 / df) + 5 / df) * by_batches, 0);
}

gsel_accuracy gsel_averages_accuracy(const gsel_averages *averages, size_t index)
{
    const average *item = &averages->items[index - averages->first];
    double mean = GSEL_MIN(GSEL_MAX(item->mean, 0), 1); /* against rounding */
    double by_batches = item->squares / (averages->totals.weight * averages->totals.sweeps);
    if (!item->detail)
        return (gsel_accuracy){mean, sqrt(by_batches), 1};

    double between = variance_between_chains(averages, item);
    double apart =
        excess(between / averages->chains, GSEL_MAX(averages->chains - 1, 1), by_batches);
    double drifting = excess(variance_of_trend(averages, item), 1, by_batches);
    double within = GSEL_MAX(mean * (1 - mean) - between, LEAST_WITHIN_VARIANCE);
    return (gsel_accuracy){mean, sqrt(by_batches + apart + drifting), sqrt(1 + between / within)};
}

size_t gsel_averages_packed_size(const gsel_averages *averages)
{
    return sizeof(average) + detail_length(averages) * sizeof(float);
}

void gsel_averages_pack(const gsel_averages *averages, size_t index, char *bytes)
{
    average item = averages->items[index - averages->first];
    memset(bytes, 0, gsel_averages_packed_size(averages));
    if (item.detail)
        memcpy(bytes + sizeof item, detail_of(averages, &item),
               detail_length(averages) * sizeof(float));
    item.detail = item.detail > 0; /* the row itself depends on the team */
    memcpy(bytes, &item, sizeof item);
}

void gsel_averages_unpack(gsel_averages *averages, size_t index, const char *bytes)
{
    average *item = &averages->items[index - averages->first];
    memcpy(item, bytes, sizeof *item);
    if (!item->detail)
        return;
    follow(averages, item);
    memcpy(detail_of(averages, item), bytes + sizeof *item,
           detail_length(averages) * sizeof(float));
}
