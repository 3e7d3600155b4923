/* The effects of covariates, as terms that are selected for each response. A variable is its
 * effects plus a residual, and the graph is that of the residuals. So given the residuals of its
 * neighbours, a variable's effects are an ordinary regression with known variance (23). */
#ifndef GSEL_GAUSSIAN_EFFECTS_H
#define GSEL_GAUSSIAN_EFFECTS_H

#include "gaussian/design.h"
#include "gaussian/weights.h"

/* A candidate's slope in one group, or in all. */
typedef struct gsel_slope {
    int candidate;
    uint64_t groups;
    double value;
} gsel_slope;

/* A view of part of a chain's state, which starts zeroed. */
typedef struct gsel_effects {
    const gsel_design_matrix *design;
    int most;               /* slopes for each response */
    int *counts;            /* [p] */
    gsel_slope *slopes;     /* [p][most] */
    int *responses;         /* [covariates]: how many each acts on */
    int *active;            /* the number of covariates that act */
    double *effect_sums;    /* [covariates][p] */
    double *predictor_sums; /* [covariates] */
} gsel_effects;

gsel_effects gsel_effects_place(const gsel_design_matrix *design, gsel_layout *layout);

static inline gsel_slope *gsel_slopes_of(const gsel_effects *effects, int a)
{
    return effects->slopes + (size_t)a * effects->most;
}

/* One thread's memory. */
typedef struct gsel_effects_workspace {
    gsel_collapsed regression;
    gsel_move move;
    double *scores;  /* [q][candidates]: their products with the response's target */
    double *pulls;   /* [candidates]: scratch, which is left as zeros */
    int *columns_of; /* [covariates]: in the response's regression */
} gsel_effects_workspace;

/* Check the arena before use. */
gsel_effects_workspace gsel_effects_workspace_new(const gsel_design_matrix *design,
                                                  gsel_arena *arena);

/* What an update works on. It borrows everything. */
typedef struct gsel_effects_update {
    const gsel_effects *effects;
    const gsel_conditionals *conditionals;
    const double *products; /* of the candidates and the variables; see design.h */
    const double *powers;   /* [q][p]: of each variable's likelihood */
    const gsel_step *step;
    gsel_effects_workspace *work;
    gsel_arena *arena;
    gsel_rng *rng;
} gsel_effects_update;

/* Redraws every response's effects, and in kept sweeps adds up their probabilities. */
GSEL_DECLARE_KERNEL(void, gsel_effects_redraw, (const gsel_effects_update *update));

/* Turns the variables' cross[q][p][p] into those of the residuals. */
void gsel_effects_subtract(const gsel_effects *effects, const double *products, double *cross);

/* A slope's part in its covariate's standardised effect (26) on the response. */
double gsel_effects_size(const gsel_effects *effects, int a, const gsel_slope *slope);

/* The sum of a variable's effects in one row. */
double gsel_effects_in_row(const gsel_effects *effects, int a, int group, size_t row);

#endif
