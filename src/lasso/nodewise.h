/* What sl, dssl and shared-lasso have in common: a tuned lasso for every node, joined into graphs.
 * It is logistic for binary data, and linear for continuous data. */
#ifndef GSEL_LASSO_NODEWISE_H
#define GSEL_LASSO_NODEWISE_H

#include "fit/method.h"
#include "lasso/linear.h"

/* Reads `rule`. If the settings have `sharing`, a node has one regression over all groups, and
 * otherwise one in each. `moments` is NULL for binary data. */
gsel_status gsel_nodewise_lasso_fit(const gsel_job *job, const gsel_linear_moments *moments,
                                    gsel_estimate *estimate, gsel_error *err);

gsel_cost gsel_nodewise_lasso_cost(const gsel_shape *shape, const gsel_settings *settings);

#endif
