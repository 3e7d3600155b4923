/* The HDF5 conventions that fit files and study files share.
 *
 * A file remembers its first failure in the caller's error, and every later call on it does
 * nothing, so write or read everything and check once, at gsel_h5_close. Use one thread. */
#ifndef GSEL_STORE_H5_H
#define GSEL_STORE_H5_H

#include <stdint.h>

#include "store/output.h"

enum { GSEL_FORMAT_VERSION = 1, GSEL_H5_MAX_RANK = 4 };

typedef enum gsel_h5_kind { GSEL_H5_FIT, GSEL_H5_STUDY } gsel_h5_kind;

/* Borrows `path` and `err`. */
typedef struct gsel_h5 {
    int64_t id;
    const char *path;
    gsel_draft draft; /* not begun when reading */
    gsel_h5_kind kind;
    gsel_status status;
    gsel_error *err;
    gsel_arena arena;
} gsel_h5;

/* Starts a draft with the format version, the kind, and the program and library versions. `path`
 * is untouched until gsel_h5_close succeeds. The caller holds its lock. */
gsel_status gsel_h5_create(gsel_h5 *file, const char *path, gsel_h5_kind kind, gsel_error *err);

/* Sets `kind`. A missing, foreign, damaged or newer file is bad input, and the message says which.
 */
gsel_status gsel_h5_open(gsel_h5 *file, const char *path, gsel_error *err);

/* Always call this, after closing the file's arrays. A new file is synced and renamed into place,
 * or removed if anything failed; to abandon one, set its `status`. Returns the first failure. */
gsel_status gsel_h5_close(gsel_h5 *file);

/* Opens and closes a file to learn its kind. */
gsel_status gsel_h5_kind_of(const char *path, gsel_h5_kind *kind, gsel_error *err);

/* Records that the object at `path` could not be written, or is damaged, unless `ok`. Returns
 * whether the file is still sound. */
bool gsel_h5_require(gsel_h5 *file, bool ok, const char *path);

bool gsel_h5_has(gsel_h5 *file, const char *path);

/* Attributes of the root. After a failure the getters return 0 and "". */
bool gsel_h5_has_attribute(gsel_h5 *file, const char *name);
void gsel_h5_set_integer(gsel_h5 *file, const char *name, int64_t value);
void gsel_h5_set_text(gsel_h5 *file, const char *name, const char *text);
int64_t gsel_h5_integer(gsel_h5 *file, const char *name);
const char *gsel_h5_text(gsel_h5 *file, const char *name, gsel_arena *arena);

typedef enum gsel_h5_type {
    GSEL_H5_DOUBLE,
    GSEL_H5_FLOAT,
    GSEL_H5_UINT8,
    GSEL_H5_INT32,
    GSEL_H5_INT64,
    GSEL_H5_STRING, /* UTF-8, padded with zero bytes to `width` */
} gsel_h5_type;

typedef struct gsel_h5_axis {
    const char *name;
    size_t length;
} gsel_h5_axis;

/* An array in row-major order: {"a/b", GSEL_H5_DOUBLE, {{"task", n}, {"metric", m}}, 0}. Groups on
 * the path are made as needed. Axes end at the first NULL name; lengths may be 0. */
typedef struct gsel_h5_layout {
    const char *path;
    gsel_h5_type type;
    gsel_h5_axis axes[GSEL_H5_MAX_RANK];
    size_t width; /* only for GSEL_H5_STRING */
} gsel_h5_layout;

/* Memory whose lack is the file's failure; NULL if this or anything before it has failed. */
void *gsel_h5_allocate(gsel_h5 *file, gsel_arena *arena, size_t count, size_t size);

/* The length of one axis of a stored array; 0 after a failure. */
size_t gsel_h5_length(gsel_h5 *file, const char *path, int axis);

/* Whole arrays, chunked, compressed and checksummed. A stored shape that differs from the layout's
 * is damage. The reader returns NULL after any failure. */
void gsel_h5_write(gsel_h5 *file, gsel_h5_layout layout, const void *values);
void *gsel_h5_read(gsel_h5 *file, gsel_h5_layout layout, gsel_arena *arena);

/* Lists of strings. Fewer than `least` or more than `most` are damage. After a failure the reader
 * returns NULL and a count of 0. */
void gsel_h5_write_strings(gsel_h5 *file, const char *path, gsel_h5_axis axis,
                           const char *const *strings);
const char **gsel_h5_read_strings(gsel_h5 *file, const char *path, size_t least, size_t most,
                                  int *count, gsel_arena *arena);

/* An array taken in slabs: `count` rows along the first axis, from row `first`. Slabs of any size
 * are fast if they come in order. Rows never written read as zeros. */
typedef struct gsel_h5_array {
    gsel_h5 *file;
    gsel_h5_layout layout;
    int64_t id, type;
} gsel_h5_array;

gsel_h5_array gsel_h5_array_create(gsel_h5 *file, const gsel_h5_layout *layout);
gsel_h5_array gsel_h5_array_open(gsel_h5 *file, const gsel_h5_layout *layout);
void gsel_h5_array_write(gsel_h5_array *array, size_t first, size_t count, const void *values);
void gsel_h5_array_read(gsel_h5_array *array, size_t first, size_t count, void *values);
void gsel_h5_array_close(gsel_h5_array *array); /* safe on a zeroed array */

#endif
