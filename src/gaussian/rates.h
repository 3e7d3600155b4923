/* How often a chain visits each site, and its estimates of the edges' probabilities.
 *
 * A site is one group of a pair or, with several groups, the pair's blocks of groups. The sites of
 * a likely pair are visited at fixed periods, which are longer the surer they are. Those of an
 * unlikely pair are visited in every pass while it has an edge, and otherwise with a small chance,
 * which the visit corrects for (18). Rates change only between batches. */
#ifndef GSEL_GAUSSIAN_RATES_H
#define GSEL_GAUSSIAN_RATES_H

#include "base/bitset.h"
#include "base/layout.h"
#include "base/rng.h"
#include "gaussian/products.h"
#include "numeric/elementary.h"

/* A site at level k has the rate 2^-k. Sites are listed by level, the unlikely ones first. */
enum { GSEL_RATE_LEVELS = 20, GSEL_RATE_LISTS = 2 * GSEL_RATE_LEVELS };

/* A pass is divided into ticks. All that is due is visited at the first, and repeats at the others.
 */
enum { GSEL_TICK_LEVELS = 5, GSEL_TICKS = 1 << GSEL_TICK_LEVELS };

typedef struct gsel_rate_totals {
    int64_t passes, earlier_passes; /* begun in this batch, and before it */
    double clock;                   /* the passes of this batch before the present tick */
    size_t list_starts[GSEL_RATE_LISTS + 1];

    /* For repeats.h. */
    int64_t measured_batches, last_passes;
    size_t repeated_at_least[GSEL_TICK_LEVELS + 1];
} gsel_rate_totals;

/* A view of part of a chain's state, which starts zeroed. */
typedef struct gsel_rates {
    int p, q, width;
    size_t pairs;
    bool together; /* a pair has only its groups' sites, all at the level of the first */
    gsel_rate_totals *totals;
    double *sums;      /* [pairs][q]: (19), over this batch */
    float *means;      /* [pairs][q]: the edges' probabilities so far */
    uint64_t *likely;  /* a set of pairs */
    uint8_t *levels;   /* [pairs][width] */
    float *flux;       /* [pairs][width]: the chance of a change in a pass */
    float *flux_sums;  /* [pairs][width] */
    uint32_t *by_list; /* [pairs * width] */

    /* For repeats.h. */
    uint8_t *repeats;   /* [pairs]: log2 of the visits in a pass */
    uint32_t *repeated; /* the pairs that have more than one */
    float *last_means;  /* [pairs][q]: of the last batch that was measured */
    float *noises;      /* [pairs]: see (20a) */
} gsel_rates;

gsel_rates gsel_rates_place(int p, int q, bool together, gsel_layout *layout);

/* The sites to visit in one pass, and their pairs, as bit sets. The pass clears them. */
typedef struct gsel_due {
    uint64_t *sites, *pairs;
} gsel_due;

/* Begins a pass, and draws its due sites. */
void gsel_rates_choose(const gsel_rates *rates, gsel_due due, gsel_rng *rng);

/* Sets every rate to 1, and begins a pass with every site due. The batch must be new, and must end
 * after that pass. */
void gsel_rates_choose_all(const gsel_rates *rates, gsel_due due);

/* Completes the sums of a batch that has passes, given the chain's marks[pairs][q]. */
void gsel_rates_end_batch(const gsel_rates *rates, const uint8_t *marks);

/* Then sets the rates for the next batch, and clears the sums. `share` is how much the last batch
 * counts against the earlier ones, from 0 to 1. */
void gsel_rates_begin_batch(const gsel_rates *rates, double share);

/* 2^-level */
static inline double gsel_rate_at(int level)
{
    gsel_double_bits rate = {1};
    rate.bits -= (uint64_t)level << GSEL_MANTISSA_BITS;
    return rate.value;
}

/* T of (19), for a site of a likely pair. */
static inline double gsel_rates_period(const gsel_rates *rates, size_t pair, int place)
{
    return gsel_rate_at(rates->repeats[pair] - rates->levels[pair * rates->width + place]);
}

/* A step's part of F in (17), from its chances of changing an edge and of changing anything. Ties
 * count for less, since they are read only once a sweep. */
static inline double gsel_flux(double of_edge, double of_any)
{
    const double share_of_ties = 1.0 / 16;
    return of_edge + share_of_ties * (of_any - of_edge);
}

/* Call when these groups gain (1) or lose (-1) the edge. The end of the batch counts a pair's last
 * state for every pass, so a change takes back the time before it. */
static inline void gsel_rates_count_change(const gsel_rates *rates, size_t pair, uint64_t block,
                                           int change)
{
    double amount = change * rates->totals->clock;
    GSEL_FOR_GROUPS (x, block)
        rates->sums[pair * rates->q + x] -= amount;
}

/* The term (19a), for the same if a swap made the change. */
static inline void gsel_rates_count_swap(const gsel_rates *rates, size_t pair, uint64_t block,
                                         int change)
{
    if (gsel_bitset_has(rates->likely, pair))
        GSEL_FOR_GROUPS (x, block)
            rates->sums[pair * rates->q + x] +=
                change * (gsel_rates_period(rates, pair, x) - gsel_rate_at(rates->repeats[pair]));
}

#endif
