/* Whether an edge is there, by its probability and by its own group's rows together. */
#ifndef GSEL_EVIDENCE_VERDICT_H
#define GSEL_EVIDENCE_VERDICT_H

#include "fit/estimate.h"

typedef enum gsel_verdict {
    GSEL_PRESENT,
    GSEL_UNDECIDED,
    GSEL_ABSENT,
    GSEL_NO_VERDICT
} gsel_verdict;

/* An edge is present from this probability up, and absent from one minus it down, provided that its
 * Bayes factor agrees. A prior that expects few edges already speaks against presence, so absence
 * asks more of the rows. */
#define GSEL_DECISIVE 0.9
#define GSEL_FACTOR_FOR_PRESENCE 3.0
#define GSEL_FACTOR_FOR_ABSENCE 0.1

/* `edge` is a place in [group][pair]. Without Bayes factors, the probability alone decides. */
gsel_verdict gsel_verdict_of(const gsel_estimate *estimate, size_t edge);
/* The same if the edge had this probability. */
gsel_verdict gsel_verdict_at(const gsel_estimate *estimate, size_t edge, double probability);
const char *gsel_verdict_name(gsel_verdict verdict);

#endif
