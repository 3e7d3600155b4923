/* What profile-bayes does about columns that a Gaussian model would misread. Each function adds a
 * note on what it did to the estimate. */
#ifndef GSEL_PROFILE_MARGINS_H
#define GSEL_PROFILE_MARGINS_H

#include "profile/sample.h"

/* `transform`. */
extern const gsel_setting gsel_margin_settings[];

/* The job's sample, with columns that are far from normal replaced by their normal scores within
 * each level. Where too few values are left to estimate a variance, a variable is made constant. */
gsel_status gsel_margins_sample(gsel_sample *sample, const gsel_job *job, gsel_estimate *estimate,
                                gsel_arena *arena, gsel_error *err);

/* A variable that earlier ones determine exactly. */
typedef struct gsel_redundancy {
    int original; /* the one that it copies, or -1 */
    int sign;     /* of their correlation */
} gsel_redundancy;

/* Such a variable leaves no partial correlation defined, so it is made constant. Fills found[p]. */
gsel_status gsel_margins_drop_redundant(gsel_sample *sample, gsel_redundancy *found,
                                        gsel_estimate *estimate, gsel_error *err);

#endif
