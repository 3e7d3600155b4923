/* A tempered burn-in. Over its first half the evidence for edges grows from that of a few rows to
 * that of all. Strong edges then settle before weak ones can lock them out, and a chain is not
 * caught in the first mode that it meets. */
#ifndef GSEL_MCMC_TEMPERING_H
#define GSEL_MCMC_TEMPERING_H

#include "mcmc/sampler.h"

/* The power of a likelihood with `rows` rows to a group: (15) of docs/maths/obfbf.md. It rises in
 * a few steps, so that a sampler can keep what it has worked out at one power. */
static inline double gsel_tempering_power(const gsel_step *step, double rows)
{
    enum { LEVELS = 16, FIRST_ROWS = 20 };
    if (step->phase >= GSEL_MIDDLE || rows <= FIRST_ROWS)
        return 1;
    int64_t burn_in = step->age - step->sweep, level = step->age * 2 * LEVELS / burn_in;
    return pow(FIRST_ROWS / rows, 1 - (double)level / LEVELS);
}

#endif
