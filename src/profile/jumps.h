/* Metropolis moves that add, remove or swap an edge with one weight, while the edges
 * around it make room. Visits cannot do so: they treat the levels' likelihoods one by one, and a
 * shared follower would change them all. */
#ifndef GSEL_PROFILE_JUMPS_H
#define GSEL_PROFILE_JUMPS_H

#include "profile/partials.h"

/* For each variable, the one most correlated with it if that is strongly so, or else -1. NULL if
 * the arena fails. */
int *gsel_jumps_partners(const gsel_sample *sample, gsel_arena *arena);

/* Tries each pair at a rate set by how much doubt it holds, if either end has a partner. Elsewhere
 * visits do as well, and cost less. */
void gsel_jumps_sweep(const gsel_partials *model, const gsel_selection *selection,
                      const gsel_step *step, const int *partners);

#endif
