/* The fit that obfbf and hypert share. */
#ifndef GSEL_DECOMPOSABLE_FIT_H
#define GSEL_DECOMPOSABLE_FIT_H

#include "decomposable/model_choice.h"

gsel_cost gsel_covariate_cost(const gsel_shape *shape, const gsel_settings *settings);

gsel_status gsel_covariate_fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err);

#endif
