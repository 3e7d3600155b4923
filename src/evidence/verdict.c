#include "evidence/verdict.h"

#include <math.h>

gsel_verdict gsel_verdict_at(const gsel_estimate *estimate, size_t edge, double probability)
{
    const double *factors = estimate->fields[GSEL_EDGE_BAYES_FACTOR];
    if (isnan(probability))
        return GSEL_NO_VERDICT;
    if (probability >= GSEL_DECISIVE && (!factors || factors[edge] >= GSEL_FACTOR_FOR_PRESENCE))
        return GSEL_PRESENT;
    if (1 - probability >= GSEL_DECISIVE && (!factors || factors[edge] <= GSEL_FACTOR_FOR_ABSENCE))
        return GSEL_ABSENT;
    return GSEL_UNDECIDED;
}

gsel_verdict gsel_verdict_of(const gsel_estimate *estimate, size_t edge)
{
    const double *probabilities = estimate->fields[GSEL_EDGE_PROBABILITY];
    return gsel_verdict_at(estimate, edge, probabilities ? probabilities[edge] : NAN);
}

const char *gsel_verdict_name(gsel_verdict verdict)
{
    static const char *const names[] = {[GSEL_PRESENT] = "present",
                                        [GSEL_UNDECIDED] = "undecided",
                                        [GSEL_ABSENT] = "absent",
                                        [GSEL_NO_VERDICT] = ""};
    return names[verdict];
}
