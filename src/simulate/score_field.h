/* One group's pairwise Markov field on variables of a few levels each:
 *
 *     P(levels | z) is proportional to exp(sum of intercepts + sum over edges of w u v + sum of u
 * g'z)
 *
 * where u and v are the scores of the levels at an edge's ends, and z are the covariates. */
#ifndef GSEL_SIMULATE_SCORE_FIELD_H
#define GSEL_SIMULATE_SCORE_FIELD_H

#include "base/rng.h"
#include "simulate/margins.h"

/* An edge as one of its ends sees it. */
typedef struct gsel_field_neighbour {
    int variable;
    double *factors; /* [its levels][own levels]: exp(w u v) */
} gsel_field_neighbour;

typedef struct gsel_field_variable {
    int levels, degree;
    double scores[GSEL_MOST_BINS], values[GSEL_MOST_BINS]; /* what is recorded */
    bool is_continuous; /* its levels are then slices of a normal score, which end at `values` */
    double *slopes;     /* [acting covariates]: g */
    gsel_field_neighbour *neighbours;
} gsel_field_variable;

typedef struct gsel_score_field {
    int p, covariates;
    int thinning; /* Gibbs sweeps between rows */
    gsel_field_variable *variables;
    double (*intercepts)[GSEL_MOST_BINS];
} gsel_score_field;

/* Fills drawn[p][rows] from one chain. `covariates` are [rows][field->covariates]. More rows leave
 * the first as they were. A failure to allocate stays in the arena. */
void gsel_score_field_draw(const gsel_score_field *field, const double *covariates, size_t rows,
                           gsel_stream stream, uint8_t *drawn, gsel_arena *arena);

#endif
