/* Scalar helpers. */
#ifndef GSEL_BASE_NUMERIC_H
#define GSEL_BASE_NUMERIC_H

#include <math.h>
#include <stddef.h>

#define GSEL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GSEL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define GSEL_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t gsel_round_up(size_t value, size_t step)
{
    return (value + step - 1) / step * step;
}

static inline double gsel_logistic(double x)
{
    return 1 / (1 + exp(-x));
}

/* log(1 + e^x) without overflow. */
static inline double gsel_softplus(double x)
{
    return GSEL_MAX(x, 0) + log1p(exp(-fabs(x)));
}

/* lgamma writes the global signgam, which threads would race on. */
static inline double gsel_log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

void gsel_sort_rising(double *values, size_t count);

/* libm picks its exp and log by processor, and their last bits differ. These two give the same bits
 * everywhere, within a few units in the last place of the truth. Simulators use only these. */
double gsel_portable_exp(double x);
double gsel_portable_log(double x);

#endif
