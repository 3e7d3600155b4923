/* Tail areas, moments and quantiles of standard distributions. */
#ifndef GSEL_NUMERIC_DISTRIBUTIONS_H
#define GSEL_NUMERIC_DISTRIBUTIONS_H

#include <stddef.h>

/* The chance of exceeding x; 1 at no degrees of freedom, which must be whole. */
double gsel_chi_square_tail(double x, double df);

/* The same for the multiple of a chi-square, with whole degrees of freedom, that has this mean and
 * about this variance; 1 if that is 0. */
double gsel_scaled_chi_square_tail(double x, double mean, double variance);

/* The mean and variance of the logarithm of a Gamma(shape) variable: digamma and trigamma. */
typedef struct gsel_log_moments {
    double mean, variance;
} gsel_log_moments;

gsel_log_moments gsel_log_gamma_moments(double shape);

/* The standard normal value with this area below it, in (0, 1). */
double gsel_normal_quantile(double area);

#endif
