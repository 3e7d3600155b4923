/* Variables that a Gaussian likelihood cannot weigh, in all levels or in some: those that are
 * constant or hardly observed, and in the undirected reading those that earlier ones determine
 * exactly, which leaves no partial correlation defined. */
#ifndef GSEL_PROFILE_DEGENERATE_H
#define GSEL_PROFILE_DEGENERATE_H

#include "profile/sample.h"

typedef struct gsel_redundancy {
    int original; /* the earlier variable that this one copies in every level, or -1 */
    int sign;     /* of their correlation */
} gsel_redundancy;

/* Silences such variables where they are so, and notes the copies. In the undirected reading it
 * fills found[p]. */
gsel_status gsel_degenerate_set_aside(gsel_sample *sample, gsel_redundancy *found,
                                      gsel_estimate *estimate, gsel_error *err);

/* In a level where a variable is unknown, its neighbours depend on each other, which would show as
 * an edge or a difference. So, for the chain, it is made latent there, starting from noise. */
void gsel_degenerate_make_latent(gsel_sample *sample);

/* Silences the latent variables again, since the rows say nothing of them. */
void gsel_degenerate_silence_latent(gsel_sample *sample);

#endif
