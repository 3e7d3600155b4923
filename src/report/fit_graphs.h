/* The parts of a fit's summary that describe its graphs. */
#ifndef GSEL_REPORT_FIT_GRAPHS_H
#define GSEL_REPORT_FIT_GRAPHS_H

#include "report/page.h"
#include "store/fit_file.h"

/* Counts by group, then the strongest edges or why there are none. */
void gsel_describe_edges(gsel_page *page, const gsel_fit_record *fit);

/* Each writes nothing if the method does not give it. */
void gsel_describe_comparisons(gsel_page *page, const gsel_fit_record *fit);
void gsel_describe_differences(gsel_page *page, const gsel_fit_record *fit);
void gsel_describe_links(gsel_page *page, const gsel_fit_record *fit);

/* The edges whose Monte Carlo error is too large, and whether their verdicts could change. */
void gsel_describe_unsettled(gsel_page *page, const gsel_fit_record *fit);

#endif
