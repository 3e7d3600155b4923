/* One writer per results file.
 *
 * The kernel's lock dies with its process, but some file systems refuse it, and on others it holds
 * on one node only. So the holder also writes its name in the lock file, with a count that rises
 * every second, and a newcomer who cannot trust the kernel's lock watches that count. */
#ifndef GSEL_STORE_LOCK_H
#define GSEL_STORE_LOCK_H

#include <pthread.h>
#include <semaphore.h>

#include "store/output.h"

typedef struct gsel_lock_holder {
    int64_t process, beats;
    char host[72];
} gsel_lock_holder;

/* It must not move while it is held. */
typedef struct gsel_lock {
    const char *path; /* OUTPUT.lock; NULL unless held */
    int file;
    gsel_lock_holder self;
    pthread_t heart;
    sem_t released;
    gsel_arena arena;
} gsel_lock;

/* Bad input if another process holds it. Release it whatever the status. A process that stands
 * still for so long that another takes its lock over exits as soon as it wakes. */
gsel_status gsel_lock_take(gsel_lock *lock, const char *output, gsel_error *err);
void gsel_lock_release(gsel_lock *lock);

#endif
