/* A metric's mean and spread over replicates. */
#ifndef GSEL_REPORT_MOMENTS_H
#define GSEL_REPORT_MOMENTS_H

#include "study/tally.h"

/* The mean is NaN without values; sd and mcse are NaN with fewer than two. */
typedef struct gsel_moments {
    double mean, sd, mcse;
    int n;
} gsel_moments;

/* Over the replicates that have the metric. With a `baseline`, of the differences from it. */
gsel_moments gsel_metric_moments(const gsel_tally *tally, const gsel_tally *baseline, int metric);

int gsel_tasks_with_status(const gsel_tally *tally, gsel_task_status status);

#endif
