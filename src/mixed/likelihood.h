/* Ordinal, nominal, binary and continuous variables, each regressed on the others' scores and on
 * any covariates: the model of docs/maths/mixed.md. */
#ifndef GSEL_MIXED_LIKELIHOOD_H
#define GSEL_MIXED_LIKELIHOOD_H

#include "select/likelihood.h"

/* scores */
extern const gsel_setting gsel_scoring_settings[];

extern const gsel_likelihood gsel_mixed_likelihood;

#endif
