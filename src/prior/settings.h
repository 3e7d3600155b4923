/* The settings that priors read, for methods to list. */
#ifndef GSEL_PRIOR_SETTINGS_H
#define GSEL_PRIOR_SETTINGS_H

#include "base/settings.h"

/* edge_prior; and nu_a, nu_b, theta_shape, theta_rate and link_prior. */
extern const gsel_setting gsel_independent_settings[], gsel_linking_settings[];

/* For the default samplers: prior, edge_prior and slab_variance. */
extern const gsel_setting gsel_prior_choice_settings[];

#endif
