/* Runs batches of tasks on a team: one thread, several, or several ranks. */
#ifndef GSEL_ENGINE_WORKER_H
#define GSEL_ENGINE_WORKER_H

#include "engine/master.h"

typedef struct gsel_worker {
    const gsel_study *study;
    gsel_job resources;   /* the team, the instruction set, and when to stop */
    gsel_master *master;  /* NULL unless it is in this process */
    int tag;              /* tells this rank's workers apart */
    double batch_seconds; /* how long a batch should take */
} gsel_worker;

/* Works until dismissed, stopped or failed; the master learns which. Every rank of the team calls
 * this, and the team's rank 0 speaks for it. */
void gsel_worker_run(const gsel_worker *worker);

#endif
