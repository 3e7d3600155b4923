/* Vector arithmetic on a conditional's cells, common to classes and rows. For kernels only. */
#ifndef GSEL_ISING_CELLS_H
#define GSEL_ISING_CELLS_H

#include "base/vector.h"
#include "ising/conditional.h"

GSEL_INLINE vint lane_numbers(void)
{
    vint numbers;
    for (int lane = 0; lane < GSEL_LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

GSEL_INLINE vfloat masked(vint mask, vfloat value)
{
    return (vfloat)(mask & (vint)value);
}

GSEL_INLINE const uint64_t *column_of(const gsel_conditional *self, int slot)
{
    return slot == GSEL_INTERCEPT_SLOT ? self->included : self->columns + slot * self->words;
}

GSEL_INLINE void set_odds(gsel_conditional *self, size_t at, vfloat for_one, vfloat for_zero)
{
    vfloat inverse = 1 / (for_one + for_zero);
    vstore(self->fitted + at, for_one * inverse);
    vstore(self->unfitted + at, for_zero * inverse);
}

/* What a change of weight multiplies the odds by, in rows with a 1 and in rows with a 0. */
typedef struct factors {
    vfloat one, zero;
} factors;

GSEL_INLINE factors factors_of(const gsel_conditional *self, double change)
{
    const double longest = 80;
    double for_zero = GSEL_MIN(GSEL_MAX(-change * self->pivot, -longest), longest);
    double for_one = GSEL_MIN(GSEL_MAX(change - change * self->pivot, -longest), longest);
    return (factors){vsplat(expf((float)for_one)), vsplat(expf((float)for_zero))};
}

/* Up to this many rows, rounding costs a log likelihood ratio under 0.002. Larger samples take tiny
 * steps, and work with the factors less 1. */
enum { MOST_ROUNDED_ROWS = 20000 };

GSEL_INLINE factors factors_less_1(const gsel_conditional *self, double change)
{
    return (factors){vsplat((float)expm1(fmin(change - change * self->pivot, 80))),
                     vsplat((float)expm1(fmin(-change * self->pivot, 80)))};
}

/* Sums of fitted probabilities times the column's distance from the pivot, and of their variances
 * times its square. */
typedef struct moments {
    vfloat first, second;
} moments;

/* Adds `rows` rows in which the odds of a 1 are `for_one` to `for_zero`. */
GSEL_INLINE void add_moments(moments *sums, vfloat rows, vfloat distance, vfloat for_one,
                             vfloat for_zero, bool normalised)
{
    vfloat scaled = normalised ? distance : distance / (for_one + for_zero);
    vfloat first = rows * for_one * scaled;
    sums->first += first;
    sums->second += first * (for_zero * scaled);
}

/* log(unfitted + fitted * factor), to relative precision when that is near log 1. */
GSEL_INLINE vfloat log_growth(vfloat fitted, vfloat unfitted, vfloat factor, vfloat factor_less_1)
{
    vfloat excess = fitted * factor_less_1, rounded = 1 + excess;
    vint small = vabs(excess) < 0.25f;
    return vlog(vselect(small, rounded, unfitted + fitted * factor)) +
           (vfloat)(small & (vint)(excess - (rounded - 1)));
}

#endif
