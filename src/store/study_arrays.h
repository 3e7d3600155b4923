/* The arrays of a study's HDF5 file that have a row for each arm, taken a block of rows at a time.
 * A row is as large as the largest design needs. docs/results-format.md gives the layout. */
#ifndef GSEL_STORE_STUDY_ARRAYS_H
#define GSEL_STORE_STUDY_ARRAYS_H

#include "store/h5.h"
#include "study/tally.h"

#define GSEL_REASONS_PATH "tasks/reasons"

typedef struct gsel_rows {
    gsel_h5 *file;
    gsel_h5_layout layout;
    gsel_h5_array array;
    bool absent;
    size_t row_size, block_rows, first; /* `block` starts at row `first` */
    char *block;                        /* NULL until first used */
} gsel_rows;

/* The row to fill, which starts as NaN or 0; arms must come in order. The array is made on first
 * use, so one that nothing fills is left out. NULL after a failure. */
void *gsel_rows_write(gsel_rows *rows, size_t arm);

/* NULL if the array was left out, or after a failure. */
const void *gsel_rows_read(gsel_rows *rows, size_t arm);

typedef struct gsel_series_rows {
    gsel_rows count, sums, means, estimates;
    size_t width, size; /* of the padded last axis, and of both axes */
} gsel_series_rows;

typedef struct gsel_study_arrays {
    gsel_rows status, reason, *metrics;
    int metric_count;
    gsel_series_rows series[GSEL_SERIES];
} gsel_study_arrays;

/* In the file's memory; NULL after a failure. Close them before the file. */
gsel_study_arrays *gsel_study_arrays_new(gsel_h5 *file, const gsel_outline *outline);
void gsel_study_arrays_close(gsel_study_arrays *arrays);

/* Where element `index` of a series whose own last axis has `width` lies in its padded row. */
static inline size_t gsel_padded_index(const gsel_series_rows *rows, size_t width, size_t index)
{
    return width == rows->width ? index : index / width * rows->width + index % width;
}

#endif
