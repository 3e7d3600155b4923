/* The tables and sentences of what src/posterior adds to a fit. */
#ifndef GSEL_REPORT_POSTERIOR_H
#define GSEL_REPORT_POSTERIOR_H

#include "report/page.h"
#include "store/fit_file.h"

void gsel_checks_table(gsel_table *table, const gsel_fit_record *fit);

/* Says nothing unless a pattern is flagged. */
void gsel_describe_checks(gsel_page *page, const gsel_fit_record *fit);
void gsel_describe_sensitivity(gsel_page *page, const gsel_fit_record *fit);

/* These write nothing if the fit was not asked for them, and fail. */
gsel_status gsel_sensitivity_table(gsel_table *table, const gsel_fit_record *fit, gsel_error *err);
gsel_status gsel_draws_table(gsel_table *table, const gsel_fit_record *fit, gsel_error *err);

#endif
