/* The units in which regression coefficients are partial correlations: for each variable in each
 * group, one over its standard deviation given the others.
 *
 * A group's own estimates would not do. Among strongly correlated variables their errors would make
 * equal groups look different. So the units are those that best fit the pilot's ties (11). */
#ifndef GSEL_GAUSSIAN_UNITS_H
#define GSEL_GAUSSIAN_UNITS_H

#include "gaussian/products.h"

/* Fills units[q][p], with 0 where a variable is constant. */
gsel_status gsel_units_fit(const gsel_scatter *scatter, double *units, gsel_error *err);

#endif
