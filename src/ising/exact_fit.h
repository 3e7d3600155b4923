/* Chains over graphs under the exact Ising likelihood. The edges are linked across groups if the
 * settings have `link_prior`. */
#ifndef GSEL_ISING_EXACT_FIT_H
#define GSEL_ISING_EXACT_FIT_H

#include "fit/method.h"

gsel_status gsel_exact_check(const gsel_shape *shape, const gsel_settings *settings,
                             gsel_error *err);
gsel_cost gsel_exact_cost(const gsel_shape *shape, const gsel_settings *settings);
gsel_status gsel_exact_fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err);

#endif
