/* The table of a categorical fit's observed and fitted counts. */
#ifndef GSEL_REPORT_COUNTS_H
#define GSEL_REPORT_COUNTS_H

#include "report/table.h"
#include "store/fit_file.h"

/* Writes nothing if the fit holds none, and fails. */
gsel_status gsel_counts_table(gsel_table *table, const gsel_fit_record *fit, gsel_error *err);

#endif
