#ifndef GSEL_MCMC_LINKING_VISIT_H
#define GSEL_MCMC_LINKING_VISIT_H

#include "mcmc/linking.h"
#include "mcmc/visit.h"

/* A visit under the independent or the linking prior, where every weight is a group's own. It is
 * to one group, or to all if they are linked. */
void gsel_linking_visit(const gsel_linking *linking, gsel_slab slab, gsel_visit *visit);

#endif
