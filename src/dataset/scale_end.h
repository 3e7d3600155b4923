/* Whether the last point of a scale is really a code for missing, as 0 may be beside 1 to 5. No gap
 * shows that, but the other answers in its rows can. */
#ifndef GSEL_DATASET_SCALE_END_H
#define GSEL_DATASET_SCALE_END_H

#include "base/arena.h"
#include "dataset/column.h"

enum { GSEL_SCALE_END_ITEMS = 16 };

typedef struct gsel_scale_end {
    const gsel_raw_column *items[GSEL_SCALE_END_ITEMS];
    int count;
    double code; /* this value and any beyond it are suspected */
    int side;    /* 1 at the top of the scale, -1 at the bottom */
} gsel_scale_end;

bool gsel_scale_end_is_code(const gsel_scale_end *end, gsel_arena *arena);

#endif
