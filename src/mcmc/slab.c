#include "mcmc/slab.h"

#include <float.h>

/* A draw from the density proportional to (centre + x)^2 N(x; 0, 1). Its size is a mixture of a
 * half normal and a chi with 3 degrees of freedom; its sign follows from the two heights. */
static double tilted_normal(double centre, gsel_rng *rng)
{
    double x = gsel_rng_normal(rng);
    if (gsel_rng_uniform(rng) * (centre * centre + 1) < 1)
        x = sqrt(x * x - 2 * log(gsel_rng_uniform(rng)));
    bool keeps_sign =
        gsel_rng_uniform(rng) * 2 * (centre * centre + x * x) < (centre + x) * (centre + x);
    return keeps_sign ? x : -x;
}

float gsel_proposal_draw(gsel_slab slab, const gsel_proposal *proposal, gsel_rng *rng)
{
    double spread = sqrt(proposal->variance);
    double x = slab.moment ? tilted_normal(proposal->mean / spread, rng) : gsel_rng_normal(rng);
    float weight = (float)(proposal->mean + spread * x);
    return weight != 0 ? weight : FLT_MIN;
}

double gsel_slab_log_density(gsel_slab slab, double weight)
{
    double square = weight * weight / slab.variance;
    return log((slab.moment ? square : 1) / sqrt(2 * M_PI * slab.variance)) - square / 2;
}
