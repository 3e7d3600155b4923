/* Maximum likelihood for categorical data under a profile graph. Every group has its own table.
 * docs/maths/categorical.md has the mathematics. */
#ifndef GSEL_CATEGORICAL_FIT_H
#define GSEL_CATEGORICAL_FIT_H

#include "fit/method.h"

/* A method's `check` and `cost`. */
gsel_status gsel_categorical_check(const gsel_shape *shape, gsel_error *err);
gsel_cost gsel_categorical_cost(const gsel_shape *shape, const gsel_settings *settings);

/* Fits `graph` and tests it against `larger`, which has all of its edges. Fills the estimate's
 * weights, likelihood values and diagnostics. Reads the settings `graph`, `resamples` and `counts`.
 */
gsel_status gsel_categorical_fit(const gsel_job *job, const gsel_graph *graph,
                                 const gsel_graph *larger, gsel_estimate *estimate,
                                 gsel_error *err);

#endif
