/* The likelihoods of binary variables' weights, from the logistic regression of each end on the
 * other and on its own neighbours. Equation (5) of docs/maths/bayes-factors.md. */
#ifndef GSEL_EVIDENCE_LOG_ODDS_RATIOS_H
#define GSEL_EVIDENCE_LOG_ODDS_RATIOS_H

#include "evidence/bayes_factor.h"
#include "evidence/logistic_fit.h"

gsel_status gsel_log_odds_likelihoods(gsel_binary_rows data, const gsel_weighed_group *group,
                                      gsel_error *err);

#endif
