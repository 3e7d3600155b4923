#include "store/study_arrays.h"

#include <string.h>

#include "base/numeric.h"

enum { BLOCK_BYTES = 1 << 18 };

static gsel_rows rows_of(gsel_h5 *file, gsel_h5_layout layout)
{
    static const size_t value_sizes[] = {[GSEL_H5_DOUBLE] = 8,
                                         [GSEL_H5_FLOAT] = 4,
                                         [GSEL_H5_UINT8] = 1,
                                         [GSEL_H5_INT32] = 4,
                                         [GSEL_H5_INT64] = 8};
    gsel_rows rows = {.file = file, .layout = layout, .row_size = value_sizes[layout.type]};
    for (int axis = 1; axis < GSEL_H5_MAX_RANK && layout.axes[axis].name; axis++)
        rows.row_size *= layout.axes[axis].length;
    rows.block_rows = GSEL_MIN(layout.axes[0].length, BLOCK_BYTES / GSEL_MAX(rows.row_size, 1));
    rows.block_rows = GSEL_MAX(rows.block_rows, 1);
    return rows;
}

static bool allocate_block(gsel_rows *rows)
{
    rows->block =
        gsel_h5_allocate(rows->file, &rows->file->arena, rows->block_rows, rows->row_size);
    return rows->block;
}

static size_t rows_in_block(const gsel_rows *rows)
{
    return GSEL_MIN(rows->block_rows, rows->layout.axes[0].length - rows->first);
}

static void clear_block(gsel_rows *rows)
{
    /* All bits set is a NaN, of either width. */
    bool real = rows->layout.type == GSEL_H5_DOUBLE || rows->layout.type == GSEL_H5_FLOAT;
    memset(rows->block, real ? 0xff : 0, rows->block_rows * rows->row_size);
}

static void write_block(gsel_rows *rows)
{
    gsel_h5_array_write(&rows->array, rows->first, rows_in_block(rows), rows->block);
    rows->first += rows_in_block(rows);
    clear_block(rows);
}

void *gsel_rows_write(gsel_rows *rows, size_t arm)
{
    if (!rows->block && allocate_block(rows)) {
        rows->array = gsel_h5_array_create(rows->file, &rows->layout);
        clear_block(rows);
    }
    while (rows->file->status == GSEL_OK && arm >= rows->first + rows->block_rows)
        write_block(rows);
    return rows->file->status == GSEL_OK ? rows->block + (arm - rows->first) * rows->row_size
                                         : NULL;
}

const void *gsel_rows_read(gsel_rows *rows, size_t arm)
{
    size_t first = arm - arm % rows->block_rows;
    if (!rows->block) {
        rows->absent = rows->absent || !gsel_h5_has(rows->file, rows->layout.path);
        if (rows->absent)
            return NULL;
        rows->array = gsel_h5_array_open(rows->file, &rows->layout);
        rows->first = SIZE_MAX;
        if (!allocate_block(rows))
            return NULL;
    }
    if (rows->first != first) {
        rows->first = first;
        gsel_h5_array_read(&rows->array, first, rows_in_block(rows), rows->block);
    }
    return rows->file->status == GSEL_OK ? rows->block + (arm - first) * rows->row_size : NULL;
}

static void close_rows(gsel_rows *rows)
{
    while (rows->block && rows->file->draft.path && rows->file->status == GSEL_OK &&
           rows_in_block(rows) > 0)
        write_block(rows);
    gsel_h5_array_close(&rows->array);
}

static gsel_series_rows series_rows_of(gsel_h5 *file, const gsel_series_layout *own,
                                       gsel_h5_axis arm, gsel_h5_axis replicate)
{
    gsel_arena *arena = &file->arena;
    gsel_h5_axis first = {own->axes[0], own->lengths[0]}, last = {own->axes[1], own->lengths[1]};
    const char *count = gsel_arena_printf(arena, "counts/%s", own->path);
    const char *sums = gsel_arena_printf(arena, "sums/%s", own->path);
    const char *means = gsel_arena_printf(arena, "means/%s", own->path);
    const char *each = gsel_arena_printf(arena, "estimates/%s", own->path);
    return (gsel_series_rows){
        rows_of(file, (gsel_h5_layout){count, GSEL_H5_INT32, {arm}, 0}),
        rows_of(file, (gsel_h5_layout){sums, GSEL_H5_INT64, {arm, first, last}, 0}),
        rows_of(file, (gsel_h5_layout){means, GSEL_H5_FLOAT, {arm, first, last}, 0}),
        rows_of(file, (gsel_h5_layout){each, GSEL_H5_FLOAT, {arm, replicate, first, last}, 0}),
        last.length,
        first.length * last.length};
}

gsel_study_arrays *gsel_study_arrays_new(gsel_h5 *file, const gsel_outline *outline)
{
    gsel_study_arrays *arrays = GSEL_NEW(&file->arena, gsel_study_arrays, 1);
    gsel_rows *metrics =
        gsel_h5_allocate(file, &file->arena, outline->metric_count, sizeof *metrics);
    if (!metrics)
        return NULL;
    /* A shard keeps only its own replicates, side by side. */
    gsel_h5_axis arm = {"arm", outline->arms};
    gsel_h5_axis replicate = {"replicate", (outline->replicates - 1) / outline->shards + 1};
    arrays->status =
        rows_of(file, (gsel_h5_layout){"tasks/status", GSEL_H5_UINT8, {arm, replicate}, 0});
    arrays->reason =
        rows_of(file, (gsel_h5_layout){"tasks/reason", GSEL_H5_INT32, {arm, replicate}, 0});
    arrays->metrics = metrics;
    arrays->metric_count = outline->metric_count;
    for (int metric = 0; metric < outline->metric_count; metric++) {
        const char *path =
            gsel_arena_printf(&file->arena, "metrics/%s", outline->metric_names[metric]);
        metrics[metric] =
            rows_of(file, (gsel_h5_layout){path, GSEL_H5_DOUBLE, {arm, replicate}, 0});
    }
    gsel_shape largest = gsel_outline_largest_shape(outline);
    for (int series = 0; series < GSEL_SERIES; series++) {
        gsel_series_layout own = gsel_series_layout_of(series, &largest);
        if (own.path)
            arrays->series[series] = series_rows_of(file, &own, arm, replicate);
    }
    file->status = gsel_arena_check(&file->arena, file->err);
    return file->status == GSEL_OK ? arrays : NULL;
}

void gsel_study_arrays_close(gsel_study_arrays *arrays)
{
    if (!arrays)
        return;
    close_rows(&arrays->status);
    close_rows(&arrays->reason);
    for (int metric = 0; metric < arrays->metric_count; metric++)
        close_rows(&arrays->metrics[metric]);
    for (gsel_series_rows *own = arrays->series; own < arrays->series + GSEL_SERIES; own++) {
        close_rows(&own->count);
        close_rows(&own->sums);
        close_rows(&own->means);
        close_rows(&own->estimates);
    }
}
