/* Scores an estimate against the truth. recovery.h and roc.h say what 0/0 gives. */
#ifndef GSEL_SCORE_METRICS_H
#define GSEL_SCORE_METRICS_H

#include "fit/estimate.h"
#include "score/roc.h"
#include "score/truth.h"

typedef enum gsel_metric {
    /* Per group and then averaged, unless the model pools groups. */
    GSEL_METRIC_MCC,
    GSEL_METRIC_F1,
    GSEL_METRIC_SENSITIVITY,
    GSEL_METRIC_SPECIFICITY,
    GSEL_METRIC_PRECISION,
    GSEL_METRIC_AUC,   /* ranks by probability, or else by score */
    GSEL_METRIC_BRIER, /* needs probabilities */
    /* Over the whole data set. All but the first need true weights. */
    GSEL_METRIC_FALSE_EDGES,
    GSEL_METRIC_COVERAGE,          /* the share of nonzero weights inside their intervals */
    GSEL_METRIC_FALSE_DIFFERENCE,  /* 1 if any two equal weights were said to differ */
    GSEL_METRIC_DIFFERENCES_FOUND, /* the share of unequal weights that were */
    /* Per group, like the first. */
    GSEL_METRIC_FDR,
    GSEL_METRIC_AUC_PR,
    /* Over the nonzero weights of all groups; 0 if there is none. */
    GSEL_METRIC_BIAS, /* in the direction of the weight's sign, so shrinkage is negative */
    GSEL_METRIC_RMSE,
    GSEL_METRIC_INTERVAL_WIDTH,
    GSEL_COMMON_METRICS
} gsel_metric;

extern const char *const gsel_common_metric_names[GSEL_COMMON_METRICS];

enum { GSEL_MAX_METRICS = 32, GSEL_CALIBRATION_PARTS = 3, GSEL_CALIBRATION_BINS = 10 };

typedef struct gsel_curves {
    bool has_roc, has_calibration; /* whether the method ranks pairs, and gives probabilities */
    double roc_sensitivity[GSEL_ROC_POINTS]; /* at gsel_roc_rate(point) */
    /* By decile of edge probability: pairs, true edges among them, and their total probability,
     * each divided by the number of all pairs. */
    double calibration[GSEL_CALIBRATION_PARTS * GSEL_CALIBRATION_BINS];
} gsel_curves;

/* How a model of the data is scored. */
typedef struct gsel_scoring {
    bool pools_groups; /* the common metrics count all groups together, not one by one */

    /* Metrics beyond the common ones, ending with NULL; both may be NULL. `values` starts as NaN,
     * which stays where a metric does not apply to the method. */
    const char *const *metrics;
    void (*score)(const gsel_truth *truth, const gsel_estimate *estimate, double *values);
} gsel_scoring;

/* The common metrics, then the model's own. Everywhere here `scoring` may be NULL. */
int gsel_metrics_count(const gsel_scoring *scoring);
const char *gsel_metrics_name(const gsel_scoring *scoring, int metric);

/* Fills values[gsel_metrics_count] and, unless it is NULL, `curves`. A value is NaN only where the
 * estimate or the truth lacks what it needs. The two have the same variables and groups. */
gsel_status gsel_metrics_score(const gsel_scoring *scoring, const gsel_truth *truth,
                               const gsel_estimate *estimate, double *values, gsel_curves *curves,
                               gsel_error *err);

#endif
