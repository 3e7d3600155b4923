/* What `fit` and `run` print when they end. */
#ifndef GSEL_REPORT_SUMMARY_H
#define GSEL_REPORT_SUMMARY_H

#include "report/table.h"
#include "store/fit_file.h"
#include "store/study_results.h"

/* What was read, the strongest edges, the differences, and whether to trust them. Not as CSV. */
gsel_status gsel_fit_summary(FILE *out, gsel_format format, const gsel_fit_record *fit,
                             gsel_error *err);

/* MCC and F1 of the study at `path` by method and cell, with any tasks failed or still to run. */
gsel_status gsel_study_summary(FILE *out, const char *path, gsel_error *err);

/* Says if the results are only a shard, are unfinished, hold failed or unconverged fits, or come
 * from other revisions than this build's. Each remark is a paragraph in the format; not as CSV. */
gsel_status gsel_study_remarks(FILE *out, gsel_format format, gsel_study_results *results,
                               gsel_error *err);

#endif
