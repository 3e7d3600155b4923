#include "prior/overrelaxed.h"

#include <math.h>

/* Tuning. Below the least shape a gamma variable is too skewed, and is drawn independently. */
static const double CORRELATION = -0.95, LEAST_SHAPE = 1;
enum { FRESH_DRAW_PERIOD = 32 }; /* on average; it frees a value that is caught in a tail */
static const double SMALLEST_GAMMA = 1e-30;

/* A gamma variable is nearly centre * (1 + scale * z)^3 for a standard normal z (Wilson and
 * Hilferty 1931). An autoregressive step in z is proposed, and a Metropolis test makes it exact. */
double gsel_overrelax_gamma(gsel_rng *rng, double shape, double present)
{
    if (shape < LEAST_SHAPE || present == 0 || gsel_rng_below(rng, FRESH_DRAW_PERIOD) == 0)
        return gsel_rng_gamma(rng, shape);
    double centre = shape - 1.0 / 3, scale = 1 / sqrt(9 * centre);
    double from = (cbrt(present / centre) - 1) / scale;
    double to = CORRELATION * from + sqrt(1 - CORRELATION * CORRELATION) * gsel_rng_normal(rng);
    double root = 1 + scale * to, proposal = centre * root * root * root;
    if (root <= 0)
        return present;
    double log_ratio =
        centre * log(proposal / present) - (proposal - present) + (to * to - from * from) / 2;
    double uniform = gsel_rng_uniform(rng);
    return uniform < 1 + log_ratio || log(uniform) < log_ratio ? proposal : present;
}

/* The shares times an independent total are independent gamma variables. */
void gsel_overrelax_dirichlet(gsel_rng *rng, const double *shapes, int count, bool afresh,
                              double *shares)
{
    double all_shapes = 0, total = 0;
    for (int i = 0; i < count; i++)
        all_shapes += shapes[i];
    double present_total = afresh ? 0 : gsel_rng_gamma(rng, all_shapes);
    for (int i = 0; i < count; i++)
        total += shares[i] =
            gsel_overrelax_gamma(rng, shapes[i], present_total * shares[i]) + SMALLEST_GAMMA;
    for (int i = 0; i < count; i++)
        shares[i] /= total;
}
