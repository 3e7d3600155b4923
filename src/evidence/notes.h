#ifndef GSEL_EVIDENCE_NOTES_H
#define GSEL_EVIDENCE_NOTES_H

#include "fit/estimate.h"

/* Notes the groups, variables and pairs whose Bayes factors are exactly 1, and the probable edges
 * that their own group's rows do not bear out. */
void gsel_evidence_notes(const gsel_data *data, gsel_estimate *estimate);

#endif
