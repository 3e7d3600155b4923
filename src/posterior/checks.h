/* The posterior predictive check: patterns in a variable's rows that its distribution given its
 * neighbours would not reproduce. Equation numbers are those of docs/maths/centrality.md. */
#ifndef GSEL_POSTERIOR_CHECKS_H
#define GSEL_POSTERIOR_CHECKS_H

#include "posterior/rows.h"

/* Adds the fields, with nothing checked yet. */
void gsel_checks_add(gsel_estimate *estimate);

/* Fills one group's part of them. Check the arena afterwards. */
void gsel_checks_run(const gsel_group_rows *rows, gsel_estimate *estimate, gsel_arena *arena);

#endif
