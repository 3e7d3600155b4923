/* The columns that a fit is adjusted for: covariates, and curves in those whose effect is not a
 * line. Whatever part of an effect is left in the residuals of two variables shows as an edge. */
#ifndef GSEL_PROFILE_TERMS_H
#define GSEL_PROFILE_TERMS_H

#include "profile/sample.h"

enum { GSEL_LINEAR_TERM = 0 };

typedef struct gsel_covariate_term {
    int covariate, curve;
} gsel_covariate_term;

/* Borrows the data, whose covariates are the candidates. A curve always follows its line. */
typedef struct gsel_terms {
    const gsel_data *data;
    gsel_covariate_term *list;
    int count;
    bool *adjusted, *curved; /* [covariates] */
} gsel_terms;

/* An empty list. Check the arena before use. */
gsel_terms gsel_terms_new(const gsel_data *data, gsel_arena *arena);

void gsel_terms_add(gsel_terms *terms, gsel_covariate_term term);

/* The same rows with the terms as their covariates, each under its covariate's name. Borrows the
 * other columns. Check the arena before use. */
gsel_data gsel_terms_data(const gsel_terms *terms, gsel_arena *arena);

/* Adds terms that explain more of the residuals than chance would, until there are `most`. The
 * sample must be adjusted for the present terms, and is spoilt. */
gsel_status gsel_terms_search(gsel_terms *terms, gsel_sample *sample, int most, gsel_error *err);

#endif
