/* Rows whose size varies more than a normal distribution allows. They make every correlation
 * noisier than the likelihood assumes, whatever the margins are made to look like. The equations
 * are those of docs/maths/gaussian.md. */
#ifndef GSEL_PROFILE_HEAVY_TAILS_H
#define GSEL_PROFILE_HEAVY_TAILS_H

#include "profile/sample.h"

/* Sets the sample's inflation, which stays 1 unless the test (27) finds heavy tails. If it does and
 * `shrinks`, each row is drawn towards its fitted value by its weight under a multivariate t (28).
 */
gsel_status gsel_heavy_tails_allow(gsel_sample *sample, bool shrinks, gsel_error *err);

#endif
