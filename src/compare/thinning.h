/* A random part of a very long data set, which bounds the time and memory of the comparisons. */
#ifndef GSEL_COMPARE_THINNING_H
#define GSEL_COMPARE_THINNING_H

#include "fit/data.h"

/* Keeps about `most` rows of each larger group, and a subject's rows together. The result borrows
 * from `data` and the arena; check that before use. */
gsel_data gsel_thinned(const gsel_data *data, size_t most, gsel_arena *arena);

#endif
