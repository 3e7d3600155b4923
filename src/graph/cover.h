/* Vertex covers: sets that hold an end of every edge. Both problems here are hard in general, so
 * each stops at a fixed amount of work, about a second's. */
#ifndef GSEL_GRAPH_COVER_H
#define GSEL_GRAPH_COVER_H

#include "base/arena.h"
#include "base/bitset.h"

/* `adjacent` is [p][gsel_bitset_words(p)] and symmetric. */

/* Adds to cover[p] the fewest vertices that complete it, and of equal choices the first in vertex
 * order. If work runs out it is still a cover, and `proven` says whether it is a least one. */
gsel_status gsel_cover_complete(const uint64_t *adjacent, int p, uint8_t *cover, bool *proven,
                                gsel_error *err);

/* The number of covers, or NaN if work runs out. */
gsel_status gsel_cover_count(const uint64_t *adjacent, int p, long double *count, gsel_error *err);

#endif
