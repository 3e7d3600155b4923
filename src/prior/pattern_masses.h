/* The posterior of a term's pattern under the linking prior. It is written for any type with
 * arithmetic: define `gsel_mass` as double or as a vector before including this. */
#ifndef GSEL_PRIOR_PATTERN_MASSES_H
#define GSEL_PRIOR_PATTERN_MASSES_H

#include "prior/linking.h"

/* Weighs the 2^q patterns by their prior and each group's Bayes factor for the edge. Gives each
 * group's chance of the edge, and returns the total mass of the patterns that are not empty. */
static inline gsel_mass gsel_weigh_patterns(const double *prior, int q, const gsel_mass *odds,
                                            gsel_mass *masses, gsel_mass *margins)
{
    const gsel_mass zero = {0};
    gsel_mass folded[1 << GSEL_MAX_LINKED_GROUPS];
    int patterns = 1;
    masses[0] = zero + 1;
    for (int x = 0; x < q; x++, patterns *= 2) {
        gsel_mass out = 1 / (1 + odds[x]), in = odds[x] * out;
        for (int pattern = 0; pattern < patterns; pattern++) {
            masses[patterns + pattern] = masses[pattern] * in;
            masses[pattern] *= out;
        }
    }
    for (int pattern = 0; pattern < patterns; pattern++)
        folded[pattern] = masses[pattern] *= (float)prior[pattern] + 1e-33f;

    /* Summing out the last group each time gives every margin in 2^q steps. */
    folded[0] = zero;
    for (int x = q - 1, half = patterns / 2; x >= 0; x--, half /= 2) {
        gsel_mass sum = zero;
        for (int pattern = 0; pattern < half; pattern++) {
            sum += folded[half + pattern];
            folded[pattern] += folded[half + pattern];
        }
        margins[x] = sum;
    }
    gsel_mass scale = 1 / (masses[0] + folded[0]);
    for (int x = 0; x < q; x++)
        margins[x] *= scale;
    return folded[0];
}

#endif
