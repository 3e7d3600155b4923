/* The node-conditional Ising sampler behind ba, bal and adaptive. */
#ifndef GSEL_ISING_NODEWISE_H
#define GSEL_ISING_NODEWISE_H

#include "mcmc/selection.h"

/* slab_variance */
extern const gsel_setting gsel_nodewise_slab_settings[];

typedef struct gsel_nodewise_model {
    gsel_selection_plan prior;
    double intercept_variance;
    bool centred; /* whether that prior is on the predictor at the columns' means, or at zeros */
} gsel_nodewise_model;

gsel_status gsel_nodewise_fit(const gsel_job *job, gsel_nodewise_model model,
                              gsel_estimate *estimate, gsel_error *err);

/* The thesis's model, with whichever prior on edges the settings describe. */
gsel_status gsel_nodewise_fit_published(const gsel_job *job, gsel_estimate *estimate,
                                        gsel_error *err);

gsel_cost gsel_nodewise_cost(const gsel_shape *shape, const gsel_settings *settings);

#endif
