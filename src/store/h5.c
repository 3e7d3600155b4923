/* Whole files and their root attributes; arrays are in h5_array.c. */
#include "store/h5.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cblas.h>
#include <hdf5.h>
#include <zlib.h>

#include "store/h5_string.h"

static const char *const kind_names[] = {[GSEL_H5_FIT] = "fit", [GSEL_H5_STUDY] = "study"};

bool gsel_h5_require(gsel_h5 *file, bool ok, const char *path)
{
    if (ok || file->status != GSEL_OK)
        return file->status == GSEL_OK;
    if (file->draft.target)
        file->status = gsel_fail(file->err, GSEL_IO_FAILED, "%s: cannot write: %s", file->path,
                                 errno ? strerror(errno) : path);
    else
        file->status = gsel_fail(file->err, GSEL_BAD_INPUT,
                                 "%s: the file is damaged: cannot read %s", file->path, path);
    return false;
}

static hid_t new_access_list(void)
{
    /* HDF5's exit handler crashes on a file that failed to close, as on a full disk. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* The 1.10 layout checksums its own records. Files are replaced whole, so they need no lock,
     * which many cluster file systems refuse. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    H5Pset_file_locking(access, false, true);
    H5Pset_cache(access, 0, 521, 1 << 20, 1);
    return access;
}

static void write_versions(gsel_h5 *file)
{
    unsigned major, minor, release;
    H5get_libversion(&major, &minor, &release);
    char libraries[256], blas[32] = "";
    sscanf(openblas_get_config(), "OpenBLAS %31s", blas);
    snprintf(libraries, sizeof libraries, "HDF5 %u.%u.%u, OpenBLAS %s, zlib %s", major, minor,
             release, blas, zlibVersion());
    gsel_h5_set_text(file, "program", "graphsel");
    gsel_h5_set_integer(file, "format_version", GSEL_FORMAT_VERSION);
    gsel_h5_set_text(file, "kind", kind_names[file->kind]);
    gsel_h5_set_text(file, "program_version", GSEL_VERSION);
    gsel_h5_set_text(file, "library_versions", libraries);
}

gsel_status gsel_h5_create(gsel_h5 *file, const char *path, gsel_h5_kind kind, gsel_error *err)
{
    *file = (gsel_h5){.path = path, .kind = kind, .err = err};
    if (!gsel_h5_require(file, gsel_draft_begin(&file->draft, path, "", &file->arena), "the file"))
        return file->status;

    hid_t access = new_access_list(), creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_obj_track_times(creation, false);
    file->id = H5Fcreate(file->draft.path, H5F_ACC_TRUNC, creation, access);
    gsel_h5_require(file, file->id > 0, "the header");
    H5Pclose(creation);
    H5Pclose(access);
    errno = 0;
    write_versions(file);
    return file->status;
}

static gsel_status refuse(gsel_h5 *file, const char *reason)
{
    return file->status = gsel_fail(file->err, GSEL_BAD_INPUT, "%s: %s", file->path, reason);
}

static gsel_status check_header(gsel_h5 *file)
{
    if (H5Aexists(file->id, "format_version") == 0 || H5Aexists(file->id, "program") == 0)
        return refuse(file, "an HDF5 file, but not a graphsel results file");
    int64_t version = gsel_h5_integer(file, "format_version");
    if (version > GSEL_FORMAT_VERSION)
        return file->status = gsel_fail(file->err, GSEL_BAD_INPUT,
                                        "%s: format version %lld is newer than this graphsel "
                                        "reads (up to %d); use a newer graphsel",
                                        file->path, (long long)version, GSEL_FORMAT_VERSION);
    const char *kind = gsel_h5_text(file, "kind", &file->arena);
    file->kind = strcmp(kind, kind_names[GSEL_H5_FIT]) == 0 ? GSEL_H5_FIT : GSEL_H5_STUDY;
    gsel_h5_require(file, version >= 1 && strcmp(kind, kind_names[file->kind]) == 0, "the header");
    return file->status;
}

gsel_status gsel_h5_open(gsel_h5 *file, const char *path, gsel_error *err)
{
    *file = (gsel_h5){.path = path, .err = err};
    struct stat about;
    if (access(path, R_OK) != 0 || stat(path, &about) != 0)
        return refuse(file, strerror(errno));
    if (!S_ISREG(about.st_mode))
        return refuse(file, "not an ordinary file");
    hid_t list = new_access_list();
    file->id = H5Fopen(path, H5F_ACC_RDONLY, list);
    H5Pclose(list);
    if (file->id > 0)
        return check_header(file);
    return refuse(file, H5Fis_hdf5(path) > 0
                            ? "the file is damaged or cut short"
                            : "not a graphsel results file (it does not start as HDF5 does)");
}

gsel_status gsel_h5_close(gsel_h5 *file)
{
    if (file->id > 0)
        gsel_h5_require(file, H5Fclose(file->id) >= 0, "the file");
    if (file->draft.path)
        gsel_h5_require(file, gsel_draft_end(&file->draft, file->status == GSEL_OK), "the file");
    gsel_arena_free(&file->arena);
    file->id = 0;
    return file->status;
}

gsel_status gsel_h5_kind_of(const char *path, gsel_h5_kind *kind, gsel_error *err)
{
    gsel_h5 file;
    gsel_h5_open(&file, path, err);
    *kind = file.kind;
    return gsel_h5_close(&file);
}

bool gsel_h5_has(gsel_h5 *file, const char *path)
{
    /* H5Lexists fails alike on an absent parent and a damaged one, so ask level by level. */
    char parent[256];
    for (const char *end = path; *end && file->status == GSEL_OK;) {
        end = strchrnul(end + 1, '/');
        snprintf(parent, sizeof parent, "%.*s", (int)(end - path), path);
        htri_t found = H5Lexists(file->id, parent, H5P_DEFAULT);
        if (!gsel_h5_require(file, found >= 0, parent) || !found)
            return false;
    }
    return file->status == GSEL_OK;
}

bool gsel_h5_has_attribute(gsel_h5 *file, const char *name)
{
    return file->status == GSEL_OK && H5Aexists(file->id, name) != 0;
}

static void set_attribute(gsel_h5 *file, const char *name, hid_t type, const void *value)
{
    if (file->status != GSEL_OK)
        return;
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(file->id, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    gsel_h5_require(file, H5Awrite(attribute, type, value) >= 0, name);
    gsel_h5_require(file, H5Aclose(attribute) >= 0, name);
    H5Sclose(space);
}

void gsel_h5_set_integer(gsel_h5 *file, const char *name, int64_t value)
{
    set_attribute(file, name, H5T_NATIVE_INT64, &value);
}

void gsel_h5_set_text(gsel_h5 *file, const char *name, const char *text)
{
    hid_t type = gsel_h5_string_type(strlen(text) + 1);
    set_attribute(file, name, type, text);
    H5Tclose(type);
}

/* Negative unless the attribute holds exactly one value. */
static hid_t open_attribute(gsel_h5 *file, const char *name)
{
    if (file->status != GSEL_OK)
        return H5I_INVALID_HID;
    hid_t attribute = H5Aopen(file->id, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    bool single = gsel_h5_require(file, H5Sget_simple_extent_npoints(space) == 1, name);
    H5Sclose(space);
    if (single)
        return attribute;
    H5Aclose(attribute);
    return H5I_INVALID_HID;
}

int64_t gsel_h5_integer(gsel_h5 *file, const char *name)
{
    int64_t value = 0;
    hid_t attribute = open_attribute(file, name);
    gsel_h5_require(file, H5Aread(attribute, H5T_NATIVE_INT64, &value) >= 0, name);
    H5Aclose(attribute);
    return value;
}

const char *gsel_h5_text(gsel_h5 *file, const char *name, gsel_arena *arena)
{
    hid_t attribute = open_attribute(file, name);
    size_t width = H5Aget_storage_size(attribute);
    hid_t type = gsel_h5_string_type(width);
    char *text = GSEL_NEW(arena, char, width + 1);
    bool read = gsel_h5_require(file, text && H5Aread(attribute, type, text) >= 0, name);
    H5Tclose(type);
    H5Aclose(attribute);
    return read ? text : "";
}
