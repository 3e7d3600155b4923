/* What a chain adds up only if the job wants weights: how often two groups' weights differ, and the
 * sizes of the effects. None of it feeds back into the chain. */
#ifndef GSEL_GAUSSIAN_TALLIES_H
#define GSEL_GAUSSIAN_TALLIES_H

#include "gaussian/sweep.h"

/* Over the sweeps in which a covariate acts on a response. */
typedef struct gsel_effect_moments {
    double count, sum, squares;
} gsel_effect_moments;

/* A view of part of a chain's state, which starts zeroed. */
typedef struct gsel_tallies {
    size_t comparisons, effects; /* 0 if they are not wanted */
    gsel_rng *rng;               /* for the draws of weights */
    double *sweeps;
    double *differences;          /* [pairs of groups][pairs] */
    gsel_effect_moments *moments; /* [covariates][p] */
} gsel_tallies;

gsel_tallies gsel_tallies_place(const gsel_gaussian_model *model, gsel_layout *layout);

/* Call after every kept sweep. */
void gsel_tallies_add(const gsel_tallies *tallies, const gsel_gaussian_chain *chain);

void gsel_tallies_merge(const gsel_tallies *total, gsel_tallies part);

/* Gives the effects their estimates and intervals. It also replaces the probabilities of
 * differences that gsel_draws_report gave, since its stored draws are too few to be as precise as
 * an edge's probability. */
gsel_status gsel_tallies_report(const gsel_tallies *total, gsel_estimate *estimate,
                                gsel_error *err);

#endif
