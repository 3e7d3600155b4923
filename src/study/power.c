#include "study/power.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/rng.h"

enum { RESAMPLES = 2000, TAIL = RESAMPLES / 40 };

/* A mean of ratios may miss by rounding a bound that it equals. */
static const double ROUNDING = 1e-9;
static const double NORMAL_975 = 1.959964;

const char *const gsel_power_names[] = {"rows", "estimate", "lower", "upper", "probability"};

gsel_status gsel_target_read(const char *text, gsel_target *target, gsel_arena *arena,
                             gsel_error *err)
{
    const char *name = text + strspn(text, " "), *sign = text + strcspn(text, "<>");
    *target = (gsel_target){gsel_arena_printf(arena, "%.*s", (int)strcspn(name, " <>"), name),
                            *sign == '>', *sign && sign[1] != '=', NAN};
    const char *number = *sign ? sign + 2 - target->is_strict : sign;
    char *end;
    target->bound = strtod(number, &end);
    if (end == number || end[strspn(end, " ")] || !isfinite(target->bound))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "--target takes a metric, one of >=, >, <= and <, and a number, not '%s'; "
                         "write it in quotes, as in 'sensitivity>=0.8'",
                         text);
    return gsel_arena_check(arena, err);
}

gsel_status gsel_targets_met(const gsel_target *targets, int count, const gsel_outline *outline,
                             const gsel_tally *tally, int place, bool *met, gsel_error *err)
{
    *met = tally->status[place] == GSEL_TASK_OK;
    for (const gsel_target *own = targets;
         tally->status[place] == GSEL_TASK_OK && own < targets + count; own++) {
        double value =
            tally->metrics[(size_t)gsel_outline_metric(outline, own->metric) * tally->replicates +
                           place];
        if (isnan(value))
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "--target: %s does not give %s for data like these",
                             outline->labels[0], own->metric);
        double spare = own->is_least ? value - own->bound : own->bound - value;
        *met &= spare > (own->is_strict ? ROUNDING : -ROUNDING);
    }
    return GSEL_OK;
}

/* The E12 series of preferred numbers, whose steps are all near 21%. */
int gsel_size_rows(int size)
{
    static const int series[] = {10, 12, 15, 18, 22, 27, 33, 39, 47, 56, 68, 82};
    int rows = series[size % GSEL_COUNT(series)];
    for (size_t decade = 0; decade < size / GSEL_COUNT(series); decade++)
        rows *= 10;
    return rows;
}

/* Half a replicate on each side keeps this finite. */
static double log_odds(double share, int replicates)
{
    return gsel_portable_log((share * replicates + 0.5) / ((1 - share) * replicates + 0.5));
}

/* Between two sizes the log odds are taken as linear in the logarithm of the rows. */
static double crossing(const gsel_power *power, const double *shares, int replicates)
{
    double wanted = power->values[GSEL_POWER_PROBABILITY];
    int above = power->points;
    while (above > 0 && shares[above - 1] >= wanted - ROUNDING)
        above--;
    if (above == 0 || above == power->points)
        return above == 0 ? 0 : INFINITY;
    double start = log_odds(shares[above - 1], replicates);
    double part =
        (log_odds(wanted, replicates) - start) / (log_odds(shares[above], replicates) - start);
    double low = power->curve[above - 1][GSEL_POINT_ROWS],
           high = power->curve[above][GSEL_POINT_ROWS];
    return fmin(high, low * gsel_portable_exp(part * gsel_portable_log(high / low)));
}

/* Of the replicates as they are, or with a generator of a resample of them. */
static void find_shares(const gsel_power *power, const bool *met, int replicates, gsel_rng *rng,
                        double *shares)
{
    memset(shares, 0, power->points * sizeof *shares);
    for (int i = 0; i < replicates; i++) {
        size_t replicate = rng ? gsel_rng_below(rng, replicates) : (size_t)i;
        for (int point = 0; point < power->points; point++)
            shares[point] += met[(size_t)point * replicates + replicate];
    }
    for (int point = 0; point < power->points; point++)
        shares[point] /= replicates;
}

static void describe_point(double *point, double share, int replicates)
{
    double extra = NORMAL_975 * NORMAL_975 / replicates, centre = (share + extra / 2) / (1 + extra);
    double margin = sqrt(extra * (share * (1 - share) + extra / 4)) / (1 + extra);
    point[GSEL_POINT_SHARE] = share;
    point[GSEL_POINT_LOWER] = fmax(fmin(centre - margin, share), 0);
    point[GSEL_POINT_UPPER] = fmin(fmax(centre + margin, share), 1);
}

void gsel_power_estimate(gsel_power *power, const bool *met, int replicates, gsel_stream stream)
{
    double shares[GSEL_SIZES], crossings[RESAMPLES], *values = power->values;
    find_shares(power, met, replicates, NULL, shares);
    for (int point = 0; point < power->points; point++)
        describe_point(power->curve[point], shares[point], replicates);
    values[GSEL_POWER_ESTIMATE] = crossing(power, shares, replicates);

    gsel_rng rng = gsel_rng_start(stream);
    for (int resample = 0; resample < RESAMPLES; resample++) {
        find_shares(power, met, replicates, &rng, shares);
        crossings[resample] = crossing(power, shares, replicates);
    }
    gsel_sort_rising(crossings, RESAMPLES);
    values[GSEL_POWER_LOWER] = crossings[TAIL];
    values[GSEL_POWER_UPPER] = crossings[RESAMPLES - 1 - TAIL];
    values[GSEL_POWER_ROWS] = INFINITY;
    for (int point = power->points - 1; point >= 0; point--)
        if (power->curve[point][GSEL_POINT_ROWS] >= values[GSEL_POWER_UPPER])
            values[GSEL_POWER_ROWS] = power->curve[point][GSEL_POINT_ROWS];
}
