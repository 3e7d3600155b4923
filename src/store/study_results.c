#include "store/study_results.h"

#include "base/numeric.h"
#include "store/power_file.h"
#include "store/study_outline.h"

static void enter_stored_tasks(gsel_study_results *results)
{
    for (size_t arm = 0; arm < results->outline.arms; arm++) {
        const uint8_t *status = gsel_rows_read(&results->arrays->status, arm);
        if (!gsel_h5_require(&results->file, status != NULL, "tasks/status"))
            return;
        gsel_ledger_enter(&results->ledger, gsel_shard_tasks(&results->outline, arm), status);
    }
}

static gsel_status open_file(gsel_study_results *results, const char *path, gsel_error *err)
{
    gsel_h5 *file = &results->file;
    if (gsel_h5_open(file, path, err) != GSEL_OK)
        return file->status;
    if (file->kind != GSEL_H5_STUDY)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s holds a fit, not a study", path);
    gsel_study_outline_read(file, &results->outline, &results->arena);
    gsel_power_read(file, &results->power, &results->arena);
    results->simd = gsel_h5_text(file, "simd", &results->arena);
    results->reasons = gsel_h5_read_strings(file, GSEL_REASONS_PATH, 1, GSEL_MAX_TASKS,
                                            &results->reason_count, &results->arena);
    if (file->status != GSEL_OK)
        return file->status;
    results->arrays = gsel_study_arrays_new(file, &results->outline);
    results->ledger = gsel_ledger_new(&results->outline, &results->arena);
    if (gsel_arena_check(&results->arena, err) != GSEL_OK)
        return err->code;
    if (results->arrays)
        enter_stored_tasks(results);
    return file->status;
}

gsel_status gsel_study_results_open(gsel_study_results *results, const char *path, gsel_error *err)
{
    *results = (gsel_study_results){0};
    const char *journal_path = gsel_journal_path(path, &results->arena);
    gsel_journal_reader *journal = &results->journal;
    /* The journal is opened first: a run that ends meanwhile has moved it into the file. */
    if (gsel_arena_check(&results->arena, err) ||
        gsel_journal_reader_open(journal, journal_path, err) || open_file(results, path, err))
        return err->code;
    if (gsel_journal_is_foreign(journal, gsel_journal_identity(&results->outline, results->simd)))
        gsel_journal_reader_close(journal);
    return gsel_journal_scan(journal, &results->outline, &results->ledger, err);
}

static size_t place_of(const gsel_tally *tally, const gsel_tasks *stored, int task)
{
    return gsel_tally_place(tally, stored->first + task * stored->step);
}

/* Returns whether any task has a result. */
static bool add_statuses(gsel_study_results *results, const gsel_tasks *stored, gsel_tally *tally)
{
    const uint8_t *status = gsel_rows_read(&results->arrays->status, tally->arm);
    const int32_t *reason = gsel_rows_read(&results->arrays->reason, tally->arm);
    bool any = false;
    for (int task = 0; status && task < stored->count; task++) {
        size_t place = place_of(tally, stored, task);
        if (!gsel_h5_require(&results->file, status[task] <= GSEL_TASK_FAILED, "tasks/status"))
            break;
        any |= (tally->status[place] = status[task]) != GSEL_TASK_PENDING;
        if (status[task] == GSEL_TASK_FAILED &&
            gsel_h5_require(&results->file,
                            reason && reason[task] >= 0 && reason[task] < results->reason_count,
                            "tasks/reason"))
            tally->reasons[place] = results->reasons[reason[task]];
    }
    return any;
}

static void add_series(gsel_study_results *results, const gsel_tasks *stored, int which,
                       bool with_estimates, gsel_tally *tally)
{
    const gsel_outline *outline = &results->outline;
    gsel_series_rows *rows = &results->arrays->series[which];
    const int32_t *count = rows->size ? gsel_rows_read(&rows->count, tally->arm) : NULL;
    if (!count || *count <= 0)
        return;
    gsel_series *series = gsel_tally_series(tally, outline, which, with_estimates);
    const int64_t *sums = gsel_rows_read(&rows->sums, tally->arm);
    const float *each = with_estimates ? gsel_rows_read(&rows->estimates, tally->arm) : NULL;
    if (!series ||
        !gsel_h5_require(&results->file, sums && (each || !with_estimates), rows->sums.layout.path))
        return;
    series->count = *count;
    for (size_t i = 0; i < series->length; i++)
        series->sums[i] = sums[gsel_padded_index(rows, series->width, i)];
    for (int task = 0; each && task < stored->count; task++, each += rows->size) {
        float *own = series->estimates + place_of(tally, stored, task) * series->length;
        for (size_t i = 0; i < series->length; i++)
            own[i] = each[gsel_padded_index(rows, series->width, i)];
    }
}

gsel_status gsel_study_results_add(gsel_study_results *results, gsel_store depth, gsel_tally *tally,
                                   gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    results->file.err = err;
    depth = GSEL_MIN(depth, outline->store);
    gsel_tasks stored = gsel_shard_tasks(outline, tally->arm);
    if (add_statuses(results, &stored, tally)) {
        for (int metric = 0; metric < outline->metric_count; metric++) {
            const double *values = gsel_rows_read(&results->arrays->metrics[metric], tally->arm);
            double *own = tally->metrics + (size_t)metric * tally->replicates;
            for (int task = 0; values && task < stored.count; task++)
                own[place_of(tally, &stored, task)] = values[task];
        }
        for (int which = 0; which < GSEL_SERIES && depth >= GSEL_STORE_MEANS; which++)
            add_series(results, &stored, which, depth == GSEL_STORE_ESTIMATES, tally);
    }
    if (results->file.status != GSEL_OK || gsel_arena_check(&tally->arena, err) != GSEL_OK)
        return err->code;
    return gsel_journal_add_arm(&results->journal, outline, depth, tally, err);
}

gsel_status gsel_study_results_read(gsel_study_results *results, size_t arm, gsel_store depth,
                                    gsel_tally *tally, gsel_error *err)
{
    gsel_tasks all = {.arm = arm, .step = 1, .count = results->outline.replicates};
    if (gsel_tally_reset(tally, &results->outline, all, err) != GSEL_OK)
        return err->code;
    return gsel_study_results_add(results, depth, tally, err);
}

void gsel_study_results_close(gsel_study_results *results)
{
    gsel_error unused;
    results->file.err = &unused;
    gsel_study_arrays_close(results->arrays);
    gsel_h5_close(&results->file);
    gsel_journal_reader_close(&results->journal);
    gsel_arena_free(&results->arena);
    *results = (gsel_study_results){0};
}
