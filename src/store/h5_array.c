#include <errno.h>
#include <string.h>

#include "base/numeric.h"
#include "store/h5.h"
#include "store/h5_string.h"

enum { CHUNK_BYTES = 1 << 18 };

/* Compressing a small fit's arrays would take a tenth of its time. */
enum { FEWEST_COMPRESSED_BYTES = 1 << 15 };

static hid_t new_type(const gsel_h5_layout *layout)
{
    if (layout->type == GSEL_H5_STRING)
        return gsel_h5_string_type(layout->width);
    const hid_t types[] = {
        [GSEL_H5_DOUBLE] = H5T_NATIVE_DOUBLE, [GSEL_H5_FLOAT] = H5T_NATIVE_FLOAT,
        [GSEL_H5_UINT8] = H5T_NATIVE_UINT8,   [GSEL_H5_INT32] = H5T_NATIVE_INT32,
        [GSEL_H5_INT64] = H5T_NATIVE_INT64,
    };
    return H5Tcopy(types[layout->type]);
}

/* Returns the rank. */
static int get_lengths(const gsel_h5_layout *layout, hsize_t lengths[GSEL_H5_MAX_RANK])
{
    int rank = 0;
    for (; rank < GSEL_H5_MAX_RANK && layout->axes[rank].name; rank++)
        lengths[rank] = layout->axes[rank].length;
    return rank;
}

/* SIZE_MAX, which no allocation can meet, if the product overflows. */
static size_t count_values(const gsel_h5_layout *layout)
{
    size_t count = 1;
    for (int axis = 0; axis < GSEL_H5_MAX_RANK && layout->axes[axis].name; axis++)
        if (__builtin_mul_overflow(count, layout->axes[axis].length, &count))
            return SIZE_MAX;
    return count;
}

/* HDF5 would stamp the groups that it makes with the time, and equal runs must give equal bytes. */
static void make_parents(gsel_h5 *file, const char *path)
{
    hid_t creation = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_obj_track_times(creation, false);
    char parent[256];
    for (const char *end = path; (end = strchr(end + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(end - path), path);
        if (!gsel_h5_has(file, parent))
            H5Gclose(H5Gcreate2(file->id, parent, H5P_DEFAULT, creation, H5P_DEFAULT));
    }
    H5Pclose(creation);
}

/* Each chunk is a run of consecutive values, so slabs taken in order touch it once. */
static void set_chunks(hid_t creation, const gsel_h5_layout *layout, size_t value_size)
{
    hsize_t chunk[GSEL_H5_MAX_RANK];
    int rank = get_lengths(layout, chunk);
    size_t room = CHUNK_BYTES / value_size;
    for (int axis = rank - 1; axis >= 0; axis--) {
        chunk[axis] = GSEL_MAX(1, GSEL_MIN(chunk[axis], room));
        room /= chunk[axis];
    }
    H5Pset_chunk(creation, rank, chunk);
    if (count_values(layout) * value_size >= FEWEST_COMPRESSED_BYTES) {
        if (layout->type != GSEL_H5_STRING)
            H5Pset_shuffle(creation);
        H5Pset_deflate(creation, 1);
    }
    H5Pset_fletcher32(creation);
}

/* The attribute that h5py shows as `dims[i].label`. */
static void label_axes(gsel_h5_array *array, hsize_t rank)
{
    const char *labels[GSEL_H5_MAX_RANK];
    for (int axis = 0; axis < GSEL_H5_MAX_RANK; axis++)
        labels[axis] = array->layout.axes[axis].name;
    hid_t type = H5Tcopy(H5T_C_S1), space = H5Screate_simple(1, &rank, NULL);
    H5Tset_size(type, H5T_VARIABLE);
    hid_t attribute =
        H5Acreate2(array->id, "DIMENSION_LABELS", type, space, H5P_DEFAULT, H5P_DEFAULT);
    gsel_h5_require(array->file, H5Awrite(attribute, type, labels) >= 0, array->layout.path);
    H5Aclose(attribute);
    H5Sclose(space);
    H5Tclose(type);
}

gsel_h5_array gsel_h5_array_create(gsel_h5 *file, const gsel_h5_layout *layout)
{
    gsel_h5_array array = {.file = file, .layout = *layout};
    if (file->status != GSEL_OK)
        return array;
    errno = 0;
    make_parents(file, layout->path);
    array.type = new_type(layout);
    hsize_t lengths[GSEL_H5_MAX_RANK];
    int rank = get_lengths(layout, lengths);
    hid_t space = H5Screate_simple(rank, lengths, NULL), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false);
    if (count_values(layout) > 0)
        set_chunks(creation, layout, H5Tget_size(array.type));
    array.id =
        H5Dcreate2(file->id, layout->path, array.type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    label_axes(&array, rank);
    H5Pclose(creation);
    H5Sclose(space);
    return array;
}

typedef struct stored_shape {
    int rank;
    hsize_t lengths[H5S_MAX_RANK];
    size_t value_size;
} stored_shape;

static stored_shape read_shape(gsel_h5 *file, const char *path)
{
    stored_shape shape = {0};
    if (file->status != GSEL_OK)
        return shape;
    hid_t dataset = H5Dopen2(file->id, path, H5P_DEFAULT);
    hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    shape.rank = H5Sget_simple_extent_dims(space, shape.lengths, NULL);
    shape.value_size = H5Tget_size(type);
    gsel_h5_require(file, shape.rank > 0, path);
    H5Tclose(type);
    H5Sclose(space);
    H5Dclose(dataset);
    return shape;
}

size_t gsel_h5_length(gsel_h5 *file, const char *path, int axis)
{
    stored_shape shape = read_shape(file, path);
    return gsel_h5_require(file, axis < shape.rank, path) ? shape.lengths[axis] : 0;
}

gsel_h5_array gsel_h5_array_open(gsel_h5 *file, const gsel_h5_layout *layout)
{
    gsel_h5_array array = {.file = file, .layout = *layout};
    stored_shape shape = read_shape(file, layout->path);
    hsize_t lengths[GSEL_H5_MAX_RANK];
    int rank = get_lengths(layout, lengths);
    bool same = rank == shape.rank && memcmp(lengths, shape.lengths, rank * sizeof *lengths) == 0;
    if (gsel_h5_require(file, same, layout->path)) {
        array.id = H5Dopen2(file->id, layout->path, H5P_DEFAULT);
        array.type = new_type(layout);
    }
    return array;
}

/* Writes from `source` if there is one, and otherwise reads into `target`. */
static void transfer(gsel_h5_array *array, size_t first, size_t count, const void *source,
                     void *target)
{
    if (array->file->status != GSEL_OK || count == 0 || count_values(&array->layout) == 0)
        return;
    hsize_t start[GSEL_H5_MAX_RANK] = {first}, lengths[GSEL_H5_MAX_RANK];
    int rank = get_lengths(&array->layout, lengths);
    lengths[0] = count;
    hid_t memory = H5Screate_simple(rank, lengths, NULL), stored = H5Dget_space(array->id);
    H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, lengths, NULL);
    herr_t done = source ? H5Dwrite(array->id, array->type, memory, stored, H5P_DEFAULT, source)
                         : H5Dread(array->id, array->type, memory, stored, H5P_DEFAULT, target);
    gsel_h5_require(array->file, done >= 0, array->layout.path);
    H5Sclose(stored);
    H5Sclose(memory);
}

void gsel_h5_array_write(gsel_h5_array *array, size_t first, size_t count, const void *values)
{
    transfer(array, first, count, values, NULL);
}

void gsel_h5_array_read(gsel_h5_array *array, size_t first, size_t count, void *values)
{
    transfer(array, first, count, NULL, values);
}

void gsel_h5_array_close(gsel_h5_array *array)
{
    if (array->id > 0)
        gsel_h5_require(array->file, H5Dclose(array->id) >= 0, array->layout.path);
    if (array->type > 0)
        H5Tclose(array->type);
    *array = (gsel_h5_array){0};
}

void gsel_h5_write(gsel_h5 *file, gsel_h5_layout layout, const void *values)
{
    gsel_h5_array array = gsel_h5_array_create(file, &layout);
    gsel_h5_array_write(&array, 0, layout.axes[0].length, values);
    gsel_h5_array_close(&array);
}

void *gsel_h5_allocate(gsel_h5 *file, gsel_arena *arena, size_t count, size_t size)
{
    if (file->status != GSEL_OK)
        return NULL;
    void *memory = gsel_arena_alloc(arena, count, size);
    file->status = gsel_arena_check(arena, file->err);
    return file->status == GSEL_OK ? memory : NULL;
}

void *gsel_h5_read(gsel_h5 *file, gsel_h5_layout layout, gsel_arena *arena)
{
    gsel_h5_array array = gsel_h5_array_open(file, &layout);
    void *values = gsel_h5_allocate(file, arena, count_values(&layout), H5Tget_size(array.type));
    gsel_h5_array_read(&array, 0, layout.axes[0].length, values);
    gsel_h5_array_close(&array);
    return file->status == GSEL_OK ? values : NULL;
}

void gsel_h5_write_strings(gsel_h5 *file, const char *path, gsel_h5_axis axis,
                           const char *const *strings)
{
    gsel_h5_layout layout = {path, GSEL_H5_STRING, {axis}, 1};
    for (size_t i = 0; i < axis.length; i++)
        layout.width = GSEL_MAX(layout.width, strlen(strings[i]));
    gsel_arena arena = {0};
    char *padded = gsel_h5_allocate(file, &arena, axis.length, layout.width);
    for (size_t i = 0; padded && i < axis.length; i++)
        memcpy(padded + i * layout.width, strings[i], strlen(strings[i]));
    gsel_h5_write(file, layout, padded);
    gsel_arena_free(&arena);
}

const char **gsel_h5_read_strings(gsel_h5 *file, const char *path, size_t least, size_t most,
                                  int *count, gsel_arena *arena)
{
    /* One byte wider than stored, so that the padding ends every string. */
    stored_shape shape = read_shape(file, path);
    gsel_h5_require(file, shape.lengths[0] >= least && shape.lengths[0] <= most, path);
    gsel_h5_layout layout = {path, GSEL_H5_STRING, {{"", shape.lengths[0]}}, shape.value_size + 1};
    const char *padded = gsel_h5_read(file, layout, arena);
    const char **strings = gsel_h5_allocate(file, arena, shape.lengths[0], sizeof *strings);
    *count = strings ? (int)shape.lengths[0] : 0;
    for (int i = 0; i < *count; i++)
        strings[i] = padded + i * layout.width;
    return strings;
}
