/* Equation numbers are those of docs/maths/node-conditional.md.
 *
 * Each lane has its own regression. Only counts and sums over single rows are made lane by lane;
 * the rest is worked out for all lanes at once. */
#include "likelihood/logistic_nodes.h"

#include "likelihood/logistic_by_class.h"
#include "likelihood/logistic_by_row.h"

static void load(gsel_logistic_node *self)
{
    self->loaded = true;
    self->offset = (float)gsel_logistic_node_offset(self);
    self->by_class = self->count <= self->most_split;
    if (self->by_class)
        split_into_classes(self);
    else
        split_into_rows(self);
}

/* What is counted lane by lane. */
typedef struct counts {
    vint rows, positives, ones, positive_ones;
    int most_neighbours; /* of a lane that has classes */
} counts;

GSEL_INLINE void focus_lanes(gsel_focus *focus, const gsel_lane_terms *in_lanes, counts *found,
                             gsel_class_tally *tally, size_t words)
{
    for (int lane = 0; lane < in_lanes->count; lane++) {
        gsel_logistic_node *self = focus->of[lane];
        const gsel_response *response = self->response;
        const uint64_t *column = response->included;
        int source = self->source = in_lanes->terms[lane].source, place = self->count;
        bool intercept = source == GSEL_INTERCEPT;
        if (!intercept) {
            column = self->columns + source * words;
            focus->pivot[lane] = response->sources[source * response->stride].pivot;
            focus->drift[lane] = self->centres ? self->centres[source] : 0;
            if (focus->current[lane] != 0)
                for (place = 0; self->neighbours[place].source != source;)
                    place++;
        }
        self->place = place;
        focus->inflation[lane] = self->inflations && !intercept ? self->inflations[source] : 0;
        focus->columns[lane] = column;
        focus->intercept[lane] = *self->intercept;
        focus->by_class |= (unsigned)self->by_class << lane;
        found->rows[lane] = response->rows;
        found->positives[lane] = response->positives;
        found->positive_ones[lane] =
            intercept                 ? response->positives
            : response->fixed_columns ? response->sources[source * response->stride].positive_ones
                                      : count_ones(response->positive, column, words);
        if (self->by_class) {
            tally_lane(tally, lane, self, column, words);
            found->most_neighbours = GSEL_MAX(found->most_neighbours, self->count);
        } else {
            found->ones[lane] = count_ones(response->included, column, words);
        }
    }
}

GSEL_INLINE void finish_focus(gsel_focus *focus, const counts *found, bool intercepts)
{
    vfloat pivot = intercepts ? vsplat(0) : vload(focus->pivot);
    vstore(focus->rows, vfloat_of(found->rows));
    vstore(focus->ones, vfloat_of(found->ones));
    vstore(focus->pivot, pivot);
    vstore(focus->statistic, vfloat_of(found->positive_ones) - pivot * vfloat_of(found->positives));
    vstore(focus->drift, intercepts ? vsplat(1) : vload(focus->drift) - pivot);
}

static void focus_group(gsel_logistic_block *all, const gsel_lane_terms *in_lanes, int group,
                        const float *current)
{
    gsel_focus *focus = &all->focus[group];
    vstore(focus->current, vload(current));
    focus->by_class = 0;
    unsigned stale = 0;
    for (int lane = 0; lane < in_lanes->count; lane++) {
        focus->of[lane] = &all->of[in_lanes->terms[lane].response * all->q + group];
        stale |= (unsigned)!focus->of[lane]->loaded << lane;
    }
    GSEL_FOR_LANES (lane, stale)
        load(focus->of[lane]);
    counts found = {0};
    WITH_UNROLLED_WORDS(focus->of[0]->words, focus_lanes, focus, in_lanes, &found, &all->tally);
    if (focus->by_class)
        found.ones += fit_classes(&all->tally, found.most_neighbours, focus);
    finish_focus(focus, &found, in_lanes->terms[0].source == GSEL_INTERCEPT);
}

static void focus(void *context, const gsel_lane_terms *in_lanes, int first, int end,
                  const gsel_lanes *current)
{
    const gsel_logistic_block *all = context;
    /* In a large graph these lie far apart, and would otherwise be waited for one by one. */
    for (int lane = 0; lane < in_lanes->count; lane++) {
        gsel_term term = in_lanes->terms[lane];
        const gsel_response *response = all->of[term.response * all->q + first].response;
        if (term.source != GSEL_INTERCEPT)
            __builtin_prefetch(response->sources + term.source * response->stride);
    }
    for (int x = first; x < end; x++)
        focus_group(context, in_lanes, x, current[x - first]);
}

/* Each lane's change of weight, and what it multiplies the odds by. */
typedef struct changes {
    vfloat size, one, zero;
} changes;

GSEL_INLINE changes changes_to(const gsel_focus *focus, const float *weights)
{
    vfloat size = vload(weights) - vload(focus->current), shift = size * vload(focus->pivot);
    return (changes){size, vexp(size - shift), vexp(-shift)};
}

GSEL_INLINE factors factors_in(const changes *all, unsigned lane)
{
    return (factors){vsplat(all->one[lane]), vsplat(all->zero[lane])};
}

/* Writes only the lanes in the bit set. */
GSEL_INLINE void store_lanes(float *to, unsigned lanes, vfloat values)
{
    vstore(to, vselect(vmask_of(lanes), values, vload(to)));
}

/* The third cumulant of a sum of responses, were their probabilities beta distributed. */
GSEL_INLINE vfloat third_cumulant(vfloat rows, vfloat mean, vfloat variance)
{
    vfloat room = 2 * mean * (rows - mean) - rows * variance;
    return variance * vclamp(variance * (rows - 2 * mean) / vmax(room, vsplat(1e-6f)), -1, 1);
}

/* (21) */
GSEL_INLINE vfloat power_of(const gsel_logistic_block *all, const gsel_focus *focus)
{
    return all->power / (1 + vload(focus->inflation));
}

/* Sets the moments in the given lanes, which take their rows one by one. */
GSEL_INLINE void moments_by_row(gsel_logistic_block *all, const gsel_focus *focus, unsigned lanes,
                                const changes *moved, vfloat sums[MOMENTS])
{
    unsigned changed = vlanes_of(moved->size != 0);
    vquad *of_lane = (vquad *)all->moments;
    GSEL_FOR_LANES (lane, lanes & ~changed)
        of_lane[lane] = present_moments_of_rows(focus->of[lane], focus->columns[lane]);
    GSEL_FOR_LANES (lane, lanes & changed)
        of_lane[lane] =
            moments_of_rows(focus->of[lane], focus->columns[lane], factors_in(moved, lane));
    vfloat mean, variance, ones_mean, ones_variance;
#pragma omp simd
    for (int lane = 0; lane < GSEL_LANES; lane++) {
        mean[lane] = all->moments[lane][MEAN];
        variance[lane] = all->moments[lane][VARIANCE];
        ones_mean[lane] = all->moments[lane][ONES_MEAN];
        ones_variance[lane] = all->moments[lane][ONES_VARIANCE];
    }
    vint mask = vmask_of(lanes);
    sums[MEAN] = vselect(mask, mean, sums[MEAN]);
    sums[VARIANCE] = vselect(mask, variance, sums[VARIANCE]);
    sums[ONES_MEAN] = vselect(mask, ones_mean, sums[ONES_MEAN]);
    sums[ONES_VARIANCE] = vselect(mask, ones_variance, sums[ONES_VARIANCE]);
}

static void slopes(void *context, int group, unsigned lanes, const float *weights, gsel_slopes *out)
{
    gsel_logistic_block *all = context;
    const gsel_focus *focus = &all->focus[group];
    changes moved = changes_to(focus, weights);
    vfloat sums[MOMENTS] = {{0}};
    if (lanes & focus->by_class)
        moments_of_classes(focus, (factors){moved.one, moved.zero}, sums);
    if (lanes & ~focus->by_class)
        moments_by_row(all, focus, lanes & ~focus->by_class, &moved, sums);

    vfloat mean = sums[MEAN], variance = sums[VARIANCE];
    vfloat ones_mean = sums[ONES_MEAN], ones_variance = sums[ONES_VARIANCE];
    vfloat ones = vload(focus->ones), pivot = vload(focus->pivot), rest = 1 - pivot;
    vfloat zeros_mean = mean - ones_mean;
    vfloat zeros_variance = vmax(variance - ones_variance, vsplat(0));
    vfloat drift = vload(focus->drift), pull = all->intercept_precision * drift;
    vfloat gradient = vload(focus->statistic) - (ones_mean - pivot * mean) -
                      pull * (vload(focus->intercept) + moved.size * drift);
    vfloat curvature = rest * rest * ones_variance + pivot * pivot * zeros_variance + pull * drift;
    vfloat skew = rest * rest * rest * third_cumulant(ones, ones_mean, ones_variance) -
                  pivot * pivot * pivot *
                      third_cumulant(vload(focus->rows) - ones, zeros_mean, zeros_variance);
    vfloat power = power_of(all, focus);
    store_lanes(out->gradient, lanes, power * gradient);
    store_lanes(out->curvature, lanes, power * curvature);
    store_lanes(out->skew, lanes, power * skew);
}

/* The prior is cut off where single-precision odds would give out and a weight could run away. */
static const float LARGEST_WEIGHT = 40, EXCLUDED = -1e9f;

/* Where a log ratio falls below minus this, the rounding of even the longest column cannot matter.
 */
static const float DECISIVE = 200;

/* The factors less 1, in the given lanes. */
GSEL_INLINE changes small_changes(const gsel_focus *focus, const changes *moved, unsigned lanes)
{
    changes less_1 = {moved->size, {0}, {0}};
    GSEL_FOR_LANES (lane, lanes) {
        double size = moved->size[lane], shift = size * focus->pivot[lane];
        less_1.one[lane] = factor_less_1(size - shift);
        less_1.zero[lane] = factor_less_1(-shift);
    }
    return less_1;
}

GSEL_INLINE product product_in_lane(const gsel_focus *focus, const changes *moved, unsigned lane)
{
    return product_of_rows(focus->of[lane], focus->columns[lane], factors_in(moved, lane));
}

static float precise_growth_of_rows(const gsel_focus *focus, const changes *moved, unsigned lane)
{
    const gsel_logistic_node *self = focus->of[lane];
    float size = moved->size[lane];
    changes small = small_changes(focus, moved, 1u << lane);
    factors by = factors_in(moved, lane), less_1 = factors_in(&small, lane);
    if (fabsf(size) < LONGEST_SERIES_STEP)
        return growth_of_rows(self, focus->columns[lane], NULL, less_1);
    if (fabsf(size) < LONGEST_PRODUCT_STEP) {
        float rough = vsum(logs_of_factors(product_in_lane(focus, moved, lane)));
        if (size * focus->statistic[lane] - rough < -DECISIVE)
            return rough;
    }
    return growth_of_rows(self, focus->columns[lane], &by, less_1);
}

/* Taking all the logarithms at once does not pay for a move of one term. */
GSEL_INLINE vfloat rough_growth_by_row(const gsel_focus *focus, unsigned lanes,
                                       const changes *moved)
{
    if (__builtin_popcount(lanes) == 1)
        return vsplat(vsum(logs_of_factors(product_in_lane(focus, moved, __builtin_ctz(lanes)))));
    product products[GSEL_LANES];
    for (int lane = 0; lane < GSEL_LANES; lane++)
        products[lane] = (product){vsplat(1), {0}};
    GSEL_FOR_LANES (lane, lanes)
        products[lane] = product_in_lane(focus, moved, lane);
    return logs_of_products(products);
}

static vfloat growth_by_row(const gsel_focus *focus, unsigned lanes, const changes *moved)
{
    unsigned rough = lanes & vlanes_of((vload(focus->rows) < MOST_ROUNDED_ROWS) &
                                       (vabs(moved->size) < LONGEST_PRODUCT_STEP));
    vfloat growth = rough_growth_by_row(focus, rough, moved);
    GSEL_FOR_LANES (lane, lanes & ~rough)
        growth[lane] = precise_growth_of_rows(focus, moved, lane);
    return growth;
}

GSEL_INLINE vfloat growth_by_class(const gsel_focus *focus, unsigned lanes, const changes *moved)
{
    factors by = {moved->one, moved->zero};
    if (!(lanes & vlanes_of(vload(focus->rows) >= MOST_ROUNDED_ROWS)))
        return growth_of_classes(focus, by, NULL);
    changes small = small_changes(focus, moved, lanes);
    return growth_of_classes(focus, by, &(factors){small.one, small.zero});
}

/* log L of (2), along the line that the text below it gives. */
static void log_ratios(void *context, int group, unsigned lanes, const float *weights,
                       float *ratios)
{
    gsel_logistic_block *all = context;
    const gsel_focus *focus = &all->focus[group];
    changes moved = changes_to(focus, weights);
    unsigned by_class = lanes & focus->by_class, by_row = lanes & ~focus->by_class;
    vfloat growth = by_class ? growth_by_class(focus, by_class, &moved) : (vfloat){0};
    if (by_row)
        growth = vselect(vmask_of(by_row), growth_by_row(focus, by_row, &moved), growth);

    vfloat largest = vmax(vabs(vload(focus->current)), vsplat(LARGEST_WEIGHT));
    vfloat shift = moved.size * vload(focus->drift);
    vfloat ratio = moved.size * vload(focus->statistic) - growth -
                   all->intercept_precision * shift * (vload(focus->intercept) + 0.5f * shift);
    store_lanes(
        ratios, lanes,
        vselect(vabs(vload(weights)) > largest, vsplat(EXCLUDED), power_of(all, focus) * ratio));
}

/* Returns whether the set of neighbours changed. */
static bool record_weight(gsel_logistic_node *self, float weight)
{
    bool joins = self->place == self->count;
    self->count += joins - (weight == 0);
    self->neighbours[self->place] =
        weight == 0 ? self->neighbours[self->count] : (gsel_neighbour){self->source, weight};
    return joins || weight == 0;
}

static void assign(void *context, int group, unsigned lanes, const float *weights)
{
    const gsel_focus *focus = &((gsel_logistic_block *)context)->focus[group];
    changes moved = changes_to(focus, weights);
    GSEL_FOR_LANES (lane, lanes) {
        gsel_logistic_node *self = focus->of[lane];
        *self->intercept += moved.size[lane] * focus->drift[lane];
        bool regrouped = self->source != GSEL_INTERCEPT && record_weight(self, weights[lane]);
        if (self->by_class) {
            self->offset +=
                moved.size[lane] * (self->source == GSEL_INTERCEPT ? 1 : -focus->pivot[lane]);
            self->loaded = !regrouped;
        } else {
            scale_rows(self, focus->columns[lane], factors_in(&moved, lane));
        }
    }
}

gsel_regressions GSEL_KERNEL(gsel_logistic_regressions)(gsel_logistic_block *all)
{
    all->lanes = GSEL_LANES;
    return (gsel_regressions){all, focus, slopes, log_ratios, assign, .unit = 1};
}
