#include "profile/margins.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "profile/tails.h"

const gsel_setting gsel_margin_settings[] = {
    {"transform", GSEL_CHOICE, "auto", .choices = "auto, none, all",
     .help = "which columns become normal scores within groups; auto takes those far from normal"},
    {0},
};

enum { SCALE_POINTS = 11, NAMES_LISTED = 12, FEWEST_TESTED = 5 };

/* In standard errors. One column must be far out; but when a fifth are somewhat out, the rest are
 * more likely to have passed for lack of rows than to be normal. */
static const double FAR_OUT = 4, SOMEWHAT_OUT = 2.8;

/* Notes "LEAD: a, b, c." for the marked variables, if there are any. */
static void note_names(const gsel_sample *sample, const bool *marked, const char *lead,
                       gsel_estimate *estimate)
{
    int count = 0;
    for (int a = 0; a < sample->p && lead; a++)
        if (marked[a] && count++ < NAMES_LISTED)
            lead = gsel_arena_printf(&estimate->arena, "%s%s %s", lead, count > 1 ? "," : ":",
                                     sample->job->data->names[a]);
    if (lead && count > NAMES_LISTED)
        lead = gsel_arena_printf(&estimate->arena, "%s and %d more", lead, count - NAMES_LISTED);
    if (lead && count > 0)
        gsel_estimate_note(estimate, gsel_arena_printf(&estimate->arena, "%s.", lead));
}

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
    for (int a = 0; a < sample->p; a++) {
        bool scale = is_scale(sample->job->data->values + a * sample->n, sample->n);
        double distance = scale ? 0 : departure(sample, a);
        chosen[a] = distance > FAR_OUT || gsel_settings_is(settings, "transform", "all");
        suspects += distance > SOMEWHAT_OUT;
    }
    for (int a = 0; a < sample->p; a++) {
        if (suspects >= GSEL_MAX(2, sample->p / 5.0))
            chosen[a] |= !is_scale(sample->job->data->values + a * sample->n, sample->n);
        count += chosen[a];
    }
    return count;
}

typedef struct entry {
    double value;
    size_t row;
} entry;

static int by_value(const void *first, const void *second)
{
    double a = ((const entry *)first)->value, b = ((const entry *)second)->value;
    return (a > b) - (a < b);
}

/* Blom's scores of sorted entries, into scores[row]. Ties take the score of their middle rank. */
static void score(const entry *sorted, size_t count, double *scores)
{
    for (size_t first = 0, end = 0; first < count;) {
        while (end < count && sorted[end].value == sorted[first].value)
            end++;
        double z = gsel_normal_quantile(((first + end + 1) / 2.0 - 0.375) / (count + 0.25));
        while (first < end)
            scores[sorted[first++].row] = z;
    }
}

typedef struct moments {
    double mean, spread;
} moments;

static moments moments_of(const entry *entries, size_t count, const double *column)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += column[entries[i].row];
    for (size_t i = 0; i < count; i++)
        squares += pow(column[entries[i].row] - sum / count, 2);
    return (moments){sum / count, sqrt(squares / count)};
}

/* Each level's scores take the mean and spread of its scores among all rows, so that levels can
 * still be compared. `entries` is scratch for 2n. */
static void to_normal_scores(const gsel_sample *sample, double *column, entry *entries)
{
    size_t count = 0;
    for (size_t row = 0; row < sample->n; row++)
        if (!isnan(column[row]))
            entries[count++] = (entry){column[row], row};
    qsort(entries, count, sizeof *entries, by_value);
    score(entries, count, column);
    for (const gsel_basis *level = sample->levels; level < sample->levels + sample->q; level++) {
        entry *own = entries + count;
        size_t size = 0;
        for (size_t i = 0; i < count; i++)
            if (entries[i].row - level->first < level->rows)
                own[size++] = entries[i];
        if (size == 0 || own[0].value == own[size - 1].value)
            continue;
        moments wanted = moments_of(own, size, column);
        score(own, size, column);
        moments found = moments_of(own, size, column);
        for (double *z; size-- > 0;) {
            z = &column[own[size].row];
            *z = wanted.mean + (*z - found.mean) * wanted.spread / found.spread;
        }
    }
}

static gsel_status transform(gsel_sample *sample, const bool *chosen, gsel_error *err)
{
    gsel_arena arena = {0};
    double *column = GSEL_NEW(&arena, double, sample->n);
    entry *entries = GSEL_NEW(&arena, entry, 2 * sample->n);
    gsel_status status = gsel_arena_check(&arena, err);
    for (int a = 0; status == GSEL_OK && a < sample->p; a++) {
        if (!chosen[a])
            continue;
        memcpy(column, sample->job->data->values + a * sample->n, sample->n * sizeof *column);
        to_normal_scores(sample, column, entries);
        gsel_sample_set_column(sample, a, column);
    }
    if (status == GSEL_OK)
        gsel_sample_multiply(sample);
    gsel_arena_free(&arena);
    return status;
}

static void silence(gsel_sample *sample, int level, int a)
{
    const gsel_basis *basis = &sample->levels[level];
    double *cross = gsel_sample_cross(sample, level);
    memset(sample->residuals + a * sample->n + basis->first, 0, basis->rows * sizeof(double));
    for (int b = 0, p = sample->p; b < p; b++)
        cross[a * p + b] = cross[b * p + a] = 0;
}

/* Returns the levels where the variable says nothing. */
static int silence_sparse_levels(gsel_sample *sample, int a)
{
    const double *column = sample->job->data->values + a * sample->n;
    int silent = 0;
    for (int level = 0; level < sample->q; level++) {
        const gsel_basis *basis = &sample->levels[level];
        size_t seen = 0;
        for (size_t row = basis->first; row < basis->first + basis->rows; row++)
            seen += !isnan(column[row]);
        if (seen < basis->rows && seen < (size_t)basis->rank + 2)
            silence(sample, level, a);
        silent += gsel_sample_cross(sample, level)[a * sample->p + a] == 0;
    }
    return silent;
}

gsel_status gsel_margins_sample(gsel_sample *sample, const gsel_job *job, gsel_estimate *estimate,
                                gsel_arena *arena, gsel_error *err)
{
    int p = job->data->shape.p;
    bool *chosen = GSEL_NEW(arena, bool, p), *never = GSEL_NEW(arena, bool, p);
    bool *sometimes = GSEL_NEW(arena, bool, p);
    if (gsel_sample_init(sample, job, arena, err) ||
        (choose_columns(sample, chosen) > 0 && transform(sample, chosen, err)))
        return err->code;
    for (int a = 0; a < p; a++) {
        int silent = silence_sparse_levels(sample, a);
        never[a] = silent == sample->q;
        sometimes[a] = silent > 0 && !never[a];
    }
    note_names(sample, chosen,
               "Transformed to normal scores within groups, since skew or outliers can invent "
               "edges (transform=none turns this off)",
               estimate);
    note_names(sample, never, "Constant or hardly observed, and so given no edges", estimate);
    note_names(sample, sometimes,
               "Constant or hardly observed in some group, where their edges rest on the other "
               "groups alone",
               estimate);
    return GSEL_OK;
}

/* With few rows, variables are collinear by chance. */
enum { SPARE_DF = 5 };
static const double EXACTLY = 1e-10;

static gsel_redundancy find_original(const double *pooled, int p, int a)
{
    for (int b = 0; b < a; b++) {
        double product = pooled[a * p + b];
        if (product * product > (1 - EXACTLY) * pooled[a * p + a] * pooled[b * p + b])
            return (gsel_redundancy){b, product > 0 ? 1 : -1};
    }
    return (gsel_redundancy){-1, 0};
}

gsel_status gsel_margins_drop_redundant(gsel_sample *sample, gsel_redundancy *found,
                                        gsel_estimate *estimate, gsel_error *err)
{
    int p = sample->p;
    gsel_arena arena = {0};
    double *pooled = GSEL_NEW(&arena, double, (size_t)p *p), df = 0;
    bool *dropped = GSEL_NEW(&arena, bool, p);
    if (gsel_arena_check(&arena, err)) {
        gsel_arena_free(&arena);
        return err->code;
    }
    for (int level = 0; level < sample->q; level++) {
        df += gsel_sample_df(sample, level);
        for (int cell = 0; cell < p * p; cell++)
            pooled[cell] += gsel_sample_cross(sample, level)[cell];
    }
    for (int a = 0; a < p; a++) {
        found[a] = df >= SPARE_DF ? find_original(pooled, p, a) : (gsel_redundancy){-1, 0};
        dropped[a] = found[a].original >= 0;
    }
    for (int a = 0; a < p && df >= p + SPARE_DF; a++) {
        double squares = pooled[a * p + a];
        dropped[a] |= !gsel_pivot_out(pooled, p, a, EXACTLY * squares) && squares > 0;
    }
    for (int a = 0; a < p; a++)
        for (int level = 0; dropped[a] && level < sample->q; level++)
            silence(sample, level, a);
    note_names(
        sample, dropped,
        "Set aside, being exact copies or sums of earlier columns (a copy keeps one edge, to "
        "its original)",
        estimate);
    gsel_arena_free(&arena);
    return GSEL_OK;
}
