#include "simulate/score_field.h"

#include "base/numeric.h"

enum { BURN_IN_ROWS = 40 };

typedef double level_masses[GSEL_MOST_BINS];

/* Of a variable's levels in one row, before its neighbours have their say. */
static void find_masses(const gsel_score_field *field, int variable, const double *covariates,
                        double *masses)
{
    const gsel_field_variable *own = &field->variables[variable];
    double effect = 0;
    for (int j = 0; j < field->covariates; j++)
        effect += own->slopes[j] * covariates[j];
    for (int level = 0; level < own->levels; level++)
        masses[level] =
            gsel_portable_exp(field->intercepts[variable][level] + effect * own->scores[level]);
}

static uint8_t draw_level(const gsel_field_variable *own, const double *alone, const uint8_t *state,
                          gsel_rng *rng)
{
    level_masses cumulative;
    int levels = own->levels, drawn = 0;
    for (int level = 0; level < levels; level++)
        cumulative[level] = alone[level];
    for (const gsel_field_neighbour *edge = own->neighbours; edge < own->neighbours + own->degree;
         edge++) {
        const double *factors = edge->factors + state[edge->variable] * levels;
        for (int level = 0; level < levels; level++)
            cumulative[level] *= factors[level];
    }
    for (int level = 1; level < levels; level++)
        cumulative[level] += cumulative[level - 1];
    double point = gsel_rng_uniform(rng) * cumulative[levels - 1];
    for (int level = 0; level + 1 < levels; level++)
        drawn += cumulative[level] <= point;
    return (uint8_t)drawn;
}

void gsel_score_field_draw(const gsel_score_field *field, const double *covariates, size_t rows,
                           gsel_stream stream, uint8_t *drawn, gsel_arena *arena)
{
    uint8_t *state = GSEL_NEW(arena, uint8_t, field->p);
    level_masses *masses = GSEL_NEW(arena, level_masses, field->p);
    if (arena->failed)
        return;
    gsel_rng rng = gsel_rng_start(stream);
    for (int a = 0; a < field->p; a++)
        state[a] = (uint8_t)gsel_rng_below(&rng, field->variables[a].levels);
    for (size_t row = 0; row < rows; row++) {
        for (int a = 0; a < field->p && (row == 0 || field->covariates > 0); a++)
            find_masses(field, a, covariates + row * field->covariates, masses[a]);
        for (int sweep = 0; sweep < field->thinning * (row == 0 ? BURN_IN_ROWS : 1); sweep++)
            for (int a = 0; a < field->p; a++)
                if (sweep == 0 || field->variables[a].degree > 0)
                    state[a] = draw_level(&field->variables[a], masses[a], state, &rng);
        for (int a = 0; a < field->p; a++)
            drawn[a * rows + row] = state[a];
    }
}
