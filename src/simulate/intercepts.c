#include "simulate/intercepts.h"

#include "base/numeric.h"

enum { MOST_DRAWS = 25, PASSES = 20 };

/* Reweighted rows are trusted while their effective number is this share of all. */
static const double LEAST_EFFECTIVE = 0.3;

/* The search ends when the intercepts cost the rows less than this share of their effective number,
 * beyond what chance alone would cost. */
static const double SETTLED_LOSS = 0.1, CHANCE_LOSS_PER_INTERCEPT = 2.5;
static const double LARGEST_FACTOR = 7;

/* Moves one variable's intercepts, and the rows' weights with them, so that it has its margin.
 * Returns the rows' effective number, as a share of all. */
static double reweight(const gsel_intercept_search *search, int variable, const uint8_t *column,
                       double *weights)
{
    double totals[UINT8_MAX + 1] = {0}, factors[UINT8_MAX + 1], sum = 0, squares = 0;
    for (size_t row = 0; row < search->rows; row++) {
        totals[column[row]] += weights[row];
        sum += weights[row];
    }
    for (int level = 0; level < search->levels[variable]; level++) {
        int at = variable * search->most_levels + level;
        factors[level] = fmin(fmax(search->targets[at] * sum / totals[level], 1 / LARGEST_FACTOR),
                              LARGEST_FACTOR);
        /* A level so rare that the rows may well lack it keeps its intercept. */
        if (totals[level] == 0 && search->targets[at] * (double)search->rows < LARGEST_FACTOR)
            factors[level] = 1;
        search->intercepts[at] += gsel_portable_log(factors[level]);
    }
    sum = 0;
    for (size_t row = 0; row < search->rows; row++) {
        weights[row] *= factors[column[row]];
        sum += weights[row];
        squares += weights[row] * weights[row];
    }
    return sum * sum / squares / (double)search->rows;
}

void gsel_intercepts_find(const gsel_intercept_search *search, gsel_arena *arena)
{
    int free_intercepts = 0;
    for (int variable = 0; variable < search->p; variable++)
        free_intercepts += GSEL_MAX(search->levels[variable] - 1, 0);
    if (free_intercepts == 0)
        return;
    double settled = gsel_portable_exp(-SETTLED_LOSS - CHANCE_LOSS_PER_INTERCEPT * free_intercepts /
                                                           (double)search->rows);
    uint8_t *drawn = GSEL_NEW(arena, uint8_t, (search->p * search->rows));
    double *weights = GSEL_NEW(arena, double, search->rows);
    for (int draws = 0, next = 0; draws < MOST_DRAWS && !arena->failed; draws++) {
        gsel_arena scratch = {0};
        bool is_sound = search->draw(search->context, drawn, &scratch);
        arena->failed |= scratch.failed;
        gsel_arena_free(&scratch);
        for (size_t row = 0; row < search->rows; row++)
            weights[row] = 1;
        double effective = 1;
        for (int step = 0; step < PASSES * search->p && effective > LEAST_EFFECTIVE; step++) {
            int variable = next++ % search->p;
            if (search->levels[variable] > 1)
                effective = reweight(search, variable, drawn + variable * search->rows, weights);
        }
        if (is_sound && effective > fmax(settled, LEAST_EFFECTIVE))
            return;
    }
}
