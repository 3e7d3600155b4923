/* Every prior on terms. */
#ifndef GSEL_PRIOR_TABLE_H
#define GSEL_PRIOR_TABLE_H

#include "select/prior.h"

/* The prior in this row of list.h, with its kernels for `simd`; NULL past the last. */
const gsel_prior *gsel_prior_at(int row, gsel_simd simd);

/* An unknown name is a bug. */
const gsel_prior *gsel_prior_named(const char *name, gsel_simd simd);

/* For a method that lists gsel_linking_settings or gsel_independent_settings: that prior's name. */
const char *gsel_prior_listed(const gsel_settings *settings);

/* For a method's `check`: refuses more groups than the prior takes. */
gsel_status gsel_prior_check(const char *name, const gsel_shape *shape, gsel_error *err);

/* For a method that lists gsel_prior_choice_settings: the prior that they name. `plan` comes in as
 * the learned prior's, and is changed for another. */
const gsel_prior *gsel_prior_chosen(const gsel_job *job, gsel_prior_plan *plan);

/* Such a method's `check`: refuses settings that the chosen prior would ignore. */
gsel_status gsel_prior_check_choice(const gsel_shape *shape, const gsel_settings *settings,
                                    gsel_error *err);

#endif
