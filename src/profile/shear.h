/* Moves one weight while the weights around it follow by their regression on it.
 *
 * Among correlated variables a new edge fits only if its neighbours make room. The followers and
 * their slopes depend on nothing that the move changes, so the move is a shear, which keeps volume;
 * along it the likelihood is nearly what integrating the followers out would give. */
#ifndef GSEL_PROFILE_SHEAR_H
#define GSEL_PROFILE_SHEAR_H

#include "profile/partials.h"

enum { GSEL_MAX_FOLLOWERS = 24 };

/* One weight of a pair, and the levels that share it. */
typedef struct gsel_weight_place {
    int a, b;
    uint64_t levels;
} gsel_weight_place;

typedef struct gsel_shear {
    int count;
    gsel_weight_place followers[GSEL_MAX_FOLLOWERS + 1]; /* then the leader */
    double base[GSEL_MAX_FOLLOWERS],
        slope[GSEL_MAX_FOLLOWERS]; /* a follower is base - slope * leader */
    gsel_quadratic evidence; /* the likelihood, and the normal factor of the followers' slabs */
} gsel_shear;

/* The leader's levels all have the weight `current`, perhaps 0. */
void gsel_shear_find(const gsel_partials *model, gsel_weight_place leader, double current,
                     gsel_shear *shear);

/* The log of what `evidence` leaves out at this weight against 0: the followers' moment factors. */
double gsel_shear_remainder(const gsel_shear *shear, double weight);

/* Puts the followers where they belong at this weight. The caller stores the leader. */
void gsel_shear_apply(const gsel_partials *model, const gsel_shear *shear, double weight);

#endif
