#ifndef GSEL_MCMC_LINKING_VISIT_H
#define GSEL_MCMC_LINKING_VISIT_H

#include "mcmc/linking.h"
#include "mcmc/visit.h"

/* Weighs the 2^q patterns by their prior and each group's Bayes factor for the edge. Gives each
 * group's chance of the edge, and returns the total weight of the patterns that are not empty. */
double gsel_linking_weigh(const double *prior, int q, const double *odds, double *weights,
                          double *margins);

/* A visit under the independent or the linking prior, where every weight is a group's own. It is
 * to one group, or to all if they are linked. */
void gsel_linking_visit(const gsel_linking *linking, gsel_slab slab, gsel_visit *visit);

#endif
