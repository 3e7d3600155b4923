/* A variable's distribution given its selected neighbours and the covariates, at the maximum of its
 * likelihood: (10) of docs/maths/centrality.md. */
#ifndef GSEL_POSTERIOR_CONDITIONAL_H
#define GSEL_POSTERIOR_CONDITIONAL_H

#include "posterior/rows.h"

typedef struct gsel_conditional_fit {
    const gsel_group_rows *rows; /* borrowed */
    gsel_held held;              /* the predictors */
    /* [rows]. A row that lacks the variable has the weight 0. */
    double *weights, *residuals, *variances;

    /* Scratch. */
    int *levels;     /* [rows] */
    double *chances; /* [levels][rows] */
    double *means, *linear, *product, *coefficients, *step, *information;
} gsel_conditional_fit;

/* Check the arena before use. */
gsel_conditional_fit gsel_conditional_fit_new(const gsel_group_rows *rows, gsel_arena *arena);

/* For a variable that has a scale. False if no maximum is found, or it leaves no residuals. */
bool gsel_conditional_fit_run(gsel_conditional_fit *fit, int variable);

#endif
