/* The tasks still to do, costly arms first, handed out in batches. Costs are predicted seconds. */
#ifndef GSEL_ENGINE_QUEUE_H
#define GSEL_ENGINE_QUEUE_H

#include "base/bytes.h"
#include "study/ledger.h"
#include "study/study.h"

/* Long enough to hide the wait for the next batch, and short enough to lose without regret. */
#define GSEL_BATCH_SECONDS 0.1

/* A batch is an array of these. */
typedef struct gsel_assignment {
    gsel_tasks tasks;
    double cost; /* of each */
} gsel_assignment;

/* Borrows the outline and the ledger. */
typedef struct gsel_queue {
    const gsel_outline *outline;
    const gsel_ledger *ledger;
    /* An outside generator should run once for all methods, so then a batch is one data set's
     * tasks, arms keep their order, and the next two count designs and replicates. */
    bool by_data_set;
    struct gsel_costed_arm *order;
    size_t position; /* in `order` */
    int place;       /* among that arm's tasks */
    size_t tasks, tasks_left;
    double cost, cost_left; /* "left" is neither done earlier nor yet handed out */
} gsel_queue;

/* `ledger` is NULL if nothing is done. */
gsel_status gsel_queue_init(gsel_queue *queue, const gsel_study *study, const gsel_ledger *ledger,
                            gsel_arena *arena, gsel_error *err);

/* Adds at least one task to the batch, unless none is left, and more while they fit the budget. */
void gsel_queue_next(gsel_queue *queue, double budget, gsel_bytes *batch);

#endif
