/* The product of a slab and a Gaussian likelihood, in every lane. Equation numbers are those of
 * docs/maths/node-conditional.md. For kernels only. */
#ifndef GSEL_SELECT_PROPOSAL_H
#define GSEL_SELECT_PROPOSAL_H

#include <float.h>

#include "numeric/vector_rng.h"
#include "select/slab.h"

typedef struct vslab {
    float centre, precision;
    float normaliser; /* the constant factor of its density, times the root of 2 pi */
    bool moment;
} vslab;

/* As gsel_quadratic. */
typedef struct vquadratic {
    vfloat score, information;
} vquadratic;

/* (4): the slab times a quadratic likelihood, normalised. Its Bayes factor is in proportion to
 * factor * exp(vproposal_peak). */
typedef struct vproposal {
    vfloat mean, spread, precision, factor;
} vproposal;

GSEL_INLINE vslab vslab_of(gsel_slab slab)
{
    double mean_square = slab.moment ? slab.variance + slab.centre * slab.centre : 1;
    return (vslab){(float)slab.centre, (float)(1 / slab.variance),
                   (float)(1 / (mean_square * sqrt(slab.variance))), slab.moment};
}

/* Half the squared distance from the centre, in standard deviations. */
GSEL_INLINE vfloat vslab_depth(vslab slab, vfloat weight)
{
    return 0.5f * slab.precision * (weight - slab.centre) * (weight - slab.centre);
}

GSEL_INLINE vproposal vproposal_of(vslab slab, vquadratic likelihood)
{
    vfloat precision = slab.precision + likelihood.information, variance = 1 / precision;
    vfloat mean = (likelihood.score + slab.precision * slab.centre) * variance;
    vfloat mean_square = slab.moment ? mean * mean + variance : vsplat(1), spread = vsqrt(variance);
    return (vproposal){mean, spread, precision, spread * mean_square * slab.normaliser};
}

/* Half the squared distance from the mean, in spreads. */
GSEL_INLINE vfloat vproposal_depth(const vproposal *proposal, vfloat weight)
{
    vfloat distance = weight - proposal->mean;
    return 0.5f * distance * distance * proposal->precision;
}

GSEL_INLINE vfloat vproposal_peak(const vproposal *proposal)
{
    return vproposal_depth(proposal, vsplat(0));
}

/* The slab's density over the proposal's is factor * exp(excess). */
GSEL_INLINE vfloat vproposal_excess(vslab slab, const vproposal *proposal, vfloat weight)
{
    return vproposal_depth(proposal, weight) - vslab_depth(slab, weight);
}

/* The normal curve that fits a moment slab's proposal at its higher mode. It has no `factor`. */
GSEL_INLINE vproposal vproposal_at_mode(const vproposal *proposal)
{
    vfloat mean = proposal->mean;
    vfloat root = vsqrt(mean * mean + 8 * proposal->spread * proposal->spread);
    vfloat mode = 0.5f * (mean + vselect(mean > 0, root, -root));
    vfloat precision = proposal->precision + 2 / (mode * mode);
    return (vproposal){mode, 1 / vsqrt(precision), .precision = precision};
}

/* A draw from the density proportional to (centre + x)^2 N(x; 0, 1). Its size is a mixture of a
 * half normal and a chi with 3 degrees of freedom; its sign follows from the two heights. */
GSEL_INLINE vfloat vtilted_normal(vfloat centre, vrng *rng)
{
    vfloat x = vnormal(rng);
    vint longer = vuniform(rng) * (centre * centre + 1) < 1;
    vfloat square = x * x + vmasked(longer, vchi_square(rng)), size = vsqrt(square);
    vint positive =
        vuniform(rng) * 2 * (centre * centre + square) < (centre + size) * (centre + size);
    return vselect(positive, size, -size);
}

/* Never zero, which would read as an absent edge. */
GSEL_INLINE vfloat vproposal_draw(vslab slab, vfloat mean, vfloat spread, vrng *rng)
{
    vfloat weight =
        mean + spread * (slab.moment ? vtilted_normal(mean / spread, rng) : vnormal(rng));
    return vselect(weight != 0, weight, vsplat(FLT_MIN));
}

#endif
