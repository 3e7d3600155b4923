/* A fit of every node on its likely neighbours, with weights tied across groups. It chooses the
 * scoring, and guides the sampler. Equation numbers are those of docs/maths/mixed.md. */
#ifndef GSEL_MIXED_PILOT_H
#define GSEL_MIXED_PILOT_H

#include "fit/method.h"
#include "mixed/neighbours.h"
#include "mixed/regression.h"

typedef struct gsel_pilot {
    gsel_scored_data scores;
    gsel_guide *guides; /* [nodes][q] */
} gsel_pilot;

/* Under one scoring or, given GSEL_SCORINGS, under the one that fits best (5). Check the arena
 * before use. */
gsel_pilot gsel_pilot_fit(const gsel_job *job, const gsel_ranked_data *ranked,
                          const gsel_likely_neighbours *neighbours, gsel_score_kind scoring,
                          gsel_arena *arena);

/* A regression at the pilot's estimates, which has no cells yet. */
static inline gsel_mixed_regression gsel_pilot_regression(const gsel_pilot *pilot, int node,
                                                          int group, gsel_workspace *work)
{
    const gsel_guide *guide = &pilot->guides[(size_t)node * pilot->scores.q + group];
    return (gsel_mixed_regression){gsel_scored_outcome(&pilot->scores, node, group), guide,
                                   gsel_scored_sources(&pilot->scores, group), work,
                                   .coefficients = guide->fitted};
}

/* Sets a regression's coefficients to the pilot's, with the variables' weights taken back to 0
 * along their lines. Any graph near the pilot's is then in reach of moves of the weights alone. */
void gsel_pilot_start(gsel_mixed_regression *regression, int first_covariate);

/* The weight of column `source` in a node's column `part`. */
typedef struct gsel_weight_index {
    int part, source;
} gsel_weight_index;

/* Maximises over the listed weights, which the `groups` regressions share, and over their nuisance
 * parameters. Returns the gain in log likelihood. */
double gsel_regressions_climb(gsel_mixed_regression *regressions, int groups,
                              const gsel_weight_index *places, int count, int first_covariate,
                              double precision, int most_cycles);

#endif
