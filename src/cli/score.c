#include <math.h>

#include "cli/command.h"
#include "csv/source.h"
#include "dataset/graph_file.h"
#include "report/report.h"
#include "score/metrics.h"

static const gsel_option options[] = {
    {"format", "FORMAT", .help = "text (the default), csv, markdown or latex"},
    {"pool-groups", .help =
                        "Count all groups together, as studies of profile graphs do; by default "
                        "each is scored apart and the scores are averaged"},
    {GSEL_ENCODING_OPTION},
    {0},
};

/* The truth says which vertices exist, so a mistyped name is caught. Only a table that also lists
 * absent pairs may add vertices, which are then isolated in the truth. */
static gsel_status align(gsel_graph_table *truth, gsel_graph_table *estimate, gsel_arena *arena,
                         gsel_error *err)
{
    if (estimate->lists_absent_pairs && estimate->graph.p > truth->graph.p) {
        gsel_graph order = truth->graph;
        order.p = estimate->graph.p;
        order.names = estimate->graph.names;
        if (gsel_graph_file_align(truth, &order, estimate->path, arena, err) != GSEL_OK)
            return err->code;
    }
    if (truth->graph.p < 2)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s names fewer than two vertices; name each in a row with `to` empty",
                         truth->path);
    return gsel_graph_file_align(estimate, &truth->graph, truth->path, arena, err);
}

static gsel_status score(const gsel_graph_table *truth_file, const gsel_graph_table *file,
                         bool pools_groups, double *values, gsel_error *err)
{
    gsel_truth truth = {.graph = truth_file->graph,
                        .weights = truth_file->numbers[GSEL_GRAPH_WEIGHT]};
    gsel_estimate estimate = {
        .shape = {.p = file->graph.p, .q = file->graph.q},
        .fields = {[GSEL_EDGE_PROBABILITY] = file->numbers[GSEL_GRAPH_PROBABILITY],
                   [GSEL_EDGE_SCORE] = file->numbers[GSEL_GRAPH_SCORE],
                   [GSEL_EDGE_ESTIMATE] = file->numbers[GSEL_GRAPH_WEIGHT],
                   [GSEL_EDGE_LOWER] = file->numbers[GSEL_GRAPH_LOWER],
                   [GSEL_EDGE_UPPER] = file->numbers[GSEL_GRAPH_UPPER]}};
    double *selected = gsel_estimate_add(&estimate, GSEL_EDGE_SELECTED);
    gsel_status status = gsel_arena_check(&estimate.arena, err);
    if (status == GSEL_OK) {
        for (size_t slot = 0; slot < file->graph.q * gsel_pairs(file->graph.p); slot++)
            selected[slot] = file->graph.edges[slot];
        status = gsel_metrics_score(&(gsel_scoring){.pools_groups = pools_groups}, &truth,
                                    &estimate, values, NULL, err);
    }
    gsel_estimate_free(&estimate);
    return status;
}

/* Scores alone give no selection to judge. */
static void keep_ranking_metrics(const char *path, double *values)
{
    fprintf(stderr, "%s ranks pairs but selects none; add a column `selected` for more metrics.\n",
            path);
    for (int metric = 0; metric < GSEL_COMMON_METRICS; metric++)
        if (metric <= GSEL_METRIC_PRECISION || metric == GSEL_METRIC_FALSE_EDGES ||
            metric == GSEL_METRIC_FDR)
            values[metric] = NAN;
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_format format;
    gsel_graph_table truth, estimate;
    double values[GSEL_COMMON_METRICS];
    const char *encoding = gsel_option_text(arguments, "encoding");
    if (gsel_is_standard_input(arguments->operands[0]) &&
        gsel_is_standard_input(arguments->operands[1]))
        return gsel_fail(err, GSEL_BAD_INPUT, "only one of the two files can be standard input");
    bool failed =
        gsel_format_find(gsel_option_text(arguments, "format"), &format, err) ||
        gsel_graph_file_read(arguments->operands[0], encoding, &truth, &arena, err) ||
        gsel_graph_file_check_selects(&truth, err) ||
        gsel_graph_file_read(arguments->operands[1], encoding, &estimate, &arena, err) ||
        align(&truth, &estimate, &arena, err) ||
        score(&truth, &estimate, gsel_option_given(arguments, "pool-groups"), values, err);
    if (!failed && estimate.only_ranks)
        keep_ranking_metrics(estimate.path, values);
    gsel_arena_free(&arena);
    return failed ? err->code
                  : gsel_report_metrics(format, gsel_common_metric_names, values,
                                        GSEL_COMMON_METRICS, err);
}

const gsel_command gsel_score_command = {
    .name = "score",
    .operands = "TRUTH.csv ESTIMATE.csv",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Score any program's estimate with the metrics of a study",
    .details = "Both are graph files, with the columns group,from,to. The estimate may also have "
               "`selected`, `probability` (for auc, auc_pr and brier), `estimate` (for bias and "
               "rmse), and `lower` and `upper` (for "
               "coverage and interval_width), as the table `edges` does. A `score` ranks pairs for "
               "auc, highest "
               "first, and selects none.",
    .options = options,
    .run = run,
};
