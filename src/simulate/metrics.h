/* Scores an estimate against the truth. graph/recovery.h and graph/roc.h say what 0/0 gives. */
#ifndef GSEL_SIMULATE_METRICS_H
#define GSEL_SIMULATE_METRICS_H

#include "graph/roc.h"
#include "simulate/simulator.h"

typedef enum gsel_metric {
    /* Per group and then averaged, unless the simulator pools groups. */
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
    GSEL_COMMON_METRICS
} gsel_metric;

enum { GSEL_MAX_METRICS = 32, GSEL_CALIBRATION_BINS = 10 };

/* Only doubles, and all of them sums, so that replicates add up element by element. */
typedef struct gsel_curves {
    double roc_count;                        /* 1, or 0 if the method has no ranking */
    double roc_sensitivity[GSEL_ROC_POINTS]; /* at gsel_roc_rate(point) */
    /* By decile of edge probability: pairs, true edges among them, and their total probability. */
    double bin_pairs[GSEL_CALIBRATION_BINS], bin_edges[GSEL_CALIBRATION_BINS];
    double bin_probability[GSEL_CALIBRATION_BINS];
} gsel_curves;

/* The common metrics, then the simulator's own. Everywhere here `simulator` may be NULL. */
int gsel_metrics_count(const gsel_simulator *simulator);
const char *gsel_metrics_name(const gsel_simulator *simulator, int metric);

/* Fills values[gsel_metrics_count] and, unless it is NULL, `curves`. A value is NaN only where the
 * estimate or the truth lacks what it needs. The two have the same variables and groups. */
gsel_status gsel_metrics_score(const gsel_simulator *simulator, const gsel_truth *truth,
                               const gsel_estimate *estimate, double *values, gsel_curves *curves,
                               gsel_error *err);

#endif
