/* Binary variables, each regressed logistically on the others: (1) of
 * docs/maths/node-conditional.md. */
#ifndef GSEL_LIKELIHOOD_LOGISTIC_H
#define GSEL_LIKELIHOOD_LOGISTIC_H

#include "select/likelihood.h"

/* The intercept's prior is vague and lies at the columns' means, so that it does not matter which
 * value of a variable is coded 1. */
extern const gsel_likelihood gsel_centred_logistic;

/* The thesis's: the intercept at zeros has the variance of the setting `slab_variance`. */
extern const gsel_likelihood gsel_uncentred_logistic;

#endif
