/* A study's summary as a paper sets it: methods down, cells across, mean (sd). */
#ifndef GSEL_REPORT_PAPER_TABLE_H
#define GSEL_REPORT_PAPER_TABLE_H

#include "report/study_tables.h"

/* Of the first `designs` designs. The last swept data key runs across; any others lead the rows. */
gsel_status gsel_paper_table(gsel_study_table *study, size_t designs, gsel_error *err);

#endif
