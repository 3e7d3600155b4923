#ifndef GSEL_LIKELIHOOD_PACKED_EVIDENCE_H
#define GSEL_LIKELIHOOD_PACKED_EVIDENCE_H

#include "fit/method.h"
#include "likelihood/packed.h"

/* gsel_bayes_factors_report for binary data. `ones` is columns->ones with any gaps imputed. */
gsel_status gsel_packed_bayes_factors(const gsel_job *job, const gsel_packed *columns,
                                      const uint64_t *ones, gsel_estimate *estimate,
                                      gsel_error *err);

#endif
