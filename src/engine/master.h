/* Takes workers' results into the journal and gives them their next tasks. Any thread may call. */
#ifndef GSEL_ENGINE_MASTER_H
#define GSEL_ENGINE_MASTER_H

#include <pthread.h>

#include "engine/queue.h"
#include "store/journal.h"

/* A worker's message is this, then journal frames or, if the worker has failed, its error's text.
 */
typedef struct gsel_delivery {
    int64_t tasks;
    double cost;        /* predicted, of those tasks */
    double budget;      /* the predicted cost wanted in the next batch */
    gsel_status status; /* any but GSEL_OK means that the worker has left */
    int wants_batch;    /* an empty batch dismisses the worker */
} gsel_delivery;

/* Borrows both. */
typedef struct gsel_master {
    gsel_queue *queue;
    const gsel_journal *journal;
    int workers;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    int workers_left;
    size_t tasks_done, tasks_synced;
    double cost_done;
    gsel_error error; /* the first; after it no task is handed out */
    bool journal_failed;
} gsel_master;

void gsel_master_init(gsel_master *master, gsel_queue *queue, const gsel_journal *journal,
                      int workers);

/* Replaces `batch` if the message asks for one. */
void gsel_master_serve(gsel_master *master, const gsel_bytes *message, gsel_bytes *batch);

/* Serves the workers on other ranks until that many have left. */
void gsel_master_serve_ranks(gsel_master *master, int workers);

/* Shows progress and syncs the journal, until all workers have left or the run must stop. */
void gsel_master_oversee(gsel_master *master);

/* Once all workers have left. A stop that came too late to matter is no error. */
gsel_status gsel_master_finish(gsel_master *master, gsel_error *err);

#endif
