#ifndef GSEL_PROFILE_BAYES_FACTORS_H
#define GSEL_PROFILE_BAYES_FACTORS_H

#include "profile/sample.h"

/* gsel_bayes_factors_report for a sample whose values hold imputations in their gaps. */
gsel_status gsel_profile_bayes_factors(const gsel_sample *sample, gsel_estimate *estimate,
                                       gsel_error *err);

#endif
