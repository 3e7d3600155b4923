/* Two groups' rows, dealt into the cells that a permutation moves. A subject's rows in a group lie
 * in one cell, and if it is in both groups its two cells are partners. */
#ifndef GSEL_COMPARE_CELLS_H
#define GSEL_COMPARE_CELLS_H

#include "compare/scores.h"

/* Side 0 is the first group. Each side's cells start with those that have partners, in one order.
 */
typedef struct gsel_cells {
    const gsel_compared_rows *rows; /* borrowed */
    int groups[2];
    int counts[2], count, partners; /* of cells on each side, and in all; of pairs of cells */
    size_t subjects[2];             /* a row is a subject if there are none */
    size_t n;                       /* rows of positive weight */
    size_t *order;                  /* [n]: the data's rows, cell by cell */
    size_t *starts;                 /* [count + 1], in `order` */
    double *weights;                /* [n] */
    double *masses;                 /* [count]: the sums of the weights */
} gsel_cells;

/* The smaller group gets about `wanted` cells, or one for each subject. Check the arena before use.
 */
gsel_cells gsel_cells_deal(const gsel_compared_rows *rows, int first, int second, int wanted,
                           gsel_arena *arena);

static inline size_t gsel_cells_fewer_subjects(const gsel_cells *cells)
{
    return cells->subjects[cells->subjects[1] < cells->subjects[0]];
}

static inline int gsel_cell_side(const gsel_cells *cells, size_t cell)
{
    return cell >= (size_t)cells->counts[0];
}

/* Where a side's rows start in `order`; side 2 gives their end. */
static inline size_t gsel_side_start(const gsel_cells *cells, int side)
{
    return cells->starts[side == 0 ? 0 : side == 1 ? cells->counts[0] : cells->count];
}

/* Writes products[width][width]: the sums from `first` to `end` of each column of left[width][n]
 * times each of right[width][n]. */
void gsel_cells_multiply(const gsel_cells *cells, const float *left, const float *right,
                         size_t first, size_t end, float *products);

/* Writes the lower triangle of products[count][count]: the sums over so many rows of each two of
 * columns[count][n]. `scratch` is as large. */
void gsel_cells_cross(const gsel_cells *cells, const float *columns, int count, size_t rows,
                      float *scratch, double *products);

#endif
