/* The tables and sentences of what src/posterior adds to a fit. */
#ifndef GSEL_REPORT_POSTERIOR_H
#define GSEL_REPORT_POSTERIOR_H

#include "report/page.h"
#include "store/fit_file.h"

/* Writes nothing if it fails. */
gsel_status gsel_draws_table(gsel_table *table, const gsel_fit_record *fit, gsel_error *err);

#endif
