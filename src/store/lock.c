#include "store/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* In seconds. A holder is dead once it has been watched in silence for PATIENCE, or if the file's
 * time is LONG_DEAD behind our clock, which leaves room for clocks that differ. */
enum { BEAT = 1, PATIENCE = 20, LONG_DEAD = 600 };

typedef enum kernel_lock { GRANTED, TAKEN, UNSUPPORTED } kernel_lock;

/* Cray's DVS, for one, refuses flock and takes fcntl's locks. */
static kernel_lock ask_the_kernel(int file)
{
    if (flock(file, LOCK_EX | LOCK_NB) == 0)
        return GRANTED;
    if (errno == EWOULDBLOCK)
        return TAKEN;
    if (fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return GRANTED;
    return errno == EAGAIN || errno == EACCES ? TAKEN : UNSUPPORTED;
}

static bool is_still_at(int file, const char *path)
{
    struct stat held, named;
    return fstat(file, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

/* Zeroes if nobody has signed. A network file system shows others' writes on a fresh open. */
static gsel_lock_holder holder_of(const char *path)
{
    gsel_lock_holder holder = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0 && read(file, &holder, sizeof holder) != sizeof holder)
        holder = (gsel_lock_holder){0};
    if (file >= 0)
        close(file);
    return holder;
}

static bool is_same_host(const gsel_lock_holder *one, const gsel_lock_holder *other)
{
    return strncmp(one->host, other->host, sizeof one->host) == 0;
}

static bool is_signed_by_another(const gsel_lock *lock, const char *path)
{
    gsel_lock_holder holder = holder_of(path);
    return holder.process != 0 &&
           (holder.process != lock->self.process || !is_same_host(&holder, &lock->self));
}

/* A full disk is left for the results to report. */
static bool sign(gsel_lock *lock)
{
    lock->self.beats++;
    return pwrite(lock->file, &lock->self, sizeof lock->self, 0) == sizeof lock->self;
}

static void sign_for_other_nodes(gsel_lock *lock)
{
    if (sign(lock))
        fdatasync(lock->file);
}

static void *beat(void *context)
{
    gsel_lock *lock = context;
    while (true) {
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += BEAT;
        if (sem_timedwait(&lock->released, &next) == 0)
            return NULL;
        if (is_signed_by_another(lock, lock->path)) {
            fprintf(stderr, "graphsel: another graphsel has taken over %s\n", lock->path);
            _Exit(1);
        }
        sign_for_other_nodes(lock);
    }
}

static bool holder_is_alive(int file, const char *path)
{
    struct stat about;
    if (fstat(file, &about) == 0 && time(NULL) - about.st_mtime > LONG_DEAD)
        return false;
    gsel_lock_holder before = holder_of(path);
    for (int waited = 0; waited < PATIENCE; waited += BEAT) {
        sleep(BEAT);
        gsel_lock_holder now = holder_of(path);
        if (memcmp(&before, &now, sizeof now) != 0)
            return true;
    }
    return false;
}

/* Whether the open file is now ours. */
static bool claim(gsel_lock *lock, const char *path, bool created)
{
    kernel_lock answer = ask_the_kernel(lock->file);
    if (answer == TAKEN)
        return false;
    gsel_lock_holder last = holder_of(path);
    if (created || (answer == GRANTED && is_same_host(&last, &lock->self))) {
        sign(lock);
        return true;
    }
    if (holder_is_alive(lock->file, path))
        return false;
    /* Of several who found it dead together, the last to sign wins. */
    sign_for_other_nodes(lock);
    sleep(BEAT);
    return !is_signed_by_another(lock, path);
}

static gsel_status start_beating(gsel_lock *lock, const char *path, gsel_error *err)
{
    lock->path = path;
    sem_init(&lock->released, 0, 0);
    if (pthread_create(&lock->heart, NULL, beat, lock) == 0)
        return GSEL_OK;
    lock->path = NULL;
    unlink(path);
    close(lock->file);
    return gsel_fail(err, GSEL_NO_MEMORY, "cannot start a thread to keep %s", path);
}

gsel_status gsel_lock_take(gsel_lock *lock, const char *output, gsel_error *err)
{
    *lock = (gsel_lock){.self.process = getpid()};
    gethostname(lock->self.host, sizeof lock->self.host - 1);
    struct stat about;
    if (!*output || (stat(output, &about) == 0 && !S_ISREG(about.st_mode)))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "'%s' is not an ordinary file; name one, such as results.h5", output);
    const char *path = gsel_output_path(output, ".lock", &lock->arena);
    if (!path)
        return gsel_arena_check(&lock->arena, err);

    /* The last holder removes the file as it leaves, perhaps while we look at it. */
    while (true) {
        lock->file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        bool created = lock->file >= 0;
        if (!created && errno == EEXIST)
            lock->file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (lock->file < 0)
            return gsel_fail(err, errno == ENOENT ? GSEL_BAD_INPUT : GSEL_IO_FAILED,
                             "cannot write %s: %s", output,
                             errno == ENOENT ? "its folder does not exist" : strerror(errno));
        bool claimed = claim(lock, path, created), is_current = is_still_at(lock->file, path);
        if (claimed && is_current)
            return start_beating(lock, path, err);
        close(lock->file);
        if (is_current)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "%s is locked: another graphsel is writing it; wait for that one to "
                             "end, or choose another output",
                             output);
    }
}

void gsel_lock_release(gsel_lock *lock)
{
    if (lock->path) {
        sem_post(&lock->released);
        pthread_join(lock->heart, NULL);
        sem_destroy(&lock->released);
        unlink(lock->path);
        close(lock->file);
    }
    gsel_arena_free(&lock->arena);
    *lock = (gsel_lock){0};
}
