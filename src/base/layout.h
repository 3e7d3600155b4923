/* Arrays laid end to end in one block, which can then be saved or sent as a whole. Run the code
 * that lays them out twice: with a NULL base to learn the size, then on zeroed memory. */
#ifndef GSEL_BASE_LAYOUT_H
#define GSEL_BASE_LAYOUT_H

#include "base/numeric.h"

typedef struct gsel_layout {
    char *base;
    size_t size;
} gsel_layout;

static inline void *gsel_layout_place(gsel_layout *layout, size_t count, size_t size)
{
    void *place = layout->base ? layout->base + layout->size : NULL;
    layout->size += gsel_round_up(count * size, 64);
    return place;
}

#define GSEL_PLACE(layout, type, count) ((type *)gsel_layout_place(layout, count, sizeof(type)))

#endif
