/* The node-conditional sampler of docs/maths/node-conditional.md, for any likelihood and prior. */
#ifndef GSEL_SELECT_NODEWISE_H
#define GSEL_SELECT_NODEWISE_H

#include "select/likelihood.h"

typedef struct gsel_nodewise_model {
    const gsel_likelihood *likelihood;
    const gsel_prior *prior;
    gsel_prior_plan prior_plan;
} gsel_nodewise_model;

/* The cores of a method's `fit` and `cost`. */
gsel_status gsel_nodewise_fit(const gsel_job *job, gsel_nodewise_model model,
                              gsel_estimate *estimate, gsel_error *err);
gsel_cost gsel_nodewise_cost(const gsel_shape *shape, const gsel_settings *settings);

#endif
