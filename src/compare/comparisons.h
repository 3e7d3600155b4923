/* Overall tests of whether each two groups have the same network. They rest on the data alone, and
 * not on the fit's graph. docs/maths/comparisons.md has the mathematics. */
#ifndef GSEL_COMPARE_COMPARISONS_H
#define GSEL_COMPARE_COMPARISONS_H

#include "fit/method.h"

/* Collective. Adds the tests to the estimate of a finished fit, or a note on why there are none. */
gsel_status gsel_compare_groups(const gsel_job *job, gsel_estimate *estimate, gsel_error *err);

/* About the most memory that they take on each rank. */
double gsel_compare_bytes(const gsel_data *data);

#endif
