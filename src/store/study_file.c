#include "store/study_file.h"

#include <string.h>

#include "csv/name_index.h"
#include "store/power_file.h"
#include "store/study_arrays.h"
#include "store/study_outline.h"

typedef struct writer {
    gsel_h5 file;
    gsel_study_arrays *arrays;
    gsel_name_index reasons;
    size_t done;
} writer;

static void write_tasks(writer *out, const gsel_tally *tally)
{
    gsel_study_arrays *arrays = out->arrays;
    uint8_t *status = gsel_rows_write(&arrays->status, tally->arm);
    for (int place = 0; status && place < tally->replicates; place++) {
        status[place] = tally->status[place];
        out->done += status[place] != GSEL_TASK_PENDING;
        int32_t *reason =
            status[place] == GSEL_TASK_FAILED ? gsel_rows_write(&arrays->reason, tally->arm) : NULL;
        if (reason)
            reason[place] = gsel_name_index_add(&out->reasons, tally->reasons[place]);
    }
    for (int metric = 0; metric < arrays->metric_count; metric++) {
        const double *values = gsel_tally_metric(tally, metric);
        double *row = values ? gsel_rows_write(&arrays->metrics[metric], tally->arm) : NULL;
        if (row)
            memcpy(row, values, tally->replicates * sizeof *row);
    }
}

static void write_series(gsel_series_rows *rows, const gsel_series *series, const gsel_tally *tally)
{
    int32_t *count = gsel_rows_write(&rows->count, tally->arm);
    int64_t *sums = gsel_rows_write(&rows->sums, tally->arm);
    float *means = gsel_rows_write(&rows->means, tally->arm);
    if (!means)
        return;
    *count = series->count;
    for (size_t i = 0; i < series->length; i++) {
        size_t padded = gsel_padded_index(rows, series->width, i);
        sums[padded] = series->sums[i];
        means[padded] = (float)gsel_series_mean(series, i);
    }
    float *each = series->estimates ? gsel_rows_write(&rows->estimates, tally->arm) : NULL;
    for (int place = 0; each && place < tally->replicates; place++, each += rows->size)
        for (size_t i = 0; i < series->length; i++)
            each[gsel_padded_index(rows, series->width, i)] =
                series->estimates[place * series->length + i];
}

static void write_arms(writer *out, const gsel_study_contents *contents)
{
    const gsel_outline *outline = contents->outline;
    gsel_h5 *file = &out->file;
    gsel_tally tally = {0};
    for (size_t arm = 0; arm < outline->arms && file->status == GSEL_OK; arm++) {
        if (gsel_tally_reset(&tally, outline, gsel_shard_tasks(outline, arm), file->err) ||
            contents->fill(contents->context, &tally, file->err)) {
            file->status = file->err->code;
            break;
        }
        write_tasks(out, &tally);
        for (int which = 0; which < GSEL_SERIES; which++)
            if (tally.series[which].count > 0)
                write_series(&out->arrays->series[which], &tally.series[which], &tally);
    }
    gsel_tally_free(&tally);
}

gsel_status gsel_study_file_write(const char *path, const gsel_study_contents *contents,
                                  gsel_error *err)
{
    writer out = {0};
    gsel_h5 *file = &out.file;
    gsel_h5_create(file, path, GSEL_H5_STUDY, err);
    gsel_study_outline_write(file, contents->outline);
    gsel_h5_set_text(file, "simd", contents->simd);
    out.reasons = gsel_name_index_new((int)contents->failed + 1, &file->arena);
    out.arrays = gsel_study_arrays_new(file, contents->outline);
    if (out.arrays) {
        gsel_name_index_add(&out.reasons, "");
        gsel_rows_write(&out.arrays->status, 0);
        if (contents->fill)
            write_arms(&out, contents);
        gsel_study_arrays_close(out.arrays);
        gsel_h5_write_strings(file, GSEL_REASONS_PATH, (gsel_h5_axis){"reason", out.reasons.count},
                              out.reasons.names);
    }
    if (contents->power)
        gsel_power_write(file, contents->power);
    gsel_h5_set_integer(file, "tasks", (int64_t)gsel_outline_tasks(contents->outline));
    gsel_h5_set_integer(file, "tasks_done", (int64_t)out.done);
    return gsel_h5_close(file);
}
