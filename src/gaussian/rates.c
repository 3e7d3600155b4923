#include "gaussian/rates.h"

#include <string.h>

#include "base/bitset.h"
#include "mcmc/sampler.h"

/* Tuning, for (17). Even pairs that look hopeless get about half a visit per variable in a pass. */
static const float LIKELY_RATE = 4, LEAST_LIKELY_RATE = 1.0f / 16;
static const float UNLIKELY_RATE = 5, MOST_VISITS_PER_CHANGE = 25, LEAST_VISITS_PER_VARIABLE = 1;
/* A group's doubt may lie in moves of whole blocks, which its own site cannot help. */
static const float GROUP_SHARE_OF_DOUBT = 0.25f;
/* Tuning, for (20a). Less noise than LEAST_SLOWNESS is averaged out by even the shortest run. */
static const float SLOW_RATIO = 2.5f, LEAST_SLOWNESS = 0.4f;
static const float LOCAL_PASSES_PER_EXCESS = 2, MOST_LOCAL_PASSES = 16;

gsel_rates gsel_rates_place(int p, int q, gsel_layout *layout)
{
    gsel_rates rates = {p, q, gsel_cell_width(q), .pairs = gsel_pairs(p)};
    size_t sites = rates.pairs * rates.width;
    rates.totals = GSEL_PLACE(layout, gsel_rate_totals, 1);
    rates.sums = GSEL_PLACE(layout, double, (rates.pairs * q));
    rates.means = GSEL_PLACE(layout, float, (rates.pairs * q));
    rates.likely = GSEL_PLACE(layout, bool, rates.pairs);
    rates.levels = GSEL_PLACE(layout, uint8_t, sites);
    rates.flux = GSEL_PLACE(layout, float, sites);
    rates.flux_sums = GSEL_PLACE(layout, float, sites);
    rates.by_list = GSEL_PLACE(layout, uint32_t, sites);
    rates.last_means = GSEL_PLACE(layout, float, rates.pairs);
    rates.noise = GSEL_PLACE(layout, float, rates.pairs);
    rates.slowness = GSEL_PLACE(layout, float, p);
    rates.local_passes = GSEL_PLACE(layout, uint8_t, p);
    return rates;
}

/* The term of (19) that takes out the noise in how often an empty pair is visited. */
static void add_control(const gsel_rates *rates, size_t pair, int place, double times)
{
    double *sums = rates->sums + pair * rates->q;
    double amount = times * rates->flux[pair * rates->width + place];
    if (place < rates->q)
        sums[place] += amount;
    else
        for (int x = 0; x < rates->q; x++)
            sums[x] += amount;
}

static uint32_t make_due(const gsel_rates *rates, gsel_due due, uint32_t site)
{
    uint32_t pair = site / (uint32_t)rates->width;
    gsel_bitset_add(due.sites, site);
    gsel_bitset_add(due.pairs, pair);
    return pair;
}

/* Each site is due independently. The gaps between those that are have a geometric distribution. */
static void choose_unlikely(const gsel_rates *rates, int level, gsel_due due, gsel_rng *rng)
{
    const size_t *start = rates->totals->list_starts + level;
    double period = 1 << level, mean_gap = level > 0 ? -1 / log1p(-1 / period) : 0;
    for (size_t i = start[0];; i++) {
        if (level > 0)
            i += (size_t)(int64_t)(-log(gsel_rng_uniform(rng)) * mean_gap);
        if (i >= start[1])
            return;
        uint32_t site = rates->by_list[i], pair = make_due(rates, due, site);
        if (level > 0)
            add_control(rates, pair, (int)(site - pair * rates->width), -period);
    }
}

void gsel_rates_choose(const gsel_rates *rates, gsel_due due, gsel_rng *rng)
{
    gsel_rate_totals *totals = rates->totals;
    size_t age = totals->earlier_passes + totals->passes++;
    for (int level = 0; level < GSEL_RATE_LEVELS; level++) {
        const size_t *start = totals->list_starts + level, *likely = start + GSEL_RATE_LEVELS;
        if (start[0] < start[1])
            choose_unlikely(rates, level, due, rng);
        size_t period = (size_t)1 << level;
        for (size_t i = likely[0] + (age & (period - 1)); i < likely[1]; i += period)
            make_due(rates, due, rates->by_list[i]);
    }
}

bool gsel_rates_choose_in_pair(const gsel_rates *rates, size_t pair, uint64_t *due_sites,
                               gsel_rng *rng)
{
    bool any = false;
    for (size_t site = pair * rates->width; site < (pair + 1) * rates->width; site++)
        if (gsel_rng_uniform(rng) * gsel_rates_period(rates, site) < 1) {
            gsel_bitset_add(due_sites, site);
            any = true;
        }
    return any;
}

static void fill_set(uint64_t *set, size_t members)
{
    memset(set, 0xff, members / 64 * sizeof *set);
    for (size_t member = members / 64 * 64; member < members; member++)
        gsel_bitset_add(set, member);
}

void gsel_rates_choose_all(const gsel_rates *rates, gsel_due due)
{
    memset(rates->levels, 0, rates->pairs * rates->width);
    fill_set(due.sites, rates->pairs * rates->width);
    fill_set(due.pairs, rates->pairs);
    rates->totals->passes++;
}

/* The nearest power of 2, from the exponent's bits. */
static uint8_t level_of(float rate)
{
    float rounded = GSEL_MIN(rate, 1) * (float)M_SQRT2;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return (uint8_t)GSEL_MIN(127 - (bits >> 23), GSEL_RATE_LEVELS - 1u);
}

/* Updates the site's flux, and sets its rate by (17). */
static void revise_site(const gsel_rates *rates, size_t pair, int place, float mean, float share)
{
    size_t site = pair * rates->width + place;
    float passes = (float)rates->totals->passes, *flux = &rates->flux[site];
    /* A batch in which the site is hardly ever due says little, unless something happened. */
    if (rates->levels[site] > 0 && rates->flux_sums[site] < 0.5f)
        share = GSEL_MIN(share, passes / (float)(2 << rates->levels[site]));
    *flux += share * (rates->flux_sums[site] / passes - *flux);
    rates->flux_sums[site] = 0;

    bool one_of_several = place < rates->width - 1;
    float doubt = GSEL_MAX(*flux, mean * (1 - mean));
    if (one_of_several)
        doubt = rates->likely[pair] ? GSEL_MAX(*flux, GROUP_SHARE_OF_DOUBT * doubt)
                                    : GROUP_SHARE_OF_DOUBT * doubt;
    float root = sqrtf(doubt);
    float least = LEAST_VISITS_PER_VARIABLE / (float)(rates->p * (one_of_several ? rates->q : 1));
    float if_unlikely =
        GSEL_MIN(UNLIKELY_RATE * root * sqrtf(root), MOST_VISITS_PER_CHANGE * doubt);
    rates->levels[site] =
        level_of(rates->likely[pair] ? GSEL_MAX(LIKELY_RATE * root, LEAST_LIKELY_RATE)
                                     : GSEL_MAX(if_unlikely, least));
}

static void revise_pair(const gsel_rates *rates, size_t pair, float share)
{
    float *means = rates->means + pair * rates->q, largest = 0;
    double *sums = rates->sums + pair * rates->q, per_pass = 1 / (double)rates->totals->passes;
    for (int x = 0; x < rates->q; x++) {
        float mean = means[x] + share * ((float)(sums[x] * per_pass) - means[x]);
        means[x] = GSEL_MIN(GSEL_MAX(mean, 0), 1);
        largest = GSEL_MAX(largest, means[x]);
        sums[x] = 0;
    }
    rates->likely[pair] = largest > 0.5f;
    for (int place = 0; place < rates->width; place++)
        revise_site(rates, pair, place, place < rates->q ? means[place] : largest, share);
}

/* From the difference between this batch and the last. */
static float revise_noise(const gsel_rates *rates, size_t pair, int local_passes)
{
    const gsel_rate_totals *totals = rates->totals;
    double passes = (double)totals->passes, last_passes = (double)totals->last_passes, mean = 0;
    for (int x = 0; x < rates->q; x++)
        mean += rates->sums[pair * rates->q + x];
    mean /= passes * rates->q;
    double change = mean - rates->last_means[pair];
    rates->last_means[pair] = (float)mean;
    if (totals->kept_batches == 0)
        return 0;
    double variance = change * change * passes * last_passes / (passes + last_passes);
    float noise = (float)(variance * sqrt(1 + local_passes));
    return rates->noise[pair] += (noise - rates->noise[pair]) / (float)totals->kept_batches;
}

/* Gives local passes to the variables whose edges are far noisier than most (20a). */
static void plan_local_passes(const gsel_rates *rates)
{
    float *slowness = rates->slowness, mean = 0;
    memset(slowness, 0, rates->p * sizeof *slowness);
    for (int a = 0; a < rates->p; a++) {
        for (int b = a + 1; b < rates->p; b++) {
            float noise = revise_noise(rates, gsel_pair_index(rates->p, a, b),
                                       GSEL_MAX(rates->local_passes[a], rates->local_passes[b]));
            slowness[a] = GSEL_MAX(slowness[a], noise);
            slowness[b] = GSEL_MAX(slowness[b], noise);
        }
        mean += slowness[a] / (float)rates->p;
    }
    float usual = GSEL_MAX(SLOW_RATIO * mean, LEAST_SLOWNESS);
    for (int a = 0; a < rates->p; a++)
        rates->local_passes[a] = (uint8_t)GSEL_MIN(
            GSEL_MAX(LOCAL_PASSES_PER_EXCESS * (slowness[a] / usual - 1), 0), MOST_LOCAL_PASSES);
    rates->totals->kept_batches++;
    rates->totals->last_passes = rates->totals->passes;
}

/* A counting sort. */
static void list_sites(const gsel_rates *rates)
{
    size_t *starts = rates->totals->list_starts, next[GSEL_RATE_LISTS] = {0};
    for (int listing = 0; listing < 2; listing++) {
        for (size_t pair = 0, site = 0; pair < rates->pairs; pair++)
            for (int place = 0; place < rates->width; place++, site++) {
                size_t at = next[rates->likely[pair] * GSEL_RATE_LEVELS + rates->levels[site]]++;
                if (listing)
                    rates->by_list[at] = (uint32_t)site;
            }
        for (int list = 0; !listing && list < GSEL_RATE_LISTS; list++) {
            starts[list + 1] = starts[list] + next[list];
            next[list] = starts[list];
        }
    }
}

void gsel_rates_close_batch(const gsel_rates *rates, double share, int passes_per_sweep,
                            int64_t *sums)
{
    gsel_rate_totals *totals = rates->totals;
    if (totals->passes == 0)
        return;
    double per_sweep = 1.0 / passes_per_sweep;
    for (size_t pair = 0; pair < rates->pairs; pair++) {
        for (int place = 0; !rates->likely[pair] && place < rates->width; place++)
            if (rates->levels[pair * rates->width + place] > 0)
                add_control(rates, pair, place, (double)totals->passes);
        for (int x = 0; sums && x < rates->q; x++)
            sums[x * rates->pairs + pair] +=
                gsel_fixed(rates->sums[pair * rates->q + x] * per_sweep);
    }
    if (sums)
        plan_local_passes(rates);
    for (size_t pair = 0; pair < rates->pairs; pair++)
        revise_pair(rates, pair, (float)share);
    list_sites(rates);
    totals->earlier_passes += totals->passes;
    totals->passes = 0;
}
