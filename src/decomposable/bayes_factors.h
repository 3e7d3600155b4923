/* The Bayes factors of the edges among responses, given the covariates that were selected. */
#ifndef GSEL_DECOMPOSABLE_BAYES_FACTORS_H
#define GSEL_DECOMPOSABLE_BAYES_FACTORS_H

#include "decomposable/reduced_data.h"
#include "fit/method.h"

/* The estimate must hold the selected edges and the covariates' probabilities. Rank 0 only. */
gsel_status gsel_covariate_bayes_factors(const gsel_job *job, const gsel_reduced_data *columns,
                                         gsel_estimate *estimate, gsel_error *err);

#endif
