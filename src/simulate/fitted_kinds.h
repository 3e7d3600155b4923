/* The kinds of model that a fit can be. Each is prepared once from the fit's graph, weights
 * and margins, and then draws any group's rows. Failures to allocate stay in the arena. */
#ifndef GSEL_SIMULATE_FITTED_KINDS_H
#define GSEL_SIMULATE_FITTED_KINDS_H

#include "simulate/fitted_model.h"

void gsel_fitted_prepare_binary(gsel_fitted_model *fitted, gsel_arena *arena);
void gsel_fitted_draw_binary(const gsel_fitted_model *fitted, int group, gsel_stream stream,
                             gsel_data *data, gsel_arena *arena);

/* Shrinks the weights if no Gaussian distribution has them. */
void gsel_fitted_prepare_gaussian(gsel_fitted_model *fitted, gsel_arena *arena);
void gsel_fitted_draw_gaussian(const gsel_fitted_model *fitted, int group, gsel_stream stream,
                               gsel_data *data, gsel_arena *arena);

/* A Markov field on scores, as in docs/maths/mixed.md. */
void gsel_fitted_prepare_mixed(gsel_fitted_model *fitted, const gsel_estimate *estimate,
                               gsel_arena *arena);
void gsel_fitted_draw_mixed(const gsel_fitted_model *fitted, int group, gsel_stream stream,
                            gsel_data *data, gsel_arena *arena);

/* What the models for other than binary data share. `effects` are the fit's probabilities that each
 * covariate acts on each variable, or NULL. */
void gsel_fitted_prepare_columns(gsel_fitted_model *fitted, const double *effects,
                                 gsel_arena *arena);
void gsel_fitted_draw_covariates(const gsel_fitted_model *fitted, int group, gsel_stream stream,
                                 gsel_data *data);

/* The standardised value of one of the acting covariates. */
double gsel_fitted_covariate(const gsel_fitted_model *fitted, const gsel_data *data, int group,
                             int acting, size_t row);

/* The share of a variable's variance that the covariates explain. */
double gsel_fitted_explained(const gsel_fitted_model *fitted, int variable);

/* Turns a column's standard normal scores into values of a continuous distribution like its own. */
void gsel_fitted_shape_column(const gsel_fitted_model *fitted, int group, int column,
                              double *scores, size_t count);

#endif
