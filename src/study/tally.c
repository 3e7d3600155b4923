#include "study/tally.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "score/metrics.h"

/* GSEL_MAX_REPLICATES values of this size still fit a sum. */
static const double largest_summand = 900;

static const gsel_field_layout truth_layouts[] = {
    {"edges/truth", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    {"edges/true_weight", {GSEL_AXIS_GROUP, GSEL_AXIS_PAIR}},
    {"vertices/truth", {GSEL_AXIS_VARIABLE}},
    {"predictors/truth", {GSEL_AXIS_COVARIATE}},
};

/* Fields whose mean over replicates would say nothing. */
static bool is_left_out(const char *path)
{
    static const char *const paths[] = {"edges/score",
                                        "edges/bayes_factor",
                                        "differences/bayes_factor",
                                        "factors/selected",
                                        "factors/probability",
                                        "scores/spread",
                                        "trace/edges",
                                        "trace/sweep",
                                        "differences/conditional_difference",
                                        "differences/conditional_lower",
                                        "differences/conditional_upper",
                                        "comparisons/statistic",
                                        "comparisons/p_value"};
    for (size_t i = 0; i < GSEL_COUNT(paths); i++)
        if (strcmp(path, paths[i]) == 0)
            return true;
    return false;
}

gsel_series_layout gsel_series_layout_of(int series, const gsel_shape *shape)
{
    switch (series) {
    case GSEL_ROC_CURVE:
        return (gsel_series_layout){"curves/roc", {"roc_point"}, {GSEL_ROC_POINTS, 1}};
    case GSEL_CALIBRATION:
        return (gsel_series_layout){"curves/calibration",
                                    {"calibration_part", "decile"},
                                    {GSEL_CALIBRATION_PARTS, GSEL_CALIBRATION_BINS}};
    default:
        break;
    }
    const gsel_field_layout *field =
        series < GSEL_FIELDS ? &gsel_field_layouts[series] : &truth_layouts[series - GSEL_FIELDS];
    if (is_left_out(field->path) ||
        (series >= GSEL_FIRST_FIT_ONLY_FIELD && series <= GSEL_LAST_FIT_ONLY_FIELD))
        return (gsel_series_layout){0};
    gsel_estimate sized;
    sized.shape = *shape;
    sized.chains = sized.trace_points = 0;
    return (gsel_series_layout){field->path,
                                {gsel_axis_names[field->axes[0]], gsel_axis_names[field->axes[1]]},
                                {gsel_estimate_axis_length(&sized, field->axes[0]),
                                 gsel_estimate_axis_length(&sized, field->axes[1])}};
}

int64_t gsel_sum_of(double value)
{
    return fabs(value) <= largest_summand ? llrint(value * GSEL_SUM_UNITS) : GSEL_SPOILED_SUM;
}

int64_t gsel_sum_add(int64_t a, int64_t b)
{
    if (a == GSEL_SPOILED_SUM || b == GSEL_SPOILED_SUM)
        return GSEL_SPOILED_SUM;
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

double gsel_series_mean(const gsel_series *series, size_t index)
{
    if (series->count == 0 || series->sums[index] == GSEL_SPOILED_SUM)
        return NAN;
    return (double)series->sums[index] / (GSEL_SUM_UNITS * series->count);
}

gsel_status gsel_tally_reset(gsel_tally *tally, const gsel_outline *outline, gsel_tasks tasks,
                             gsel_error *err)
{
    gsel_tally_free(tally);
    size_t values = (size_t)outline->metric_count * tasks.count;
    tally->arm = tasks.arm;
    tally->replicates = tasks.count;
    tally->first = tasks.first;
    tally->step = tasks.step;
    tally->status = GSEL_NEW(&tally->arena, uint8_t, tasks.count);
    tally->reasons = GSEL_NEW(&tally->arena, const char *, tasks.count);
    tally->metrics = GSEL_NEW(&tally->arena, double, values);
    for (size_t i = 0; tally->metrics && i < values; i++)
        tally->metrics[i] = NAN;
    return gsel_arena_check(&tally->arena, err);
}

gsel_series *gsel_tally_series(gsel_tally *tally, const gsel_outline *outline, int series,
                               bool with_estimates)
{
    gsel_series *own = &tally->series[series];
    if (!own->sums) {
        gsel_series_layout layout = gsel_series_layout_of(
            series, &outline->shapes[gsel_outline_design(outline, tally->arm)]);
        own->length = layout.lengths[0] * layout.lengths[1];
        own->width = layout.lengths[1];
        own->sums = GSEL_NEW(&tally->arena, int64_t, own->length);
    }
    if (with_estimates && !own->estimates) {
        size_t values = own->length * tally->replicates;
        own->estimates = GSEL_NEW(&tally->arena, float, values);
        for (size_t i = 0; own->estimates && i < values; i++)
            own->estimates[i] = NAN;
    }
    return tally->arena.failed ? NULL : own;
}

void gsel_tally_free(gsel_tally *tally)
{
    gsel_arena_free(&tally->arena);
    *tally = (gsel_tally){0};
}

const double *gsel_tally_metric(const gsel_tally *tally, int metric)
{
    const double *values = tally->metrics + (size_t)metric * tally->replicates;
    for (int place = 0; place < tally->replicates; place++)
        if (!isnan(values[place]))
            return values;
    return NULL;
}
