/* What profile-bayes and shared-lasso do about columns that a Gaussian model would misread. */
#ifndef GSEL_PROFILE_MARGINS_H
#define GSEL_PROFILE_MARGINS_H

#include "profile/degenerate.h"

/* `transform` and `tails`. */
extern const gsel_setting gsel_margin_settings[];

/* The job's sample, with columns that are far from normal replaced by their normal scores, with
 * degenerate ones set aside, which fills found[p], and with allowance for heavy tails. Notes what
 * it did in the estimate. If `found` is NULL, nothing is set aside. */
gsel_status gsel_margins_sample(gsel_sample *sample, const gsel_job *job, gsel_redundancy *found,
                                gsel_estimate *estimate, gsel_arena *arena, gsel_error *err);

#endif
