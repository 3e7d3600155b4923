/* Rows that are not independent: how much less a subject's repeated rows are worth, and whether
 * neighbouring rows are alike. (17) to (19) of docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_DEPENDENT_ROWS_H
#define GSEL_COMPARE_DEPENDENT_ROWS_H

#include "fit/method.h"

/* For data with subjects. Sets the job's design effects, and reports them in the estimate. */
gsel_status gsel_allow_for_subjects(gsel_job *job, gsel_estimate *estimate, gsel_error *err);

/* Adds a note if the rows look like a time series. */
void gsel_note_serial_dependence(const gsel_data *data, gsel_estimate *estimate);

#endif
