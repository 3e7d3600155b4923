/* Normal scores that keep a Gaussian model's conditional independences.
 *
 * Plain scores force a column to look normal. Where covariates shift it, that bends their effect.
 * Where a neighbour predicts it closely, the chance difference between its true values and the
 * normal quantiles is not small beside its residual, and it no longer separates its neighbours.
 * So if z = m + sigma e, for a linear predictor m, the ranks are instead given the quantiles of the
 * mixture of N(m[row], sigma^2). Scores and regression are fitted in turn.
 *
 * A column may also be a linear effect of the covariates plus skewed noise. Then it is the noise
 * that is scored. Of these two forms, the one whose residuals look normal throughout is taken. */
#ifndef GSEL_PROFILE_SCORES_H
#define GSEL_PROFILE_SCORES_H

#include "profile/sample.h"

typedef struct gsel_scores gsel_scores;

/* Replaces the chosen variables of the sample by their scores given the covariates, within each
 * level. Borrows both. Check the arena before use. */
gsel_scores *gsel_scores_apply(gsel_sample *sample, const bool *chosen, gsel_arena *arena);

/* Refits those scores given each variable's closest neighbours too. Silent variables stay so. */
void gsel_scores_align(gsel_scores *scores);

#endif
