/* Which candidates act, for a method that finds the graph by other means. */
#ifndef GSEL_DECOMPOSABLE_SCREEN_H
#define GSEL_DECOMPOSABLE_SCREEN_H

#include "decomposable/fit.h"

gsel_status gsel_screen_check(const gsel_shape *shape, gsel_error *err);
gsel_cost gsel_screen_cost(const gsel_shape *shape);

/* A run of obfbf's model, of fixed length, on one group of complete rows. Every rank must call it,
 * and gets the predictors and any effects. Neither the job's settings nor its seed has a
 * say, and it saves no checkpoint, so a resumed fit repeats it to the bit. */
gsel_status gsel_screen_predictors(const gsel_job *job, gsel_estimate *estimate, gsel_error *err);

#endif
