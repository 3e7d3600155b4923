#include "gaussian/regression.h"

#include <string.h>

#include "base/layout.h"
#include "numeric/cholesky.h"

static void clear_from(gsel_collapsed *regression, int first)
{
    size_t room = regression->room;
    for (size_t k = first; k < room; k++) {
        memset(regression->covariance + k * room, 0, room * sizeof(double));
        regression->covariance[k * room + k] = k > 0 ? regression->slab_variance : 0;
        regression->variances[k] = regression->slab_variance;
        regression->means[k] = 0;
        regression->groups[k] = 0;
    }
}

void gsel_collapsed_clear(gsel_collapsed *regression, double squares, double slab_variance)
{
    regression->size = GSEL_FIRST_COLUMN;
    regression->squares = squares;
    regression->slab_variance = slab_variance;
    clear_from(regression, 0);
}

static size_t place_arrays(gsel_collapsed *regression, char *base)
{
    gsel_layout layout = {.base = base};
    size_t room = regression->room;
    regression->sources = GSEL_PLACE(&layout, int64_t, room);
    regression->groups = GSEL_PLACE(&layout, uint64_t, room);
    regression->means = GSEL_PLACE(&layout, double, room);
    regression->variances = GSEL_PLACE(&layout, double, room);
    regression->covariance = GSEL_PLACE(&layout, double, (room * room));
    regression->drawn = GSEL_PLACE(&layout, double, room);
    return layout.size;
}

bool gsel_collapsed_grow(gsel_collapsed *regression, gsel_arena *arena)
{
    gsel_collapsed wider = *regression;
    size_t old = regression->room;
    wider.room = (int)gsel_round_up(old + old / 4 + 1, GSEL_COLUMN_STEP);
    char *base = gsel_arena_alloc(arena, 1, place_arrays(&wider, NULL));
    if (!base)
        return false;
    place_arrays(&wider, base);
    for (size_t k = 0; k < old; k++) {
        memcpy(wider.covariance + k * wider.room, regression->covariance + k * old,
               old * sizeof(double));
        wider.variances[k] = regression->variances[k];
        wider.means[k] = regression->means[k];
        wider.groups[k] = regression->groups[k];
        wider.sources[k] = regression->sources[k];
    }
    clear_from(&wider, (int)old);
    *regression = wider;
    return true;
}

void gsel_collapsed_draw(gsel_collapsed *regression, double deviation, gsel_rng *rng)
{
    int count = regression->size - GSEL_FIRST_COLUMN, room = regression->room;
    if (count == 0)
        return;
    double *factor = regression->covariance + GSEL_FIRST_COLUMN * (room + 1);
    double *drawn = regression->drawn + GSEL_FIRST_COLUMN;
    bool factored = gsel_cholesky(factor, count, room); /* or else the noise is below rounding */
    for (int i = 0; i < count; i++)
        drawn[i] = deviation * gsel_rng_normal(rng);
    for (int i = count - 1; i >= 0; i--) {
        double noise = 0;
        for (int j = 0; factored && j <= i; j++)
            noise += factor[i * room + j] * drawn[j];
        drawn[i] = regression->means[GSEL_FIRST_COLUMN + i] + noise;
    }
}
