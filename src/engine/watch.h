/* Looks after one long fit: the lock on its output, signals, progress and checkpoints. */
#ifndef GSEL_ENGINE_WATCH_H
#define GSEL_ENGINE_WATCH_H

#include "engine/progress.h"
#include "engine/session.h"
#include "fit/method.h"
#include "store/checkpoint.h"
#include "store/lock.h"

/* Starts zeroed, and must not move while open. */
typedef struct gsel_watch {
    gsel_monitor monitor; /* for the job */
    gsel_lock lock;
    gsel_checkpoint checkpoint;
    gsel_progress progress;
    double interval, next_checkpoint;
} gsel_watch;

/* Collective. Locks `output` against other writers. `identity` is text that differs between
 * different fits (data, method, settings, seed). A checkpoint of another fit is refused, or with
 * `force` discarded. Resuming may lower session->simd, so read that afterwards. */
gsel_status gsel_watch_open(gsel_watch *watch, gsel_session *session, const char *output,
                            const char *identity, bool force, gsel_error *err);

/* Ends the progress line and unlocks. `finished` says that the results are safely written, so the
 * checkpoint can go. */
void gsel_watch_close(gsel_watch *watch, bool finished);

#endif
