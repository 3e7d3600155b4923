#ifndef GSEL_ISING_BAYES_FACTORS_H
#define GSEL_ISING_BAYES_FACTORS_H

#include "fit/method.h"
#include "ising/columns.h"

/* gsel_bayes_factors_report for binary data. `ones` is columns->ones with any gaps imputed. */
gsel_status gsel_ising_bayes_factors(const gsel_job *job, const gsel_columns *columns,
                                     const uint64_t *ones, gsel_estimate *estimate,
                                     gsel_error *err);

#endif
