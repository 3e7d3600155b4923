/* Metropolis moves in which one level takes up or drops two shared edges of a vertex at once. Where
 * the far ends are collinear, one such edge can replace the other, or cancel it. */
#ifndef GSEL_PROFILE_TURNS_H
#define GSEL_PROFILE_TURNS_H

#include "profile/partials.h"

void gsel_turns_sweep(const gsel_partials *model, const gsel_selection *selection, int chain);

#endif
