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

/* Silences such variables where they are so, and notes them. In the undirected reading it fills
 * found[p]. */
gsel_status gsel_degenerate_set_aside(gsel_sample *sample, gsel_redundancy *found,
                                      gsel_estimate *estimate, gsel_error *err);

#endif
