/* The tables of a results file. */
#ifndef GSEL_REPORT_REPORT_H
#define GSEL_REPORT_REPORT_H

#include "report/table.h"
#include "store/fit_file.h"
#include "store/study_results.h"

typedef struct gsel_report {
    FILE *out;
    gsel_format format;
    const char *table;             /* NULL for the default */
    const char *metrics;           /* names separated by commas; NULL for all */
    const char *const *conditions; /* of --where, ending with NULL */
    int digits;                    /* as in gsel_table */
    bool shows_mcse;               /* beside each mean of a summary, in place of the sd */
    bool empty;                    /* set if the table had no rows */
} gsel_report;

gsel_status gsel_report_fit(gsel_report *report, const gsel_fit_record *fit, gsel_error *err);
gsel_status gsel_report_study(gsel_report *report, gsel_study_results *results, gsel_error *err);

/* Prints those of one estimate's metrics that apply to it. */
gsel_status gsel_report_metrics(gsel_format format, const char *const *names, const double *values,
                                int count, gsel_error *err);

#endif
