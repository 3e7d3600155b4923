/* Imputation of missing values inside a chain. Each is drawn given the rest of its row, with the
 * level's means and covariate slopes integrated out. */
#ifndef GSEL_PROFILE_GAPS_H
#define GSEL_PROFILE_GAPS_H

#include "base/rng.h"
#include "profile/sample.h"

/* The rows with gaps, by level. Borrows the sample. */
typedef struct gsel_gaps {
    const gsel_sample *sample;
    size_t count, level_start[GSEL_MAX_GROUPS + 1];
    size_t *rows, *row_start; /* a row's place in the data, and where its gaps start */
    int *variables;           /* of each gap */
    double *start;            /* [rows][p]: the residuals before any imputation */
    double *complete;         /* [q][p][p]: cross-products of the other rows */
    double *variances;        /* [q][p]: of the observed residuals */
} gsel_gaps;

/* Check the arena before use. */
gsel_gaps gsel_gaps_new(const gsel_sample *sample, gsel_arena *arena);

/* A chain's imputation is this many doubles, all 0 at first. */
size_t gsel_gaps_state_length(const gsel_gaps *gaps);

/* One thread's workspace. */
typedef struct gsel_imputer {
    const gsel_gaps *gaps;
    /* [p][p]. Row a is the regression of a on the others, as a row of a concentration matrix. */
    double *concentration;
    double *cross; /* [p][p] */
    /* [rows with gaps][p], or NULL: effects to take from the sample's residuals before
     * `concentration` applies. They stay in `cross`. */
    const double *explained;
    double *factor, *batch, *row;
} gsel_imputer;

gsel_imputer gsel_imputer_new(const gsel_gaps *gaps, gsel_arena *arena);

/* Draws `concentration` given `cross`, with no graph assumed. */
void gsel_imputer_draw_regressions(gsel_imputer *imputer, int level, gsel_rng *rng);

/* Redraws a level's gaps given `concentration`, and leaves the completed residuals' `cross`. */
void gsel_imputer_draw_values(gsel_imputer *imputer, int level, double *state, gsel_rng *rng);

/* Adds a chain's imputation to values[p][n], and that of latent variables only if asked. */
void gsel_gaps_fill(const gsel_gaps *gaps, const double *state, bool latent_too, double *values);

#endif
