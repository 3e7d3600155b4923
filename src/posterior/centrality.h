/* Each variable's strength, expected influence and predictability in each group, and their
 * differences between groups. Equation numbers are those of docs/maths/centrality.md. */
#ifndef GSEL_POSTERIOR_CENTRALITY_H
#define GSEL_POSTERIOR_CENTRALITY_H

#include "posterior/interval.h"

/* `own` is [q][p][GSEL_MEASURES]: what each group's own rows say, or NaN. The intervals of strength
 * and expected influence hold both that and the posterior's. The estimate must have weights. */
gsel_status gsel_centrality_report(const gsel_data *data, const gsel_interval *own,
                                   gsel_estimate *estimate, gsel_error *err);

#endif
