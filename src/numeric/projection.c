#include "numeric/projection.h"

#include "numeric/cholesky.h"

/* A variable is fixed by others if they leave less than this share of its sum of squares. */
static const double NEGLIGIBLE = 1e-10;

gsel_held gsel_held_new(const double *cross, int width, int most, gsel_arena *arena)
{
    size_t room = most + 2; /* two more rows are scratch */
    return (gsel_held){cross, width, (int)room, .members = GSEL_NEW(arena, int, room),
                       .factor = GSEL_NEW(arena, double, room *room)};
}

static double product_of(const gsel_held *held, int a, int b)
{
    return held->cross[(size_t)GSEL_MAX(a, b) * held->width + GSEL_MIN(a, b)];
}

static double *spare_row(const gsel_held *held, int which)
{
    return held->factor + (size_t)(held->count + which) * held->room;
}

/* Fills row[count] with the variable's projection. Returns the sum of squares that is left. */
static double project(const gsel_held *held, int variable, double *row)
{
    double squares = product_of(held, variable, variable), left = squares;
    for (int i = 0; i < held->count; i++)
        row[i] = product_of(held, variable, held->members[i]);
    gsel_cholesky_forward(held->factor, held->count, held->room, row);
    for (int i = 0; i < held->count; i++)
        left -= row[i] * row[i];
    return left > NEGLIGIBLE * squares ? left : 0;
}

double gsel_held_squares(const gsel_held *held, int variable)
{
    return project(held, variable, spare_row(held, 0));
}

double gsel_held_regress(const gsel_held *held, int variable, double *slopes)
{
    double left = project(held, variable, slopes);
    gsel_cholesky_backward(held->factor, held->count, held->room, slopes);
    return left;
}

void gsel_held_add(gsel_held *held, int variable)
{
    double left = gsel_held_squares(held, variable);
    if (left == 0)
        return;
    spare_row(held, 0)[held->count] = sqrt(left);
    held->members[held->count++] = variable;
}

gsel_residual_products gsel_held_residuals(const gsel_held *held, int a, int b)
{
    double *row_a = spare_row(held, 0), *row_b = spare_row(held, 1);
    gsel_residual_products left = {project(held, a, row_a), project(held, b, row_b),
                                   product_of(held, a, b)};
    for (int i = 0; i < held->count; i++)
        left.product -= row_a[i] * row_b[i];
    return left;
}
