#include "numeric/minimise.h"

#include <string.h>

#include "base/numeric.h"
#include "numeric/dot.h"

enum { MEMORY = 8, MOST_STEPS = 500, MOST_HALVINGS = 40 };
static const double SUFFICIENT_DECREASE = 1e-4;

/* The latest steps, and the changes in the gradient over them; step i is in place i % MEMORY. */
typedef struct history {
    int count;
    double *steps, *changes; /* [MEMORY][size] */
    double products[MEMORY], scale;
} history;

static void add_multiple(double scale, const double *x, double *y, size_t size)
{
    for (size_t i = 0; i < size; i++)
        y[i] += scale * x[i];
}

/* The two-loop recursion: multiplies `vector` by the estimate of the inverse Hessian. */
static void precondition(const gsel_objective *objective, const history *past, double *vector)
{
    size_t size = objective->size;
    int first = GSEL_MAX(past->count - MEMORY, 0);
    double shares[MEMORY];
    for (int step = past->count - 1; step >= first; step--) {
        int at = step % MEMORY;
        shares[at] = gsel_plain_dot(past->steps + at * size, vector, size) / past->products[at];
        add_multiple(-shares[at], past->changes + at * size, vector, size);
    }
    for (size_t i = 0; i < size; i++)
        vector[i] *= past->scale / objective->curvatures[i];
    for (int step = first; step < past->count; step++) {
        int at = step % MEMORY;
        double back = gsel_plain_dot(past->changes + at * size, vector, size) / past->products[at];
        add_multiple(shares[at] - back, past->steps + at * size, vector, size);
    }
}

/* Ignores a step along which the function is not convex. */
static void remember(const gsel_objective *objective, history *past, const double *step,
                     const double *change)
{
    size_t size = objective->size, at = past->count % MEMORY;
    double product = gsel_plain_dot(step, change, size), squares = 0;
    if (!(product > 0))
        return;
    for (size_t i = 0; i < size; i++)
        squares += change[i] * change[i] / objective->curvatures[i];
    memcpy(past->steps + at * size, step, size * sizeof *step);
    memcpy(past->changes + at * size, change, size * sizeof *change);
    past->products[at] = product;
    past->scale = product / squares;
    past->count++;
}

void gsel_minimise(const gsel_objective *objective, double *point, double tolerance,
                   gsel_arena *arena)
{
    size_t size = objective->size;
    history past = {.steps = GSEL_NEW(arena, double, (MEMORY * size)),
                    .changes = GSEL_NEW(arena, double, (MEMORY * size)),
                    .scale = 1};
    double *gradient = GSEL_NEW(arena, double, size), *change = GSEL_NEW(arena, double, size);
    double *step = GSEL_NEW(arena, double, size), *trial = GSEL_NEW(arena, double, size);
    if (arena->failed)
        return;
    double value = objective->evaluate(objective->context, point, gradient), gain = INFINITY;
    for (int steps = 0; steps < MOST_STEPS && gain > tolerance; steps++) {
        for (size_t i = 0; i < size; i++)
            step[i] = -2 * gradient[i];
        precondition(objective, &past, step);
        int halvings = 0;
        do {
            if (++halvings > MOST_HALVINGS)
                return;
            for (size_t i = 0; i < size; i++) {
                step[i] /= 2;
                trial[i] = point[i] + step[i];
            }
            gain = value - objective->evaluate(objective->context, trial, change);
        } while (!(gain >= -SUFFICIENT_DECREASE * gsel_plain_dot(step, gradient, size)));
        value -= gain;
        memcpy(point, trial, size * sizeof *point);
        add_multiple(-1, gradient, change, size);
        add_multiple(1, change, gradient, size);
        remember(objective, &past, step, change);
    }
}
