#include "store/lock.h"

#include <errno.h>
#include <fcntl.h>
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
    struct stat about;
    if (!*output || (stat(output, &about) == 0 && !S_ISREG(about.st_mode)))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "'%s' is not an ordinary file; name one, such as results.h5", output);
    const char *path = gsel_output_path(output, ".lock", &lock->arena);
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
