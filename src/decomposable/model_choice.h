/* From settings and data to a model. */
#ifndef GSEL_DECOMPOSABLE_MODEL_CHOICE_H
#define GSEL_DECOMPOSABLE_MODEL_CHOICE_H

#include "decomposable/model.h"
#include "fit/method.h"

/* `predictors`, the caps and the priors on sets. A method adds `graph` and `training` for the
 * fractional score, or `prior_df`, `prior_scale` and `coefficient_scale` for the Wishart score. */
extern const gsel_setting gsel_covariate_settings[];

gsel_status gsel_covariate_check(const gsel_shape *shape, const gsel_settings *settings,
                                 gsel_error *err);

/* Settles, with short pilot chains, what the settings leave open: the cap on predictors, and
 * whether one set serves all responses. Every rank must call it. */
gsel_status gsel_covariate_choose_model(const gsel_job *job, const gsel_reduced_data *columns,
                                        gsel_covariate_model *model, gsel_arena *arena,
                                        gsel_error *err);

bool gsel_covariate_is_directed(const gsel_settings *settings);

#endif
