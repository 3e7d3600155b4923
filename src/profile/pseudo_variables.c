#include "profile/pseudo_variables.h"

#include <cblas.h>
#include <string.h>

enum { BATCH = 16 };

gsel_pseudo_variables gsel_pseudo_variables_new(int p, gsel_arena *arena)
{
    size_t size = p;
    return (gsel_pseudo_variables){.p = p,
                                   .rows = GSEL_NEW(arena, double, 2 * size * size),
                                   .weights = GSEL_NEW(arena, double, size *BATCH),
                                   .changes = GSEL_NEW(arena, double, 2 * size * BATCH),
                                   .read = GSEL_NEW(arena, double, 2 * size * size),
                                   .read_weights = GSEL_NEW(arena, double, size *BATCH)};
}

void gsel_pseudo_variables_start(gsel_pseudo_variables *pseudo, const double *concentration,
                                 const double *observed)
{
    int p = pseudo->p;
    pseudo->waiting = 0;
    for (size_t a = 0; a < (size_t)p; a++)
        memcpy(pseudo->rows + a * 2 * p, concentration + a * p, p * sizeof *concentration);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, p, p, p, 1, concentration, p, observed,
                p, 0, pseudo->rows + p, 2 * p);
}

static void apply_changes(const gsel_pseudo_variables *pseudo, const double *weights, int count,
                          double *rows)
{
    int p = pseudo->p;
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, count, 2 * p, pseudo->waiting, 1, weights,
                p, pseudo->changes, 2 * p, 1, rows, 2 * p);
}

const double *gsel_pseudo_variables_read(gsel_pseudo_variables *pseudo, const int *vertices,
                                         int count)
{
    size_t p = pseudo->p;
    for (int i = 0; i < count; i++) {
        memcpy(pseudo->read + 2 * p * i, pseudo->rows + 2 * p * vertices[i],
               2 * p * sizeof(double));
        for (int k = 0; k < pseudo->waiting; k++)
            pseudo->read_weights[k * p + i] = pseudo->weights[k * p + vertices[i]];
    }
    apply_changes(pseudo, pseudo->read_weights, count, pseudo->read);
    return pseudo->read;
}

void gsel_pseudo_variables_add_outer(gsel_pseudo_variables *pseudo, double weight,
                                     const double *combination)
{
    size_t p = pseudo->p;
    memcpy(pseudo->changes + 2 * p * pseudo->waiting, combination, 2 * p * sizeof *combination);
    for (size_t b = 0; b < p; b++)
        pseudo->weights[pseudo->waiting * p + b] = weight * combination[b];
    if (++pseudo->waiting < BATCH)
        return;
    apply_changes(pseudo, pseudo->weights, pseudo->p, pseudo->rows);
    pseudo->waiting = 0;
}

void gsel_pseudo_variables_leave_out(gsel_pseudo_variables *pseudo, int vertex)
{
    const double *own = gsel_pseudo_variables_read(pseudo, &vertex, 1);
    gsel_pseudo_variables_add_outer(pseudo, -1 / own[vertex], own);
}
