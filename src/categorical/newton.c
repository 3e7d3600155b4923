#include "categorical/newton.h"

#include <string.h>

#include "numeric/cholesky.h"

enum { MAX_RIDGES = 8, RIDGE_GROWTH = 100 };

gsel_newton gsel_newton_new(int size, double unit, gsel_arena *arena)
{
    size_t entries = (size_t)size * size;
    return (gsel_newton){.size = size,
                         .unit = unit,
                         .information = GSEL_NEW(arena, double, entries),
                         .gradient = GSEL_NEW(arena, double, size),
                         .step = GSEL_NEW(arena, double, size),
                         .factor = GSEL_NEW(arena, double, entries)};
}

bool gsel_newton_try(gsel_newton *newton, double ridge)
{
    size_t size = newton->size;
    for (size_t i = 0; i < size; i++) {
        memcpy(newton->factor + i * size, newton->information + i * size, (i + 1) * sizeof(double));
        newton->factor[i * size + i] += ridge * (newton->unit + newton->information[i * size + i]);
    }
    if (!gsel_cholesky_fast(newton->factor, newton->size, newton->size))
        return false;
    memcpy(newton->step, newton->gradient, size * sizeof(double));
    gsel_cholesky_solve(newton->factor, newton->size, newton->size, newton->step);
    newton->decrement = 0;
    for (size_t i = 0; i < size; i++)
        newton->decrement += newton->gradient[i] * newton->step[i];
    return true;
}

bool gsel_newton_solve(gsel_newton *newton, double ridge)
{
    for (int attempt = 0; attempt < MAX_RIDGES; attempt++) {
        if (gsel_newton_try(newton, ridge))
            return true;
        ridge *= RIDGE_GROWTH;
    }
    return false;
}
