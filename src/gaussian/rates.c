#include "gaussian/rates.h"

#include <string.h>

#include "base/numeric.h"

/* Tuning, for (17). Even pairs that look hopeless get a visit per four variables in a pass. */
static const float LIKELY_RATE = 4, LEAST_LIKELY_RATE = 1.0f / 16;
static const float UNLIKELY_RATE = 3, MOST_VISITS_PER_CHANGE = 12, LEAST_VISITS_PER_VARIABLE = 0.5f;
/* A run that outlasts this many batches is waiting for a few pairs, which the rest should yield to.
 */
enum { SHORT_RUN = 8 };
static const float LONG_RUN_SHARE = 0.5f;
/* A group's doubt may lie in moves of whole blocks, which its own site cannot help. */
static const float GROUP_SHARE_OF_DOUBT = 0.25f;

gsel_rates gsel_rates_place(int p, int q, bool together, gsel_layout *layout)
{
    gsel_rates rates = {p, q, together ? q : gsel_site_count(q), gsel_pairs(p),
                        .together = together};
    size_t sites = rates.pairs * rates.width;
    rates.totals = GSEL_PLACE(layout, gsel_rate_totals, 1);
    rates.sums = GSEL_PLACE(layout, double, (rates.pairs * q));
    rates.means = GSEL_PLACE(layout, float, (rates.pairs * q));
    rates.likely = GSEL_PLACE(layout, uint64_t, gsel_bitset_words(rates.pairs));
    rates.levels = GSEL_PLACE(layout, uint8_t, sites);
    rates.flux = GSEL_PLACE(layout, float, sites);
    rates.flux_sums = GSEL_PLACE(layout, float, sites);
    rates.by_list = GSEL_PLACE(layout, uint32_t, sites);
    rates.repeats = GSEL_PLACE(layout, uint8_t, rates.pairs);
    rates.repeated = GSEL_PLACE(layout, uint32_t, rates.pairs);
    rates.last_means = GSEL_PLACE(layout, float, (rates.pairs * q));
    rates.noises = GSEL_PLACE(layout, float, rates.pairs);
    return rates;
}

static void make_due(const gsel_rates *rates, gsel_due due, uint32_t site)
{
    gsel_bitset_add(due.sites, site);
    gsel_bitset_add(due.pairs, site / (uint32_t)rates->width);
}

/* Each site is due independently. The gaps between those that are have a geometric distribution. */
static void choose_unlikely(const gsel_rates *rates, int level, gsel_due due, gsel_rng *rng)
{
    size_t first = rates->totals->list_starts[level], end = rates->totals->list_starts[level + 1];
    double scale = level > 0 ? 1 / gsel_quick_log(1 - gsel_rate_at(level)) : 0;
    gsel_rng own = *rng; /* which the compiler can keep in registers */
    for (size_t i = first;; i++) {
        if (level > 0)
            i += (size_t)(int64_t)(gsel_quick_log(gsel_rng_uniform(&own)) * scale);
        if (i >= end)
            break;
        make_due(rates, due, rates->by_list[i]);
    }
    *rng = own;
}

static void begin_pass(const gsel_rates *rates)
{
    rates->totals->clock = (double)rates->totals->passes++;
}

void gsel_rates_choose(const gsel_rates *rates, gsel_due due, gsel_rng *rng)
{
    const gsel_rate_totals *totals = rates->totals;
    size_t age = totals->earlier_passes + totals->passes;
    begin_pass(rates);
    for (int level = 0; level < GSEL_RATE_LEVELS; level++) {
        const size_t *start = totals->list_starts + level, *likely = start + GSEL_RATE_LEVELS;
        if (start[0] < start[1])
            choose_unlikely(rates, level, due, rng);
        size_t period = (size_t)1 << level;
        for (size_t i = likely[0] + (age & (period - 1)); i < likely[1]; i += period)
            make_due(rates, due, rates->by_list[i]);
    }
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
    begin_pass(rates);
}

void gsel_rates_end_batch(const gsel_rates *rates, const uint8_t *marks)
{
    double passes = (double)rates->totals->passes;
    int q = rates->q;
    for (size_t pair = 0; pair < rates->pairs; pair++) {
        const float *flux = rates->flux + pair * rates->width;
        bool likely = gsel_bitset_has(rates->likely, pair);
        double of_blocks = rates->width > q ? flux[q] : 0;
        for (int x = 0; x < q; x++)
            rates->sums[pair * q + x] +=
                passes * ((marks[pair * q + x] != 0) + (likely ? 0 : flux[x] + of_blocks));
    }
}

/* The nearest power of 2, from the exponent's bits. */
static uint8_t level_of(float rate)
{
    float rounded = GSEL_MIN(rate, 1) * (float)M_SQRT2;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return (uint8_t)GSEL_MIN(127 - (bits >> 23), GSEL_RATE_LEVELS - 1u);
}

static float revise_flux(const gsel_rates *rates, size_t site, float share)
{
    float passes = (float)rates->totals->passes, *flux = &rates->flux[site];
    /* A batch in which the site is hardly ever due says little, unless something happened. */
    if (rates->levels[site] > 0 && rates->flux_sums[site] < 0.5f)
        share = GSEL_MIN(share, passes / (float)(2 << rates->levels[site]));
    *flux += share * (rates->flux_sums[site] / passes - *flux);
    rates->flux_sums[site] = 0;
    return *flux;
}

/* (17). The least rate of an unlikely site is divided among `sharing` sites. */
static uint8_t level_for(const gsel_rates *rates, bool likely, float doubt, int sharing)
{
    float root = sqrtf(doubt);
    if (likely)
        return level_of(GSEL_MAX(LIKELY_RATE * root, LEAST_LIKELY_RATE));
    float rate = GSEL_MIN(UNLIKELY_RATE * root * sqrtf(root), MOST_VISITS_PER_CHANGE * doubt);
    if (rates->totals->measured_batches > SHORT_RUN)
        rate *= LONG_RUN_SHARE;
    return level_of(GSEL_MAX(rate, LEAST_VISITS_PER_VARIABLE / (float)(rates->p * sharing)));
}

static void revise_sites(const gsel_rates *rates, size_t pair, float largest, float share)
{
    bool likely = gsel_bitset_has(rates->likely, pair);
    uint8_t *levels = rates->levels + pair * rates->width;
    float all_doubts = 0;
    for (int place = 0; place < rates->width; place++) {
        float mean = place < rates->q ? rates->means[pair * rates->q + place] : largest;
        float flux = revise_flux(rates, pair * rates->width + place, share);
        float doubt = GSEL_MAX(flux, mean * (1 - mean));
        if (rates->together)
            all_doubts += doubt;
        else if (place == rates->width - 1)
            levels[place] = level_for(rates, likely, doubt, 1);
        else
            levels[place] = level_for(
                rates, likely, GSEL_MAX(likely ? flux : 0, GROUP_SHARE_OF_DOUBT * doubt), rates->q);
    }
    if (rates->together)
        memset(levels, level_for(rates, likely, all_doubts / (float)rates->q, 1), rates->width);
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
    if (largest > 0.5f || rates->repeats[pair] > 0)
        gsel_bitset_add(rates->likely, pair);
    revise_sites(rates, pair, largest, share);
}

/* A counting sort. */
static void list_sites(const gsel_rates *rates)
{
    size_t *starts = rates->totals->list_starts, next[GSEL_RATE_LISTS] = {0};
    for (int listing = 0; listing < 2; listing++) {
        for (size_t pair = 0; pair < rates->pairs; pair++)
            for (int place = 0; place < (rates->together ? 1 : rates->width); place++) {
                size_t site = pair * rates->width + place;
                int first_list = gsel_bitset_has(rates->likely, pair) ? GSEL_RATE_LEVELS : 0;
                size_t at = next[first_list + rates->levels[site]]++;
                if (listing)
                    rates->by_list[at] = (uint32_t)site;
            }
        for (int list = 0; !listing && list < GSEL_RATE_LISTS; list++) {
            starts[list + 1] = starts[list] + next[list];
            next[list] = starts[list];
        }
    }
}

void gsel_rates_begin_batch(const gsel_rates *rates, double share)
{
    gsel_rate_totals *totals = rates->totals;
    memset(rates->likely, 0, gsel_bitset_words(rates->pairs) * sizeof *rates->likely);
    for (size_t pair = 0; pair < rates->pairs; pair++)
        revise_pair(rates, pair, (float)share);
    list_sites(rates);
    totals->earlier_passes += totals->passes;
    totals->passes = 0;
}
