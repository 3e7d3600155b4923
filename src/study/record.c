/* In order: the tasks, their statuses, the reasons for failures, each metric that any task has,
 * and each series. Journals outlive a run, so a change here needs a new journal format. */
#include "study/record.h"

#include <string.h>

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
    for (int place = 0; place < tally->replicates; place++) {
        if (tally->status[place] == GSEL_TASK_FAILED) {
            gsel_bytes_put_number(out, (int64_t)strlen(tally->reasons[place]));
            gsel_bytes_put(out, tally->reasons[place], strlen(tally->reasons[place]));
        }
    }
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
        if (record->status[task] == GSEL_TASK_FAILED) {
            size_t length = gsel_cursor_index(&record->rest, record->rest.left);
            const char *reason = gsel_cursor_skip(&record->rest, length);
            tally->reasons[place] =
                gsel_arena_printf(&tally->arena, "%.*s", (int)length, reason ? reason : "");
        }
    }
}

bool gsel_record_add(gsel_record record, const gsel_outline *outline, gsel_store depth,
                     gsel_tally *tally)
{
    gsel_cursor *in = &record.rest;
    get_statuses(&record, tally);
    for (int metric = 0; metric < outline->metric_count; metric++)
        if (gsel_cursor_number(in))
            get_successes(&record, tally, tally->metrics + (size_t)metric * tally->replicates,
                          sizeof(double));
    for (int which = 0; which < GSEL_SERIES && depth >= GSEL_STORE_MEANS; which++) {
        int count = (int)gsel_cursor_index(in, record.tasks.count + 1);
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
