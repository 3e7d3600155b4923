#include "score/metrics.h"

#include "base/numeric.h"
#include "score/recovery.h"

const char *const gsel_common_metric_names[GSEL_COMMON_METRICS] = {
    [GSEL_METRIC_MCC] = "mcc",
    [GSEL_METRIC_F1] = "f1",
    [GSEL_METRIC_SENSITIVITY] = "sensitivity",
    [GSEL_METRIC_SPECIFICITY] = "specificity",
    [GSEL_METRIC_PRECISION] = "precision",
    [GSEL_METRIC_AUC] = "auc",
    [GSEL_METRIC_BRIER] = "brier",
    [GSEL_METRIC_FALSE_EDGES] = "false_edges",
    [GSEL_METRIC_COVERAGE] = "coverage",
    [GSEL_METRIC_FALSE_DIFFERENCE] = "false_difference",
    [GSEL_METRIC_DIFFERENCES_FOUND] = "differences_found",
    [GSEL_METRIC_FDR] = "fdr",
    [GSEL_METRIC_AUC_PR] = "auc_pr",
    [GSEL_METRIC_BIAS] = "bias",
    [GSEL_METRIC_RMSE] = "rmse",
    [GSEL_METRIC_INTERVAL_WIDTH] = "interval_width",
};

int gsel_metrics_count(const gsel_scoring *scoring)
{
    int own = 0;
    while (scoring && scoring->metrics && scoring->metrics[own])
        own++;
    return GSEL_COMMON_METRICS + own;
}

const char *gsel_metrics_name(const gsel_scoring *scoring, int metric)
{
    return metric < GSEL_COMMON_METRICS ? gsel_common_metric_names[metric]
                                        : scoring->metrics[metric - GSEL_COMMON_METRICS];
}

/* The edges of all groups, cut into the blocks that are scored apart and averaged. */
typedef struct blocks {
    const uint8_t *edges;
    size_t count, length;
} blocks;

static void score_selection(blocks truth, const double *selected, double *values)
{
    for (int metric = GSEL_METRIC_MCC; metric <= GSEL_METRIC_PRECISION; metric++)
        values[metric] = 0;
    values[GSEL_METRIC_FALSE_EDGES] = values[GSEL_METRIC_FDR] = 0;
    for (size_t start = 0; start < truth.count * truth.length; start += truth.length) {
        gsel_recovery counts =
            gsel_recovery_count(truth.edges + start, selected + start, truth.length);
        values[GSEL_METRIC_MCC] += gsel_recovery_mcc(counts);
        values[GSEL_METRIC_F1] += gsel_recovery_f1(counts);
        values[GSEL_METRIC_SENSITIVITY] += gsel_recovery_sensitivity(counts);
        values[GSEL_METRIC_SPECIFICITY] += gsel_recovery_specificity(counts);
        values[GSEL_METRIC_PRECISION] += gsel_recovery_precision(counts);
        values[GSEL_METRIC_FALSE_EDGES] += counts.false_positives;
        values[GSEL_METRIC_FDR] += gsel_recovery_fdr(counts);
    }
    values[GSEL_METRIC_FDR] /= truth.count;
    for (int metric = GSEL_METRIC_MCC; metric <= GSEL_METRIC_PRECISION; metric++)
        values[metric] /= truth.count;
}

static gsel_status score_ranking(blocks truth, const double *scores, double *values,
                                 gsel_curves *curves, gsel_error *err)
{
    double area = 0, average_precision = 0;
    for (size_t start = 0; start < truth.count * truth.length; start += truth.length) {
        gsel_roc roc;
        if (gsel_roc_find(truth.edges + start, scores + start, truth.length, &roc, err))
            return err->code;
        area += roc.area;
        average_precision += roc.average_precision;
        for (int point = 0; point < GSEL_ROC_POINTS; point++)
            curves->roc_sensitivity[point] += roc.sensitivity[point];
    }
    for (int point = 0; point < GSEL_ROC_POINTS; point++)
        curves->roc_sensitivity[point] /= truth.count;
    curves->has_roc = true;
    values[GSEL_METRIC_AUC] = area / truth.count;
    values[GSEL_METRIC_AUC_PR] = average_precision / truth.count;
    return GSEL_OK;
}

static double score_probabilities(const uint8_t *edges, const double *probabilities, size_t count,
                                  gsel_curves *curves)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double probability = probabilities[i], place = probability * GSEL_CALIBRATION_BINS;
        int bin = (int)GSEL_MIN(GSEL_MAX(place, 0), GSEL_CALIBRATION_BINS - 1);
        curves->calibration[bin]++;
        curves->calibration[GSEL_CALIBRATION_BINS + bin] += edges[i];
        curves->calibration[2 * GSEL_CALIBRATION_BINS + bin] += probability;
        squares += (probability - edges[i]) * (probability - edges[i]);
    }
    for (size_t i = 0; i < GSEL_COUNT(curves->calibration); i++)
        curves->calibration[i] /= (double)count;
    curves->has_calibration = true;
    return squares / count;
}

static double coverage(const double *weights, const double *lower, const double *upper,
                       size_t count)
{
    size_t nonzero = 0, covered = 0;
    for (size_t i = 0; i < count; i++) {
        nonzero += weights[i] != 0;
        covered += weights[i] != 0 && lower[i] <= weights[i] && weights[i] <= upper[i];
    }
    return gsel_share(covered, nonzero);
}

static void score_weights(const double *weights, double *const *fields, size_t count,
                          double *values)
{
    const double *estimates = fields[GSEL_EDGE_ESTIMATE];
    const double *lower = fields[GSEL_EDGE_LOWER], *upper = fields[GSEL_EDGE_UPPER];
    double nonzero = 0, errors = 0, squares = 0, widths = 0;
    for (size_t i = 0; i < count; i++) {
        if (weights[i] == 0)
            continue;
        double error = estimates ? estimates[i] - weights[i] : 0;
        nonzero++;
        errors += weights[i] > 0 ? error : -error;
        squares += error * error;
        widths += lower && upper ? upper[i] - lower[i] : 0;
    }
    nonzero = fmax(nonzero, 1);
    if (estimates) {
        values[GSEL_METRIC_BIAS] = errors / nonzero;
        values[GSEL_METRIC_RMSE] = sqrt(squares / nonzero);
    }
    if (lower && upper)
        values[GSEL_METRIC_INTERVAL_WIDTH] = widths / nonzero;
}

static void score_differences(const gsel_truth *truth, const double *selected, double *values)
{
    size_t pairs = gsel_pairs(truth->graph.p), unequal = 0, found = 0, invented = 0;
    for (int a = 0; a < truth->graph.q; a++)
        for (int b = a + 1; b < truth->graph.q; b++, selected += pairs)
            for (size_t pair = 0; pair < pairs; pair++) {
                bool differ = truth->weights[a * pairs + pair] != truth->weights[b * pairs + pair];
                unequal += differ;
                found += differ && selected[pair] > 0;
                invented += !differ && selected[pair] > 0;
            }
    values[GSEL_METRIC_FALSE_DIFFERENCE] = invented > 0;
    values[GSEL_METRIC_DIFFERENCES_FOUND] = gsel_share(found, unequal);
}

gsel_status gsel_metrics_score(const gsel_scoring *scoring, const gsel_truth *truth,
                               const gsel_estimate *estimate, double *values, gsel_curves *curves,
                               gsel_error *err)
{
    gsel_curves unwanted;
    curves = curves ? curves : &unwanted;
    *curves = (gsel_curves){0};
    for (int metric = gsel_metrics_count(scoring) - 1; metric >= 0; metric--)
        values[metric] = NAN;

    const gsel_graph *graph = &truth->graph;
    size_t slots = graph->q * gsel_pairs(graph->p);
    size_t count = scoring && scoring->pools_groups ? 1 : graph->q;
    blocks edges = {graph->edges, count, slots / count};
    double *const *fields = estimate->fields;
    const double *probabilities = fields[GSEL_EDGE_PROBABILITY];

    if (fields[GSEL_EDGE_SELECTED])
        score_selection(edges, fields[GSEL_EDGE_SELECTED], values);
    if (probabilities)
        values[GSEL_METRIC_BRIER] = score_probabilities(graph->edges, probabilities, slots, curves);
    if (truth->weights && fields[GSEL_EDGE_LOWER] && fields[GSEL_EDGE_UPPER])
        values[GSEL_METRIC_COVERAGE] =
            coverage(truth->weights, fields[GSEL_EDGE_LOWER], fields[GSEL_EDGE_UPPER], slots);
    if (truth->weights)
        score_weights(truth->weights, fields, slots, values);
    if (truth->weights && graph->q > 1 && fields[GSEL_DIFFERENCE_SELECTED])
        score_differences(truth, fields[GSEL_DIFFERENCE_SELECTED], values);
    if (scoring && scoring->score && fields[GSEL_EDGE_SELECTED])
        scoring->score(truth, estimate, values + GSEL_COMMON_METRICS);

    const double *scores = probabilities ? probabilities : fields[GSEL_EDGE_SCORE];
    return scores ? score_ranking(edges, scores, values, curves, err) : GSEL_OK;
}
