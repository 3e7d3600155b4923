/* Tail areas of the distributions that the profile methods test against. */
#ifndef GSEL_PROFILE_TAILS_H
#define GSEL_PROFILE_TAILS_H

#include <stddef.h>

/* The chance of exceeding x; 1 at no degrees of freedom. */
double gsel_chi_square_tail(double x, size_t df);

/* The standard normal value with this area below it, in (0, 1). */
double gsel_normal_quantile(double area);

#endif
