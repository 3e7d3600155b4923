/* The tables of a study. */
#ifndef GSEL_REPORT_STUDY_TABLES_H
#define GSEL_REPORT_STUDY_TABLES_H

#include "report/listing.h"
#include "store/study_results.h"
#include "study/where.h"

/* The caller sets `table` and `results`, chooses metrics, writes one table and finishes. */
typedef struct gsel_study_table {
    gsel_table table;
    gsel_study_results *results;
    int *metrics, metric_count; /* the chosen ones, as positions in the outline */
    gsel_where where;
    bool shows_mcse; /* as in gsel_report */
    gsel_tally tally;
    gsel_arena arena;
} gsel_study_table;

/* `names` are separated by commas; NULL chooses all. Every arm is chosen until `where` is added to.
 */
gsel_status gsel_study_table_choose(gsel_study_table *study, const char *names, gsel_error *err);

/* Frees everything, and returns `status` or else any failure to write. */
gsel_status gsel_study_table_finish(gsel_study_table *study, gsel_status status, gsel_error *err);

gsel_status gsel_study_table_write(gsel_study_table *study, const char *name, gsel_error *err);

#endif
