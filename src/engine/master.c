#include "engine/master.h"

#include <math.h>

#include "base/clock.h"
#include "engine/comm.h"
#include "engine/progress.h"
#include "engine/signals.h"

typedef enum outcome { NO_REPLY, BATCH, DISMISSAL, RESIGNATION } outcome;

static const double sync_seconds = 1;
static const long tick_nanoseconds = 50000000;

void gsel_master_init(gsel_master *master, gsel_queue *queue, const gsel_journal *journal,
                      int workers)
{
    *master = (gsel_master){.queue = queue,
                            .journal = journal,
                            .workers = workers,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER,
                            .workers_left = workers,
                            .tasks_done = queue->tasks - queue->tasks_left,
                            .cost_done = queue->cost - queue->cost_left};
}

/* Under the lock. A real failure takes the place of a request to stop. */
static void halt(gsel_master *master, gsel_status status, const char *message, int length)
{
    if (master->error.code == GSEL_OK || master->error.code == GSEL_STOPPED)
        gsel_fail(&master->error, status, "%.*s", length, message);
    pthread_cond_signal(&master->changed);
}

static void halt_for_journal(gsel_master *master, const gsel_error *err)
{
    master->journal_failed = true;
    halt(master, err->code, err->message, sizeof err->message);
}

static void keep_results(gsel_master *master, const gsel_delivery *delivery, gsel_cursor frames)
{
    gsel_error err;
    if (master->journal_failed)
        return;
    if (gsel_journal_append(master->journal, frames.next, frames.left, &err) != GSEL_OK) {
        halt_for_journal(master, &err);
        return;
    }
    master->tasks_done += (size_t)delivery->tasks;
    master->cost_done += delivery->cost;
}

static outcome hand_out(gsel_master *master, double budget, gsel_bytes *batch)
{
    /* Batches shrink towards the end, so that the workers finish together. */
    double fair_share = master->queue->cost_left / (2.0 * master->workers);
    batch->size = 0;
    if (master->error.code == GSEL_OK)
        gsel_queue_next(master->queue, fmin(budget, fair_share), batch);
    if (batch->failed)
        halt(master, GSEL_NO_MEMORY, "out of memory", sizeof "out of memory");
    return batch->size > 0 ? BATCH : DISMISSAL;
}

static outcome serve(gsel_master *master, const gsel_bytes *message, gsel_bytes *batch)
{
    gsel_delivery delivery;
    gsel_cursor rest = gsel_cursor_of(message);
    gsel_cursor_get(&rest, &delivery, sizeof delivery);
    outcome reply = RESIGNATION;

    pthread_mutex_lock(&master->lock);
    if (delivery.status == GSEL_OK) {
        keep_results(master, &delivery, rest);
        reply = delivery.wants_batch ? hand_out(master, delivery.budget, batch) : NO_REPLY;
    } else {
        halt(master, delivery.status, (const char *)rest.next, (int)rest.left);
    }
    if ((reply == DISMISSAL || reply == RESIGNATION) && --master->workers_left == 0)
        pthread_cond_signal(&master->changed);
    pthread_mutex_unlock(&master->lock);
    return reply;
}

void gsel_master_serve(gsel_master *master, const gsel_bytes *message, gsel_bytes *batch)
{
    serve(master, message, batch);
}

void gsel_master_serve_ranks(gsel_master *master, int workers)
{
    gsel_bytes message = {0}, batch = {0};
    for (int left = workers; left > 0;) {
        gsel_envelope sender = gsel_comm_receive((gsel_envelope){GSEL_ANY, GSEL_ANY}, &message);
        outcome reply = serve(master, &message, &batch);
        if (reply == BATCH || reply == DISMISSAL)
            gsel_comm_send(sender, &batch);
        left -= reply == DISMISSAL || reply == RESIGNATION;
    }
    gsel_bytes_free(&message);
    gsel_bytes_free(&batch);
}

/* Under the lock, which it gives up while the disk works. */
static void sync_journal(gsel_master *master)
{
    if (master->tasks_synced == master->tasks_done)
        return;
    master->tasks_synced = master->tasks_done;
    gsel_error err;
    pthread_mutex_unlock(&master->lock);
    gsel_status status = gsel_journal_sync(master->journal, &err);
    pthread_mutex_lock(&master->lock);
    if (status != GSEL_OK)
        halt_for_journal(master, &err);
}

/* Under the lock, which it gives up while it prints. */
static void show_progress(gsel_master *master, gsel_progress *progress)
{
    char detail[64];
    snprintf(detail, sizeof detail, "%zu of %zu tasks", master->tasks_done, master->queue->tasks);
    double fraction = master->cost_done / master->queue->cost;
    pthread_mutex_unlock(&master->lock);
    gsel_progress_show(progress, fraction, detail);
    pthread_mutex_lock(&master->lock);
}

static void wait_one_tick(gsel_master *master)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + tick_nanoseconds) / 1000000000;
    until.tv_nsec = (until.tv_nsec + tick_nanoseconds) % 1000000000;
    pthread_cond_timedwait(&master->changed, &master->lock, &until);
}

void gsel_master_oversee(gsel_master *master)
{
    gsel_progress progress = gsel_progress_start();
    double next_sync = gsel_clock() + sync_seconds;
    pthread_mutex_lock(&master->lock);
    while (true) {
        show_progress(master, &progress);
        if (gsel_clock() >= next_sync) {
            next_sync = gsel_clock() + sync_seconds;
            sync_journal(master);
        }
        if (gsel_signals_want_stop(NULL))
            halt(master, GSEL_STOPPED, "", 0);
        if (master->workers_left == 0 || master->error.code != GSEL_OK)
            break;
        wait_one_tick(master);
    }
    pthread_mutex_unlock(&master->lock);
    gsel_progress_end(&progress);
}

gsel_status gsel_master_finish(gsel_master *master, gsel_error *err)
{
    size_t done = master->tasks_done, tasks = master->queue->tasks;
    if (done == tasks && !master->journal_failed)
        return GSEL_OK;
    pthread_mutex_lock(&master->lock);
    sync_journal(master);
    pthread_mutex_unlock(&master->lock);
    const gsel_error *cause = &master->error;
    return gsel_fail(
        err, cause->code,
        "%s\n%zu of %zu tasks are saved, partly in %s; run the same command to resume.",
        cause->code == GSEL_STOPPED ? "stopped by a signal" : cause->message, done, tasks,
        master->journal->path);
}
