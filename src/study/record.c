/* In order: the tasks, their statuses, the reasons for failures, each metric that any task has,
 * and each series. Journals outlive a run, so a change to this order needs a new journal format. */
#include "study/record.h"

#include <string.h>

#include "base/numeric.h"

/* Frozen. An empty name is a position that was never filled. */
static const char *const format_1_series[] = {
    "edges/selected",
    "edges/probability",
    "edges/mcse",
    "",
    "edges/estimate",
    "edges/lower",
    "edges/upper",
    "edges/best",
    "differences/selected",
    "differences/probability",
    "differences/difference",
    "differences/lower",
    "differences/upper",
    "links/probability",
    "links/prior",
    "vertices/selected",
    "vertices/probability",
    "predictors/selected",
    "predictors/probability",
    "predictors/best",
    "effects/probability",
    "directions/forward",
    "directions/backward",
    "directions/identified",
    "",
    "",
    "edges/truth",
    "edges/true_weight",
    "vertices/truth",
    "predictors/truth",
    "curves/roc",
    "curves/calibration",
};

static void put_text(gsel_bytes *out, const char *text)
{
    gsel_bytes_put_number(out, (int64_t)strlen(text));
    gsel_bytes_put(out, text, strlen(text));
}

/* NULL if memory ran out. */
static const char *get_text(gsel_cursor *in, gsel_arena *arena)
{
    size_t length = gsel_cursor_index(in, in->left);
    const char *text = gsel_cursor_skip(in, length);
    return gsel_arena_printf(arena, "%.*s", (int)length, text ? text : "");
}

static void put_list(gsel_bytes *out, const char *const *names, int count)
{
    gsel_bytes_put_number(out, count);
    for (int i = 0; i < count; i++)
        put_text(out, names[i]);
}

static void name_series(const gsel_outline *outline, const char *names[GSEL_SERIES])
{
    for (int series = 0; series < GSEL_SERIES; series++) {
        const char *path = gsel_series_layout_of(series, outline->shapes).path;
        names[series] = path ? path : "";
    }
}

void gsel_record_put_names(gsel_bytes *out, const gsel_outline *outline)
{
    const char *series[GSEL_SERIES];
    name_series(outline, series);
    put_list(out, outline->metric_names, outline->metric_count);
    put_list(out, series, GSEL_SERIES);
}

void gsel_record_put_format_1_names(gsel_bytes *out, const gsel_outline *outline)
{
    put_list(out, outline->metric_names, outline->metric_count);
    put_list(out, format_1_series, GSEL_COUNT(format_1_series));
}

/* Reads a list of names as their positions among the known ones; NULL on failure. */
static int *find_list(gsel_cursor *in, int *count, const char *const *known, int known_count,
                      gsel_arena *arena, gsel_error *err)
{
    *count = (int)gsel_cursor_index(in, in->left);
    int *positions = GSEL_NEW(arena, int, *count);
    for (int i = 0; i < *count; i++) {
        const char *name = get_text(in, arena);
        if (arena->failed)
            break;
        positions[i] = *name ? known_count - 1 : -1;
        while (positions[i] >= 0 && strcmp(known[positions[i]], name) != 0)
            positions[i]--;
        if (*name && positions[i] < 0) {
            gsel_fail(err, GSEL_BAD_INPUT,
                      "it holds %s, which is unknown here; use the graphsel that wrote it", name);
            return NULL;
        }
    }
    return gsel_arena_check(arena, err) == GSEL_OK ? positions : NULL;
}

gsel_status gsel_record_layout_read(gsel_record_layout *layout, gsel_cursor names,
                                    const gsel_outline *outline, gsel_arena *arena, gsel_error *err)
{
    const char *series[GSEL_SERIES];
    name_series(outline, series);
    layout->metrics = find_list(&names, &layout->metric_count, outline->metric_names,
                                outline->metric_count, arena, err);
    if (!layout->metrics)
        return err->code;
    layout->series = find_list(&names, &layout->series_count, series, GSEL_SERIES, arena, err);
    return layout->series ? GSEL_OK : err->code;
}

/* One item of `size` bytes for each task that succeeded. */
static void put_successes(gsel_bytes *out, const gsel_tally *tally, const void *items, size_t size)
{
    for (int place = 0; place < tally->replicates; place++)
        if (tally->status[place] == GSEL_TASK_OK)
            gsel_bytes_put(out, (const char *)items + place * size, size);
}

void gsel_record_put(gsel_bytes *out, const gsel_outline *outline, const gsel_tally *tally)
{
    gsel_bytes_put_number(out, (int64_t)tally->arm);
    gsel_bytes_put_number(out, tally->first);
    gsel_bytes_put_number(out, tally->step);
    gsel_bytes_put_number(out, tally->replicates);
    gsel_bytes_put(out, tally->status, tally->replicates);
    for (int place = 0; place < tally->replicates; place++)
        if (tally->status[place] == GSEL_TASK_FAILED)
            put_text(out, tally->reasons[place]);
    for (int metric = 0; metric < outline->metric_count; metric++) {
        const double *values = gsel_tally_metric(tally, metric);
        gsel_bytes_put_number(out, values != NULL);
        if (values)
            put_successes(out, tally, values, sizeof(double));
    }
    for (int which = 0; which < GSEL_SERIES; which++) {
        const gsel_series *series = &tally->series[which];
        gsel_bytes_put_number(out, series->count);
        if (series->count == 0)
            continue;
        for (size_t i = 0; i < series->length; i++)
            gsel_bytes_put_number(out, series->sums[i]);
        if (outline->store == GSEL_STORE_ESTIMATES)
            put_successes(out, tally, series->estimates, series->length * sizeof(float));
    }
}

bool gsel_record_open(gsel_record *record, const gsel_outline *outline, gsel_cursor bytes)
{
    gsel_tasks *tasks = &record->tasks;
    tasks->arm = gsel_cursor_index(&bytes, outline->arms);
    tasks->first = (int)gsel_cursor_index(&bytes, outline->replicates);
    tasks->step = (int)gsel_cursor_index(&bytes, GSEL_MAX_SHARDS + 1);
    tasks->count = (int)gsel_cursor_index(&bytes, outline->replicates + 1);
    record->status = gsel_cursor_skip(&bytes, tasks->count);
    record->rest = bytes;
    return !bytes.failed && tasks->step > 0 &&
           tasks->first + (int64_t)tasks->step * (tasks->count - 1) < outline->replicates;
}

static size_t place_in(const gsel_tally *tally, const gsel_record *record, int task)
{
    return gsel_tally_place(tally, record->tasks.first + task * record->tasks.step);
}

/* Passes over them if `items` is NULL. */
static void get_successes(gsel_record *record, const gsel_tally *tally, void *items, size_t size)
{
    for (int task = 0; task < record->tasks.count; task++) {
        const void *item =
            record->status[task] == GSEL_TASK_OK ? gsel_cursor_skip(&record->rest, size) : NULL;
        if (item && items)
            memcpy((char *)items + place_in(tally, record, task) * size, item, size);
    }
}

static void get_statuses(gsel_record *record, gsel_tally *tally)
{
    for (int task = 0; task < record->tasks.count; task++) {
        size_t place = place_in(tally, record, task);
        if (record->status[task] != GSEL_TASK_PENDING)
            tally->status[place] = record->status[task];
        if (record->status[task] == GSEL_TASK_FAILED)
            tally->reasons[place] = get_text(&record->rest, &tally->arena);
    }
}

bool gsel_record_add(gsel_record record, const gsel_record_layout *layout,
                     const gsel_outline *outline, gsel_store depth, gsel_tally *tally)
{
    gsel_cursor *in = &record.rest;
    get_statuses(&record, tally);
    for (int i = 0; i < layout->metric_count; i++)
        if (gsel_cursor_index(in, layout->metrics[i] < 0 ? 1 : 2))
            get_successes(&record, tally,
                          tally->metrics + (size_t)layout->metrics[i] * tally->replicates,
                          sizeof(double));
    for (int part = 0; part < layout->series_count && depth >= GSEL_STORE_MEANS; part++) {
        int which = layout->series[part];
        int count = (int)gsel_cursor_index(in, which < 0 ? 1 : record.tasks.count + 1);
        gsel_series *series =
            count ? gsel_tally_series(tally, outline, which, depth == GSEL_STORE_ESTIMATES) : NULL;
        if (!series)
            continue;
        series->count += count;
        for (size_t i = 0; i < series->length; i++)
            series->sums[i] = gsel_sum_add(series->sums[i], gsel_cursor_number(in));
        if (outline->store == GSEL_STORE_ESTIMATES)
            get_successes(&record, tally, series->estimates, series->length * sizeof(float));
    }
    return !in->failed && !tally->arena.failed;
}
