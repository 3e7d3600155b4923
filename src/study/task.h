/* One task: draw a data set, fit it and score the estimate. */
#ifndef GSEL_STUDY_TASK_H
#define GSEL_STUDY_TASK_H

#include "study/study.h"
#include "study/tally.h"

/* The simulator's metrics, then `converged` and `seconds`. */
const char **gsel_task_metric_names(const gsel_scoring *scoring, int *count, gsel_arena *arena);

/* Runs the task at one place of the tally, which is filled on the team's rank 0. Of `resources`,
 * only the team, the instruction set and the monitor are used. A task that fails on its data is
 * recorded as such and is not an error. All ranks return the same status. */
gsel_status gsel_task_run(const gsel_study *study, const gsel_job *resources, gsel_tally *tally,
                          int place, gsel_error *err);

/* What a task drew and fitted. Starts zeroed, and must not move. */
typedef struct gsel_task {
    gsel_study_method arm;
    gsel_truth truth;
    gsel_data data;
    gsel_job job;
    gsel_estimate estimate;
} gsel_task;

/* The same, for a caller that wants those, and frees them whatever the status. Here `resources` may
 * also ask for weights. */
gsel_status gsel_task_run_and_keep(const gsel_study *study, const gsel_job *resources,
                                   gsel_tally *tally, int place, gsel_task *task, gsel_error *err);
void gsel_task_free(gsel_task *task);

#endif
