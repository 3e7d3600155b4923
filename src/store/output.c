#include "store/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/numeric.h"
#include "csv/source.h"

enum { MOST_LINKS = 40 }; /* as in Linux */

/* realpath would not do: it fails on a link to a file that is yet to be written. */
const char *gsel_output_path(const char *output, const char *ending, gsel_arena *arena)
{
    char target[PATH_MAX];
    for (int links = 0; output && links < MOST_LINKS; links++) {
        int length = (int)readlink(output, target, sizeof target);
        if (length <= 0)
            break;
        const char *slash = strrchr(output, '/');
        int folder = slash && target[0] != '/' ? (int)(slash + 1 - output) : 0;
        const char *next = gsel_arena_printf(arena, "%.*s%.*s", folder, output, length, target);
        if (next && access(output, F_OK) == 0 && access(next, F_OK) != 0)
            break; /* a link in /proc to a file that has no name */
        output = next;
    }
    return output ? gsel_arena_printf(arena, "%s%s", output, ending) : NULL;
}

bool gsel_is_same_file(const char *input, const char *path)
{
    struct stat read, written;
    int problem = gsel_is_standard_input(input) ? fstat(STDIN_FILENO, &read) : stat(input, &read);
    return !problem && stat(path, &written) == 0 && read.st_dev == written.st_dev &&
           read.st_ino == written.st_ino;
}

gsel_status gsel_output_spares(const char *output, const char *input, gsel_error *err)
{
    static const char *const endings[] = {"",         ".tmp",        ".lock",          ".journal",
                                          ".merging", ".checkpoint", ".checkpoint.tmp"};
    gsel_arena arena = {0};
    gsel_status status = GSEL_OK;
    for (size_t i = 0; input && status == GSEL_OK && i < GSEL_COUNT(endings); i++) {
        const char *path = gsel_output_path(output, endings[i], &arena);
        if (!path)
            status = gsel_arena_check(&arena, err);
        else if (gsel_is_same_file(input, path))
            status = gsel_fail(err, GSEL_BAD_INPUT,
                               "-o %s would overwrite the input %s; choose another name", output,
                               gsel_is_standard_input(input) ? path : input);
    }
    gsel_arena_free(&arena);
    return status;
}

gsel_status gsel_output_spares_all(const char *output, const char *const *inputs, gsel_error *err)
{
    for (; *inputs; inputs++)
        if (gsel_output_spares(output, *inputs, err) != GSEL_OK)
            return err->code;
    return GSEL_OK;
}

/* Only root may give a file away, and others only to their own groups. */
static void copy_access(const char *model, const struct stat *about, gsel_draft *draft)
{
    draft->mode = about->st_mode & ALLPERMS;
    if (fchown(draft->file, about->st_uid, about->st_gid) != 0 &&
        fchown(draft->file, (uid_t)-1, about->st_gid) != 0)
        draft->mode &= ~S_IRWXG | (draft->mode & S_IRWXO) << 3; /* another group gains nothing */

    static const char access_list[] = "system.posix_acl_access";
    char entries[4096];
    ssize_t size = getxattr(model, access_list, entries, sizeof entries);
    if (size > 0)
        fsetxattr(draft->file, access_list, entries, (size_t)size, 0);
    else
        fremovexattr(draft->file, access_list);
    fchmod(draft->file, draft->mode | S_IRUSR | S_IWUSR);
}

bool gsel_draft_begin(gsel_draft *draft, const char *output, const char *ending, gsel_arena *arena)
{
    *draft = (gsel_draft){.target = gsel_output_path(output, ending, arena)};
    const char *path = draft->target ? gsel_arena_printf(arena, "%s.tmp", draft->target) : NULL;
    struct stat about;
    bool exists = stat(output, &about) == 0;
    if (!path || (!exists && errno != ENOENT))
        return false;
    unlink(path);
    draft->file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (draft->file < 0)
        return false;
    draft->path = path;
    if (exists)
        copy_access(output, &about, draft);
    return true;
}

/* Some file systems cannot sync a folder; the file itself is already safe. */
static void sync_folder_of(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int folder = open(dirname(copy), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

bool gsel_draft_end(gsel_draft *draft, bool is_whole)
{
    if (!draft->path)
        return false;
    if (is_whole && draft->mode)
        fchmod(draft->file, draft->mode);
    bool placed = is_whole && fsync(draft->file) == 0 && rename(draft->path, draft->target) == 0;
    int problem = errno;
    close(draft->file);
    if (placed)
        sync_folder_of(draft->target);
    else
        unlink(draft->path);
    draft->path = NULL;
    errno = problem;
    return placed;
}
