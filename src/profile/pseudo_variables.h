/* A vertex's pseudo-variable combines all variables by its row of the concentration K. Each is held
 * as 2p numbers: that row, then its sample covariances with the variables, which are a row of K S.
 * Changes of rank one wait in a batch, so that few rows are touched until a matrix product pays. */
#ifndef GSEL_PROFILE_PSEUDO_VARIABLES_H
#define GSEL_PROFILE_PSEUDO_VARIABLES_H

#include "base/arena.h"

typedef struct gsel_pseudo_variables {
    int p, waiting;
    double *rows; /* [p][2p], before the waiting changes */
    double *weights,
        *changes; /* [batch][p] and [batch][2p]: row b gains weights[k][b] changes[k] */
    double *read, *read_weights;
} gsel_pseudo_variables;

/* Check the arena before use. */
gsel_pseudo_variables gsel_pseudo_variables_new(int p, gsel_arena *arena);

void gsel_pseudo_variables_start(gsel_pseudo_variables *pseudo, const double *concentration,
                                 const double *observed);

/* [count][2p], until the next call of any function here. */
const double *gsel_pseudo_variables_read(gsel_pseudo_variables *pseudo, const int *vertices,
                                         int count);

/* Adds weight * v v' to K, where `combination` holds v and then S v. */
void gsel_pseudo_variables_add_outer(gsel_pseudo_variables *pseudo, double weight,
                                     const double *combination);

/* Makes K the inverse covariance of the other vertices. */
void gsel_pseudo_variables_leave_out(gsel_pseudo_variables *pseudo, int vertex);

#endif
