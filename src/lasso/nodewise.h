/* What sl and dssl share: a tuned logistic lasso for every node, joined into graphs. */
#ifndef GSEL_LASSO_NODEWISE_H
#define GSEL_LASSO_NODEWISE_H

#include "fit/method.h"

/* rule */
extern const gsel_setting gsel_nodewise_lasso_settings[];

/* With `stacked`, a node has one regression over all groups, and otherwise one in each. */
gsel_status gsel_nodewise_lasso_fit(const gsel_job *job, bool stacked, double sharing,
                                    gsel_estimate *estimate, gsel_error *err);

gsel_cost gsel_nodewise_lasso_cost(const gsel_shape *shape, const gsel_settings *settings);

#endif
