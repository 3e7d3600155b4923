/* What profile-bayes adjusts for. Leaving out a covariate that acts invents edges, while keeping
 * one that does not costs a row. So if the covariates are few, every variable is adjusted for them
 * all. Otherwise the chains select each variable's own. Curves are added in either case. */
#ifndef GSEL_PROFILE_ADJUSTMENT_H
#define GSEL_PROFILE_ADJUSTMENT_H

#include "profile/sample.h"

/* The columns whose effects are selected: each covariate's line, and then any curves. */
typedef struct gsel_candidates {
    int covariates, count;
    const double *columns; /* [count][n] */
    const int *owners;     /* [count]: the covariate of each */
    bool adjusted;         /* whether the sample is adjusted for them all */
} gsel_candidates;

/* A method's `check`. */
gsel_status gsel_adjustment_check(const gsel_shape *shape, const gsel_settings *settings,
                                  gsel_error *err);
gsel_cost gsel_adjustment_cost(const gsel_shape *shape);

/* Fills the candidates, and makes `adjusted` the job's data with those as covariates that the
 * margins are to be fitted given: all, or of many those that a search finds. Both borrow from the
 * job and the arena. Every rank must call it. */
gsel_status gsel_adjustment_choose(const gsel_job *job, gsel_candidates *candidates,
                                   gsel_data *adjusted, gsel_estimate *estimate, gsel_arena *arena,
                                   gsel_error *err);

#endif
