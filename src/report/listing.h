/* The tables that list an estimate's arrays, one row per edge, link, vertex and so on. */
#ifndef GSEL_REPORT_LISTING_H
#define GSEL_REPORT_LISTING_H

#include "report/table.h"
#include "report/view.h"

typedef struct gsel_listing gsel_listing;

/* NULL if a fit, or a study, has no such listing; the error then names them all, after `others`. */
const gsel_listing *gsel_listing_find(const char *name, bool study, const char *others,
                                      gsel_error *err);

void gsel_listing_header(const gsel_listing *listing, bool study, gsel_table *table);

/* No rows if the method does not give this listing. A study's rows start with their arm. */
void gsel_listing_rows(const gsel_listing *listing, const gsel_view *view, gsel_table *table);

#endif
