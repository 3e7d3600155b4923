#include <string.h>

#include "cli/command.h"
#include "report/report.h"
#include "report/summary.h"
#include "store/h5.h"

static gsel_status report_fit(gsel_report *report, const char *path, gsel_error *err)
{
    gsel_fit_record fit;
    gsel_status status = gsel_fit_file_read(path, &fit, err);
    if (status == GSEL_OK)
        status = gsel_report_fit(report, &fit, err);
    if (status == GSEL_OK && report->empty)
        fprintf(stderr, "The table is empty: this method does not give it for these data.\n");
    gsel_estimate_free(&fit.estimate);
    return status;
}

static gsel_status report_study(gsel_report *report, const char *path, gsel_error *err)
{
    gsel_study_results results = {0};
    gsel_status status = gsel_study_results_open(&results, path, err);
    if (status == GSEL_OK)
        status = gsel_report_study(report, &results, err);
    if (status == GSEL_OK && report->empty)
        fprintf(stderr, "The table is empty: no finished task has a row in it.\n");
    /* Remarks go with whatever people read, but would spoil a table that a program reads. */
    bool is_summary = !report->table || strcmp(report->table, "summary") == 0;
    bool is_for_people =
        report->format == GSEL_FORMAT_TEXT ? is_summary : report->format != GSEL_FORMAT_CSV;
    if (status == GSEL_OK)
        status = is_for_people ? gsel_study_remarks(stdout, report->format, &results, err)
                               : gsel_study_remarks(stderr, GSEL_FORMAT_TEXT, &results, err);
    gsel_study_results_close(&results);
    return status;
}

static gsel_status read_style(const gsel_arguments *arguments, gsel_report *report, gsel_error *err)
{
    int spread = 0;
    if (gsel_format_find(gsel_option_text(arguments, "format"), &report->format, err) ||
        gsel_option_integer(arguments, "digits", 1, GSEL_MAX_DIGITS, &report->digits, err) ||
        gsel_option_choice(arguments, "spread", "sd, mcse", &spread, err))
        return err->code;
    report->shows_mcse = spread;
    if (report->digits && report->format == GSEL_FORMAT_CSV)
        return gsel_fail(err, GSEL_BAD_INPUT, "CSV always has full precision; leave out --digits");
    return GSEL_OK;
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    const char *path = arguments->operands[0];
    gsel_report report = {.out = stdout,
                          .table = gsel_option_text(arguments, "table"),
                          .metrics = gsel_option_text(arguments, "metrics")};
    gsel_arena arena = {0};
    const char **conditions = GSEL_NEW(&arena, const char *, arguments->given_count + 1);
    for (int use = 0; conditions && gsel_option_use(arguments, "where", use); use++)
        conditions[use] = gsel_option_use(arguments, "where", use);
    report.conditions = conditions;
    gsel_h5_kind kind;
    bool failed = gsel_arena_check(&arena, err) || read_style(arguments, &report, err) ||
                  gsel_h5_kind_of(path, &kind, err) ||
                  (kind == GSEL_H5_FIT ? report_fit : report_study)(&report, path, err);
    gsel_arena_free(&arena);
    return failed ? err->code : GSEL_OK;
}

const gsel_command gsel_report_command = {
    .name = "report",
    .operands = "OUT.h5",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print a table of a fit or a study",
    .details =
        "Both have the tables summary, edges, differences, links, vertices, predictors, "
        "effects, directions, best-edges, best-predictors and diagnostics. A fit also has "
        "columns, comparisons, factors, centrality, centrality-differences, checks, "
        "sensitivity, draws, likelihood and counts. A study has replicates, paired, failures, roc "
        "and calibration, and may still be running. The results of `power` have power and "
        "power-curve.",
    .options =
        (const gsel_option[]){
            {.name = "table",
             .value = "NAME",
             .help = "the table; by default edges for a fit, summary for a study"},
            {.name = "format",
             .value = "FORMAT",
             .help = "text (the default), csv, markdown or latex"},
            {.name = "metrics",
             .value = "A,B,..",
             .help = "only these metrics of a study, such as mcc,f1"},
            {.name = "where",
             .value = "KEY=VALUE",
             .repeats = true,
             .help = "only this method or swept value of a study, such as method=bal; repeat a key "
                     "for several"},
            {.name = "digits", .value = "N", .help = "decimal places, from 1 to 6"},
            {.name = "spread",
             .value = "NAME",
             .help = "what follows each mean of a study's summary: sd (the default) or mcse"},
            {0}},
    .run = run,
};
