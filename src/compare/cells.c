#include "compare/cells.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"
#include "base/rng.h"

/* A subject is in the first group, the second, or both. */
enum { IN_FIRST = 1, IN_SECOND = 2, IN_BOTH = 3, STRATA };

/* However unequal the groups, both together get at most this many times the cells wanted. */
enum { MOST_CELLS_OVER_WANTED = 16 };

static size_t subject_of(const gsel_data *data, size_t row)
{
    return data->subjects ? (size_t)data->subjects[row] : row;
}

/* Fills strata[n], by subject. */
static void find_strata(gsel_cells *cells, uint8_t *strata, size_t *sizes)
{
    const gsel_data *data = cells->rows->job->data;
    for (int side = 0; side < 2; side++) {
        const size_t *start = data->group_start + cells->groups[side];
        for (size_t row = start[0]; row < start[1]; row++)
            if (cells->rows->weights[row] > 0) {
                strata[subject_of(data, row)] |= 1 << side;
                cells->n++;
            }
    }
    for (size_t subject = 0; subject < data->shape.n; subject++)
        sizes[strata[subject]]++;
    cells->subjects[0] = sizes[IN_FIRST] + sizes[IN_BOTH];
    cells->subjects[1] = sizes[IN_SECOND] + sizes[IN_BOTH];
}

/* Gives each subject of a stratum a place below `count`, at random, so that a sorted file does not
 * make the cells unlike. The deal is the same under every seed. */
static void deal_stratum(const uint8_t *strata, size_t n, int stratum, int count, int *members,
                         int *places)
{
    size_t size = 0;
    for (size_t subject = 0; subject < n; subject++)
        if (strata[subject] == stratum)
            members[size++] = (int)subject;
    gsel_rng rng = gsel_rng_start(
        gsel_stream_numbered(gsel_stream_named((gsel_stream){{0}}, "cells"), stratum));
    gsel_rng_shuffle(&rng, members, size);
    for (size_t i = 0; i < size; i++)
        places[members[i]] = (int)(i % count);
}

/* Advances each cell's place in `next` past its rows, and lists them if there is room yet. */
static void list_rows(gsel_cells *cells, const uint8_t *strata, const int *places, size_t *next)
{
    const gsel_data *data = cells->rows->job->data;
    for (int side = 0; side < 2; side++) {
        const size_t *start = data->group_start + cells->groups[side];
        for (size_t row = start[0]; row < start[1]; row++) {
            size_t subject = subject_of(data, row);
            if (cells->rows->weights[row] == 0)
                continue;
            int cell = side * cells->counts[0] + places[subject] +
                       (strata[subject] == IN_BOTH ? 0 : cells->partners);
            if (cells->order) {
                cells->order[next[cell]] = row;
                cells->masses[cell] += cells->weights[next[cell]] = cells->rows->weights[row];
            }
            next[cell]++;
        }
    }
}

gsel_cells gsel_cells_deal(const gsel_compared_rows *rows, int first, int second, int wanted,
                           gsel_arena *arena)
{
    gsel_cells cells = {rows, .groups = {first, second}};
    uint8_t *strata = GSEL_NEW(arena, uint8_t, rows->n);
    int *members = GSEL_NEW(arena, int, rows->n), *places = GSEL_NEW(arena, int, rows->n);
    if (arena->failed)
        return cells;
    size_t sizes[STRATA] = {0};
    find_strata(&cells, strata, sizes);
    double fewer = (double)gsel_cells_fewer_subjects(&cells);
    double all = (double)(cells.subjects[0] + cells.subjects[1]);
    double per_cell = ceil(fmax(fewer, all / MOST_CELLS_OVER_WANTED) / wanted);
    int counts[STRATA] = {0};
    for (int stratum = IN_FIRST; stratum < STRATA; stratum++) {
        counts[stratum] = (int)ceil((double)sizes[stratum] / per_cell);
        deal_stratum(strata, rows->n, stratum, counts[stratum], members, places);
    }
    cells.partners = counts[IN_BOTH];
    cells.counts[0] = cells.partners + counts[IN_FIRST];
    cells.counts[1] = cells.partners + counts[IN_SECOND];
    cells.count = cells.counts[0] + cells.counts[1];

    size_t *next = GSEL_NEW(arena, size_t, cells.count);
    size_t *order = GSEL_NEW(arena, size_t, cells.n);
    cells.starts = GSEL_NEW(arena, size_t, cells.count + 1);
    cells.weights = GSEL_NEW(arena, double, cells.n);
    cells.masses = GSEL_NEW(arena, double, cells.count);
    if (arena->failed)
        return cells;
    list_rows(&cells, strata, places, next);
    for (int cell = 0; cell < cells.count; cell++)
        cells.starts[cell + 1] = cells.starts[cell] + next[cell];
    cells.order = order;
    list_rows(&cells, strata, places, memcpy(next, cells.starts, cells.count * sizeof *next));
    return cells;
}

void gsel_cells_multiply(const gsel_cells *cells, const float *left, const float *right,
                         size_t first, size_t end, float *products)
{
    int width = cells->rows->width, n = (int)cells->n;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, width, width, (int)(end - first), 1,
                left + first, n, right + first, n, 0, products, width);
}

void gsel_cells_cross(const gsel_cells *cells, const float *columns, int count, size_t rows,
                      float *scratch, double *products)
{
    cblas_ssyrk(CblasRowMajor, CblasLower, CblasNoTrans, count, (int)rows, 1, columns,
                (int)cells->n, 0, scratch, count);
    for (int a = 0; a < count; a++)
        for (int b = 0; b <= a; b++)
            products[a * count + b] = scratch[a * count + b];
}
