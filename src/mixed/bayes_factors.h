/* The Bayes factors of the mixed model's edges: "Mixed variables" in docs/maths/bayes-factors.md.
 */
#ifndef GSEL_MIXED_BAYES_FACTORS_H
#define GSEL_MIXED_BAYES_FACTORS_H

#include "mixed/pilot.h"

/* sources[q][columns] has any gaps filled. The estimate must hold the selected edges. Rank 0 only.
 */
gsel_status gsel_mixed_bayes_factors(const gsel_job *job, const gsel_pilot *pilot,
                                     const gsel_score_column *sources, gsel_estimate *estimate,
                                     gsel_error *err);

#endif
