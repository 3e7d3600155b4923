/* The results of one arm: each replicate's status and metrics, and sums of estimates over the
 * replicates that succeeded. Sums are integers, so no order of adding changes them. */
#ifndef GSEL_STUDY_TALLY_H
#define GSEL_STUDY_TALLY_H

#include "fit/estimate.h"
#include "study/outline.h"

typedef enum gsel_task_status {
    GSEL_TASK_PENDING,
    GSEL_TASK_OK,
    GSEL_TASK_FAILED
} gsel_task_status;

/* What is averaged: any gsel_field but scores, Bayes factors and traces, and these. */
enum {
    GSEL_TRUE_EDGE = GSEL_FIELDS, /* [group][pair] */
    GSEL_TRUE_WEIGHT,             /* [group][pair] */
    GSEL_TRUE_VERTEX,             /* [variable] */
    GSEL_TRUE_PREDICTOR,          /* [covariate] */
    GSEL_ROC_CURVE,               /* sensitivity at each gsel_roc_rate */
    GSEL_CALIBRATION,             /* as in gsel_curves */
    GSEL_SERIES
};

typedef struct gsel_series_layout {
    const char *path;    /* NULL for a field that studies do not keep */
    const char *axes[2]; /* names; the second may be NULL, with length 1 */
    size_t lengths[2];
} gsel_series_layout;

gsel_series_layout gsel_series_layout_of(int series, const gsel_shape *shape);

typedef struct gsel_series {
    size_t length, width; /* in all, and along the last axis */
    int count;            /* replicates in the sums; 0 if the method does not give this series */
    int64_t *sums;        /* [length] */
    float *estimates;     /* [replicates][length] with GSEL_STORE_ESTIMATES, NaN where absent */
} gsel_series;

/* Starts zeroed, and may be filled again and again. */
typedef struct gsel_tally {
    size_t arm;
    int replicates, first, step; /* place i holds replicate first + i * step */
    uint8_t *status;             /* [replicates], each a gsel_task_status */
    const char **reasons;        /* [replicates]; NULL unless failed */
    double *metrics; /* [metrics][replicates]; NaN if pending, failed or not applicable */
    gsel_series series[GSEL_SERIES];
    gsel_arena arena;
} gsel_tally;

/* Sums are in these units. A value that is missing, or too large to sum, spoils its sum for good.
 */
#define GSEL_SUM_UNITS 1e9
#define GSEL_SPOILED_SUM INT64_MIN

int64_t gsel_sum_of(double value);
int64_t gsel_sum_add(int64_t a, int64_t b);

/* The mean over replicates; NaN if there is none, or any replicate lacked the value. */
double gsel_series_mean(const gsel_series *series, size_t index);

/* Empties the tally and gives it one place for each task. */
gsel_status gsel_tally_reset(gsel_tally *tally, const gsel_outline *outline, gsel_tasks tasks,
                             gsel_error *err);

/* Where a replicate that the tally covers is kept. */
static inline size_t gsel_tally_place(const gsel_tally *tally, int replicate)
{
    return (size_t)((replicate - tally->first) / tally->step);
}

/* The series, with room for its sums and, if asked, its estimates; NULL if memory ran out. */
gsel_series *gsel_tally_series(gsel_tally *tally, const gsel_outline *outline, int series,
                               bool with_estimates);

/* One metric of every place; NULL if no task has a value for it. */
const double *gsel_tally_metric(const gsel_tally *tally, int metric);

void gsel_tally_free(gsel_tally *tally);

#endif
