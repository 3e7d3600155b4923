#include "io/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_still_at(int file, const char *path)
{
    struct stat held, named;
    return fstat(file, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

gsel_status gsel_lock_take(gsel_lock *lock, const char *output, gsel_error *err)
{
    *lock = (gsel_lock){0};
    const char *path = gsel_arena_printf(&lock->arena, "%s.lock", output);
    if (!path)
        return gsel_arena_check(&lock->arena, err);

    /* The last holder removes the file as it leaves, perhaps between our open and our lock. */
    while (!lock->path) {
        lock->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock->file < 0)
            return gsel_fail(err, errno == ENOENT ? GSEL_BAD_INPUT : GSEL_IO_FAILED,
                             "cannot write %s: %s", output,
                             errno == ENOENT ? "its folder does not exist" : strerror(errno));
        int problem = flock(lock->file, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
        if (!problem && is_still_at(lock->file, path))
            lock->path = path;
        else
            close(lock->file);
        if (problem == EWOULDBLOCK)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "%s is locked: another graphsel is writing it; wait for that one to "
                             "end, or choose another output",
                             output);
        if (problem)
            return gsel_fail(err, GSEL_IO_FAILED,
                             "cannot lock %s: %s; write to a file system that supports flock", path,
                             strerror(problem));
    }
    return GSEL_OK;
}

void gsel_lock_release(gsel_lock *lock)
{
    if (lock->path) {
        unlink(lock->path);
        close(lock->file);
    }
    gsel_arena_free(&lock->arena);
    *lock = (gsel_lock){0};
}

gsel_status gsel_output_spares(const char *output, const char *input, gsel_error *err)
{
    static const char *const endings[] = {
        "", ".tmp", ".lock", ".journal", ".checkpoint", ".checkpoint.tmp", NULL};
    struct stat read, written;
    for (const char *const *ending = endings; input && *ending; ending++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", output, *ending);
        if (stat(input, &read) == 0 && stat(path, &written) == 0 && read.st_dev == written.st_dev &&
            read.st_ino == written.st_ino)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "-o %s would overwrite the input %s; choose another name", output,
                             input);
    }
    return GSEL_OK;
}
