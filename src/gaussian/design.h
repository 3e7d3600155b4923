/* The candidates for effects, centred within groups and scaled, and their cross-products. */
#ifndef GSEL_GAUSSIAN_DESIGN_H
#define GSEL_GAUSSIAN_DESIGN_H

#include "numeric/dot.h"
#include "profile/adjustment.h"

/* Borrows the sample. */
typedef struct gsel_design_matrix {
    const gsel_sample *sample;
    int p, q, covariates, candidates;
    size_t n;
    const int *owners; /* [candidates] */
    bool *varies;      /* [candidates] */
    double *columns;   /* [candidates][n] */
    double *offsets;   /* [candidates][q]: a group's mean less that of all rows */
    double *gram;      /* [q][candidates][candidates]; NULL if that would be too large */
    double *responses; /* [p][n]: centred within groups, before any imputation */
    double *variances; /* [p]: of those; 0 if the variable's residuals are 0 in every group */
} gsel_design_matrix;

/* Check the arena before use. */
gsel_design_matrix gsel_design_new(const gsel_sample *sample, const gsel_candidates *candidates,
                                   gsel_arena *arena);

/* Fills products[q][candidates][p] from responses[p][n]. */
void gsel_design_multiply(const gsel_design_matrix *design, const double *responses,
                          double *products);

/* Takes from each of the sample's variables the least squares effects of the covariates that are
 * likely to act on it, by probabilities[covariates][p]. The sample's inflation pays for them. */
gsel_status gsel_design_remove_effects(const gsel_design_matrix *design,
                                       const double *probabilities, gsel_sample *sample,
                                       gsel_error *err);

static inline const double *gsel_design_row(const gsel_design_matrix *design,
                                            const double *products, int group, int candidate)
{
    return products + ((size_t)group * design->candidates + candidate) * design->p;
}

static inline double gsel_design_gram(const gsel_design_matrix *design, int group, int first,
                                      int second)
{
    if (design->gram)
        return design
            ->gram[((size_t)group * design->candidates + first) * design->candidates + second];
    const gsel_basis *level = &design->sample->levels[group];
    const double *columns = design->columns + level->first;
    return GSEL_DISPATCH(design->sample->job->simd, gsel_dot)(
        columns + first * design->n, columns + second * design->n, level->rows);
}

/* Adds `scale` times a candidate's product with every candidate to sums[candidates]. */
void gsel_design_add_grams(const gsel_design_matrix *design, int group, int candidate, double scale,
                           double *sums);

#endif
