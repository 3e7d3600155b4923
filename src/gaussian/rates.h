/* How often a chain visits each site, and its estimates of the edges' probabilities.
 *
 * A site is one group of a pair or, with several groups, the pair's blocks of groups. The sites of
 * a likely pair are visited at fixed periods, which are longer the surer they are. Those of an
 * unlikely pair are visited in every pass while it has an edge, and otherwise with a small chance,
 * which the visit corrects for (18). Rates change only between batches. */
#ifndef GSEL_GAUSSIAN_RATES_H
#define GSEL_GAUSSIAN_RATES_H

#include "base/layout.h"
#include "base/rng.h"
#include "gaussian/products.h"

/* A site at level k has the rate 2^-k. Sites are listed by level, the unlikely ones first. */
enum { GSEL_RATE_LEVELS = 20, GSEL_RATE_LISTS = 2 * GSEL_RATE_LEVELS };

typedef struct gsel_rate_totals {
    int64_t passes, earlier_passes; /* in this batch, and before it */
    int64_t kept_batches, last_passes;
    size_t list_starts[GSEL_RATE_LISTS + 1];
} gsel_rate_totals;

/* A view of part of a chain's state, which starts zeroed. */
typedef struct gsel_rates {
    int p, q, width;
    size_t pairs;
    gsel_rate_totals *totals;
    double *sums;          /* [pairs][q]: (19), over this batch */
    float *means;          /* [pairs][q]: the edges' probabilities so far */
    bool *likely;          /* [pairs] */
    uint8_t *levels;       /* [pairs][width] */
    float *flux;           /* [pairs][width]: the chance of a change in a pass */
    float *flux_sums;      /* [pairs][width] */
    uint32_t *by_list;     /* [pairs * width] */
    float *last_means;     /* [pairs]: of the last kept batch, over all groups */
    float *noise;          /* [pairs]: see (20a) */
    float *slowness;       /* [p]: the largest noise among a variable's pairs */
    uint8_t *local_passes; /* [p]: how many follow each pass */
} gsel_rates;

gsel_rates gsel_rates_place(int p, int q, gsel_layout *layout);

/* The sites to visit in one pass, and their pairs, as bit sets. The pass clears them. */
typedef struct gsel_due {
    uint64_t *sites, *pairs;
} gsel_due;

/* Draws the due sites of a pass. */
void gsel_rates_choose(const gsel_rates *rates, gsel_due due, gsel_rng *rng);

/* Draws the due sites of one pair, for a local pass. False if there are none. */
bool gsel_rates_choose_in_pair(const gsel_rates *rates, size_t pair, uint64_t *due_sites,
                               gsel_rng *rng);

/* Sets every rate to 1 for the next batch, and makes every site due. The batch must be new, and
 * must end after one pass. */
void gsel_rates_choose_all(const gsel_rates *rates, gsel_due due);

/* Ends a batch, and sets the rates for the next. Adds its sums, over `passes_per_sweep`, to
 * sums[q][pairs] in fixed point, unless that is NULL. `share` is how much it counts against the
 * earlier batches, from 0 to 1. */
void gsel_rates_close_batch(const gsel_rates *rates, double share, int passes_per_sweep,
                            int64_t *sums);

static inline double gsel_rates_period(const gsel_rates *rates, size_t site)
{
    return (double)(1 << rates->levels[site]);
}

/* The term (19a), when a swap or a local pass adds (1) or removes (-1) these groups' edge. */
static inline void gsel_rates_add_change(const gsel_rates *rates, size_t pair, uint64_t block,
                                         int change)
{
    GSEL_FOR_GROUPS (x, block)
        rates->sums[pair * rates->q + x] +=
            change * (rates->likely[pair] ? gsel_rates_period(rates, pair * rates->width + x) : 1);
}

#endif
