/* The standard normal distribution, with the same bits on every processor. Areas are accurate to
 * about 1e-15, so those of far tails are not accurate in proportion. */
#ifndef GSEL_SIMULATE_NORMAL_H
#define GSEL_SIMULATE_NORMAL_H

double gsel_portable_density(double z);
double gsel_portable_area(double z);        /* below z */
double gsel_portable_quantile(double area); /* at most 7 in size */

/* For bins with these shares, each one's mean normal score and, unless `cuts` is NULL, the score at
 * its upper end. A bin without a share has the score 0. */
void gsel_score_bins(const double *shares, int bins, double *scores, double *cuts);

#endif
