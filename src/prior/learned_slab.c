/* Equation numbers are those of docs/maths/learned-prior.md. */
#include "prior/learned_slab.h"

#include "mcmc/sampler.h"
#include "prior/overrelaxed.h"

/* The model: the shape in (11). */
static const double SIZE_SHAPE = 10;

/* Tuning. Draws of a size whose mode is this near its limit would often be refused. */
static const double NEAR_LIMIT = 0.8;
enum { LEAN_STEPS = 4 };

/* The slab's parameters s and lambda of (3). */
typedef struct shape {
    double size, lean;
} shape;

/* What is known of them: W, T and Q of (16), and the prior. */
typedef struct evidence {
    double count, sum, squares;
    double prior_scale, size_limit, lean_limit;
} evidence;

/* tau / s in (3). */
static double variance_per_size(double lean)
{
    double square = lean * lean;
    return 3 * (1 + square) / (3 + square * (6 + square));
}

/* The log of the weights' density (3), leaving out their factors w^2. */
static double log_likelihood(const evidence *seen, shape at)
{
    double variance = at.size * variance_per_size(at.lean), root = sqrt(variance);
    double square = at.lean * at.lean;
    return at.lean * seen->sum / root - seen->squares / variance / 2 -
           seen->count * (square / 2 + log(variance * root * (1 + square)));
}

static double log_posterior(const evidence *seen, shape at)
{
    return log_likelihood(seen, at) - SIZE_SHAPE * log(at.size) - seen->prior_scale / at.size;
}

/* A gamma distribution of 1 / s. */
typedef struct gamma_curve {
    double shape, rate;
} gamma_curve;

/* (16), with the root in it replaced by the terms that match it at the mode. It is exact if there
 * is no lean. */
static gamma_curve fit_gamma(const evidence *seen, double lean)
{
    double per_size = variance_per_size(lean), power = SIZE_SHAPE + 1.5 * seen->count;
    double rate = seen->prior_scale + seen->squares / per_size / 2;
    double pull = lean * seen->sum / sqrt(per_size) / 4;
    double root = (pull + sqrt(pull * pull + rate * power)) / rate;
    return (gamma_curve){power + pull * root, rate - pull / root};
}

/* The log of the posterior over the curve. Both are densities of log s. */
static double log_excess(const evidence *seen, gamma_curve curve, shape at)
{
    return log_posterior(seen, at) + curve.shape * log(at.size) + curve.rate / at.size;
}

static bool within_limit(const evidence *seen, shape at)
{
    return seen->size_limit == 0 || at.size <= seen->size_limit;
}

static void move_size(const evidence *seen, bool afresh, shape *present, gsel_rng *rng)
{
    gamma_curve curve = fit_gamma(seen, present->lean);
    double gamma = gsel_overrelax_gamma(rng, curve.shape, afresh ? 0 : curve.rate / present->size);
    shape next = {curve.rate / gamma, present->lean};
    /* While the weights are still shifting, the old size may be too far out to be left. */
    if (within_limit(seen, next) &&
        (afresh || next.lean == 0 ||
         log(gsel_rng_uniform(rng)) <
             log_excess(seen, curve, next) - log_excess(seen, curve, *present)))
        *present = next;
    if (within_limit(seen, (shape){.size = curve.rate / curve.shape / NEAR_LIMIT}))
        return;
    next.size = present->size * exp(gsel_rng_normal(rng) / sqrt(curve.shape));
    if (within_limit(seen, next) &&
        log(gsel_rng_uniform(rng)) < log_posterior(seen, next) - log_posterior(seen, *present))
        *present = next;
}

/* A random walk, whose steps range from the whole interval down to about the standard error. */
static void move_lean(const evidence *seen, shape *present, gsel_rng *rng)
{
    double height = log_likelihood(seen, *present);
    int lengths = 1 + ilogb(1 + seen->count) / 2;
    for (int step = 0; step < LEAN_STEPS; step++) {
        double length = seen->lean_limit / (1 << gsel_rng_below(rng, lengths));
        shape next = {present->size, present->lean + length * (2 * gsel_rng_uniform(rng) - 1)};
        if (next.lean < 0 || next.lean > seen->lean_limit)
            continue;
        double next_height = log_likelihood(seen, next);
        if (log(gsel_rng_uniform(rng)) < next_height - height) {
            *present = next;
            height = next_height;
        }
    }
}

void gsel_learned_update_slab(gsel_learned *prior, const gsel_term_counts *counts, gsel_rng *rng)
{
    gsel_slab *slab = &prior->slab;
    evidence seen = {(double)counts->weights,
                     gsel_unfixed(counts->sum),
                     gsel_unfixed(counts->squares),
                     (SIZE_SHAPE - 1) * prior->slab_centre,
                     prior->slab_limit,
                     prior->lean_limit};
    shape present = {.lean = slab->centre != 0 ? slab->centre / sqrt(slab->variance) : 0};
    present.size = slab->variance / variance_per_size(present.lean);
    move_size(&seen, prior->afresh, &present, rng);
    if (seen.lean_limit > 0)
        move_lean(&seen, &present, rng);
    slab->variance = present.size * variance_per_size(present.lean);
    slab->centre = present.lean * sqrt(slab->variance);
}
