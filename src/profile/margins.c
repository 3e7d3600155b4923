#include "profile/margins.h"

#include "base/numeric.h"
#include "profile/notes.h"
#include "profile/scores.h"

const gsel_setting gsel_margin_settings[] = {
    {"transform", GSEL_CHOICE, "auto", .choices = "auto, none, all",
     .help = "which columns become normal scores within groups; auto takes those far from normal"},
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

gsel_status gsel_margins_sample(gsel_sample *sample, const gsel_job *job, gsel_redundancy *found,
                                gsel_estimate *estimate, gsel_arena *arena, gsel_error *err)
{
    bool *chosen = GSEL_NEW(arena, bool, job->data->shape.p);
    if (gsel_sample_init(sample, job, arena, err))
        return err->code;
    gsel_arena scratch = {0};
    gsel_scores *scores = NULL;
    if (choose_columns(sample, chosen) > 0)
        scores = gsel_scores_apply(sample, chosen, &scratch);
    gsel_note_names(job->data->names, chosen, sample->p,
                    "Transformed to normal scores within groups, since skew or outliers can "
                    "invent edges (transform=none turns this off)",
                    estimate);
    gsel_status status = gsel_arena_check(&scratch, err);
    if (status == GSEL_OK)
        status = gsel_degenerate_set_aside(sample, found, estimate, err);
    /* Only now, since this would blur the copies among transformed columns. */
    if (status == GSEL_OK && scores)
        gsel_scores_align(scores);
    gsel_arena_free(&scratch);
    return status;
}
