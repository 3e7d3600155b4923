#include "profile/margins.h"

#include <string.h>

#include "base/numeric.h"
#include "profile/heavy_tails.h"
#include "profile/notes.h"
#include "profile/scores.h"

const gsel_setting gsel_margin_settings[] = {
    {"transform", GSEL_CHOICE, "auto", .choices = "auto, none, all",
     .help = "which columns become normal scores within groups; auto takes those far from normal"},
    {"tails", GSEL_CHOICE, "auto", .choices = "auto, normal",
     .help = "whether to test for heavy-tailed rows and allow for them, or take rows as normal"},
    {0},
};

enum { SCALE_POINTS = 11, FEWEST_TESTED = 5 };

/* In standard errors. One column must be far out, and further among many, so that normal data have
 * such a column about once in a hundred sets. But when a fifth are somewhat out, the rest are
 * more likely to have passed for lack of rows than to be normal. */
static const double FAR_OUT = 4, FURTHER_PER_DECADE = 1.3, SOMEWHAT_OUT = 2.8;

/* Normal scores would only respace the few points of an ordered scale. */
static bool is_scale(const double *column, size_t n)
{
    double points[SCALE_POINTS];
    int count = 0;
    for (size_t row = 0; row < n; row++) {
        int point = 0;
        while (point < count && points[point] != column[row])
            point++;
        if (point < count || isnan(column[row]))
            continue;
        if (count == SCALE_POINTS)
            return false;
        points[count++] = column[row];
    }
    return n > 2 * SCALE_POINTS;
}

/* How far the residuals are from normal, by their skewness and kurtosis in each level and in all.
 * The divisors put on one scale statistics whose tails are longer than normal ones. */
static double departure(const gsel_sample *sample, int a)
{
    const double *observed = sample->job->data->values + a * sample->n;
    double worst = 0, skews = 0, kurtoses = 0, rows = 0;
    for (const gsel_basis *level = sample->levels; level < sample->levels + sample->q; level++) {
        double n = 0, squares = 0, cubes = 0, fourths = 0;
        for (size_t row = level->first; row < level->first + level->rows; row++) {
            double r = isnan(observed[row]) ? 0 : sample->residuals[a * sample->n + row];
            n += !isnan(observed[row]);
            squares += r * r;
            cubes += r * r * r;
            fourths += r * r * r * r;
        }
        if (n < FEWEST_TESTED || squares == 0)
            continue;
        double skew = cubes / pow(squares, 1.5) * sqrt(n * (n + 1) * (n + 3) / (6 * (n - 2)));
        double kurtosis = (n * fourths / (squares * squares) - 3 * (n - 1) / (n + 1)) * (n + 1) *
                          sqrt((n + 3) * (n + 5) / (24 * n * (n - 2) * (n - 3)));
        worst = fmax(worst, fabs(skew) / 1.5);
        skews += sqrt(n) * skew;
        kurtoses += sqrt(n) * kurtosis;
        rows += n;
    }
    return rows > 0 ? fmax(worst, fmax(fabs(skews), kurtoses / 1.75) / sqrt(rows)) : 0;
}

static int choose_columns(const gsel_sample *sample, bool *chosen)
{
    const gsel_settings *settings = sample->job->settings;
    if (gsel_settings_is(settings, "transform", "none"))
        return 0;
    int suspects = 0, count = 0;
    double far_out = FAR_OUT + FURTHER_PER_DECADE * fmax(log10(sample->p) - 1, 0);
    for (int a = 0; a < sample->p; a++) {
        bool scale = is_scale(sample->job->data->values + a * sample->n, sample->n);
        double distance = scale ? 0 : departure(sample, a);
        chosen[a] = distance > far_out || gsel_settings_is(settings, "transform", "all");
        suspects += distance > SOMEWHAT_OUT;
    }
    for (int a = 0; a < sample->p; a++) {
        if (suspects >= GSEL_MAX(2, sample->p / 5.0))
            chosen[a] |= !is_scale(sample->job->data->values + a * sample->n, sample->n);
        count += chosen[a];
    }
    return count;
}

/* Shrinking rows would turn the few points of ordered scales into a pattern. */
static bool may_shrink_rows(const gsel_sample *sample)
{
    int scales = 0;
    for (int a = 0; a < sample->p; a++)
        scales += is_scale(sample->job->data->values + a * sample->n, sample->n);
    return 2 * scales <= sample->p;
}

/* Heavy-tailed rows put outliers in every column, and normal scores then bend the linear relations
 * between those. So if shrinking the rows of the data as they came leaves no column far from
 * normal, that replaces the sample, and no column is chosen. */
static gsel_status try_shrinking_alone(gsel_sample *sample, bool *chosen, gsel_arena *arena,
                                       gsel_error *err)
{
    gsel_sample plain;
    bool *still = GSEL_NEW(arena, bool, sample->p);
    if (gsel_sample_init(&plain, sample->job, arena, err))
        return err->code;
    plain.unknown = sample->unknown;
    for (int level = 0; level < sample->q; level++)
        for (int a = 0; a < sample->p; a++)
            if (!gsel_sample_varies(sample, level, a))
                gsel_sample_silence(&plain, level, a);
    if (gsel_heavy_tails_allow(&plain, true, err))
        return err->code;
    if (plain.inflation > 1 && choose_columns(&plain, still) == 0) {
        *sample = plain;
        memset(chosen, false, sample->p);
    }
    return GSEL_OK;
}

static gsel_status transform_columns(gsel_sample *sample, const bool *chosen,
                                     gsel_redundancy *found, gsel_estimate *estimate,
                                     gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_scores *scores =
        memchr(chosen, true, sample->p) ? gsel_scores_apply(sample, chosen, &arena) : NULL;
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK && found)
        status = gsel_degenerate_set_aside(sample, found, estimate, err);
    /* Only now, since this would blur the copies among transformed columns. */
    if (status == GSEL_OK && scores)
        gsel_scores_align(scores);
    gsel_arena_free(&arena);
    return status;
}

static void note_tails(const gsel_sample *sample, bool shrunk, gsel_estimate *estimate)
{
    if (sample->inflation > 1)
        gsel_estimate_note(
            estimate,
            gsel_arena_printf(&estimate->arena,
                              "The rows have heavy tails, so %sthe evidence is that of %.0f%% as "
                              "many normal rows (tails=normal turns this off).",
                              shrunk ? "outlying rows count for less, and " : "",
                              100 / sample->inflation));
}

gsel_status gsel_margins_sample(gsel_sample *sample, const gsel_job *job, gsel_redundancy *found,
                                gsel_estimate *estimate, gsel_arena *arena, gsel_error *err)
{
    bool *chosen = GSEL_NEW(arena, bool, job->data->shape.p);
    if (gsel_sample_init(sample, job, arena, err))
        return err->code;
    int transformed = choose_columns(sample, chosen);
    if (transform_columns(sample, chosen, found, estimate, err))
        return err->code;
    bool shrinks = may_shrink_rows(sample);
    if (gsel_settings_is(job->settings, "tails", "auto") &&
        gsel_heavy_tails_allow(sample, shrinks, err))
        return err->code;
    if (transformed > 0 && shrinks && sample->inflation > 1 &&
        try_shrinking_alone(sample, chosen, arena, err))
        return err->code;
    gsel_note_names(job->data->names, chosen, sample->p,
                    "Transformed to normal scores within groups, since skew or outliers can "
                    "invent edges (transform=none turns this off)",
                    estimate);
    note_tails(sample, shrinks, estimate);
    return GSEL_OK;
}
