/* Keys that are lists: a value for each group, or the ends of a range. */
#ifndef GSEL_SIMULATE_KEYS_H
#define GSEL_SIMULATE_KEYS_H

#include "base/rng.h"
#include "base/settings.h"

/* A list has one value for all groups, or one for each, unless it is not given. */
gsel_status gsel_check_per_group(const gsel_value *list, int q, gsel_error *err);

static inline double gsel_of_group(const gsel_value *list, int group)
{
    return list->numbers[list->count > 1 ? group : 0];
}

/* A range is one number, or its lower and upper end. */
gsel_status gsel_check_range(const gsel_value *range, gsel_error *err);
double gsel_draw_in_range(const gsel_value *range, gsel_rng *rng);

#endif
