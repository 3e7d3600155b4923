/* What profile-bayes adjusts for. Leaving out a covariate that acts invents edges, while keeping
 * one that does not costs a row. So a few covariates are all kept. Of many, those are kept that
 * obfbf's model finds likely, and any that the residuals still show. Curves are added in either
 * case. */
#ifndef GSEL_PROFILE_ADJUSTMENT_H
#define GSEL_PROFILE_ADJUSTMENT_H

#include "fit/method.h"

/* A method's `check`. */
gsel_status gsel_adjustment_check(const gsel_shape *shape, const gsel_settings *settings,
                                  gsel_error *err);
gsel_cost gsel_adjustment_cost(const gsel_shape *shape);

/* Makes `adjusted` the job's data with the chosen terms as covariates; it borrows from both the job
 * and the arena. Gives the estimate its predictors and effects. Every rank must call it. */
gsel_status gsel_adjustment_choose(const gsel_job *job, gsel_data *adjusted,
                                   gsel_estimate *estimate, gsel_arena *arena, gsel_error *err);

#endif
