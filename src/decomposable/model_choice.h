/* From settings and data to a model. */
#ifndef GSEL_DECOMPOSABLE_MODEL_CHOICE_H
#define GSEL_DECOMPOSABLE_MODEL_CHOICE_H

#include "decomposable/model.h"
#include "fit/method.h"

enum { GSEL_COVARIATE_LEAST_ROWS = 8 };

/* `predictors`, the caps and the priors on sets. */
extern const gsel_setting gsel_covariate_settings[];

/* What a method's own settings ask for. */
typedef struct gsel_covariate_request {
    bool directed;
    gsel_training training;
    double prior_df;                       /* 0 for the fractional score */
    double prior_scale, coefficient_scale; /* 0 if left to the data */
} gsel_covariate_request;

gsel_status gsel_covariate_check(const gsel_shape *shape, const gsel_settings *settings,
                                 gsel_error *err);

/* Settles, with short pilot chains, what the settings leave open: the cap on predictors, and
 * whether one set serves all responses. Every rank must call it. */
gsel_status gsel_covariate_choose_model(const gsel_job *job, const gsel_covariate_request *request,
                                        const gsel_reduced_data *columns,
                                        gsel_covariate_model *model, gsel_arena *arena,
                                        gsel_error *err);

#endif
