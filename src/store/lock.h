/* One writer per results file. The lock is the kernel's, so it dies with its process. */
#ifndef GSEL_STORE_LOCK_H
#define GSEL_STORE_LOCK_H

#include "store/output.h"

typedef struct gsel_lock {
    const char *path; /* OUTPUT.lock; NULL unless held */
    int file;
    gsel_arena arena;
} gsel_lock;

/* Bad input if another process holds it. Release it whatever the status. */
gsel_status gsel_lock_take(gsel_lock *lock, const char *output, gsel_error *err);
void gsel_lock_release(gsel_lock *lock);

#endif
