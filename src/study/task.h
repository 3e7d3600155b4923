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

#endif
