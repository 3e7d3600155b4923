/* The move of a block of groups from one column of a collapsed regression to another, for one
 * source. For *_kernel.c files only.
 *
 * A move is begun once, weighed for any number of destinations, and made for at most one. Beginning
 * and making cost the square of the regression's size, and weighing only the size. */
#ifndef GSEL_GAUSSIAN_MOVES_H
#define GSEL_GAUSSIAN_MOVES_H

#include "gaussian/regression.h"
#include "numeric/vector.h"

#define GSEL_FOR_VECTORS(first, end) for (int first = 0; first < (end); first += GSEL_DOUBLE_LANES)

GSEL_INLINE double *gsel_covariance_row(const gsel_collapsed *regression, int column)
{
    return regression->covariance + (size_t)column * regression->room;
}

/* Most regressions have few columns. Spare columns change nothing, so a move on such a *narrow*
 * regression may run over a fixed number of them, which takes the loops out of its code. */
GSEL_INLINE bool gsel_is_narrow(const gsel_collapsed *regression)
{
    return regression->size < GSEL_MIN(regression->room, GSEL_COLUMN_STEP);
}

#define GSEL_FOR_COLUMNS(k, move)                                                                  \
    _Pragma("GCC unroll 6") for (int k = GSEL_FIRST_COLUMN; k < (move)->span - 1; k++)

GSEL_INLINE void gsel_move_open(gsel_move *move, gsel_collapsed *regression, int source,
                                uint64_t block, bool narrow)
{
    move->regression = regression;
    move->span = narrow ? GSEL_COLUMN_STEP : regression->size + 1;
    move->source = source;
    move->block = block;
    move->from = GSEL_ABSENT_COLUMN;
}

/* The source's column that holds any of these groups, or GSEL_ABSENT_COLUMN. */
GSEL_INLINE int gsel_move_find(const gsel_move *move, uint64_t groups)
{
    const gsel_collapsed *regression = move->regression;
    vlong found = {0};
    GSEL_FOR_VECTORS (k, move->span)
        found |= (vload_long(regression->sources + k) == move->source) &
                 ((vload_long(regression->groups + k) & (int64_t)groups) != 0) &
                 (vlong_numbers() + k);
    return (int)vunion_long(found);
}

/* Begins an open move. If z is a whole column, (13) needs no data, and this returns true. Otherwise
 * the caller fills in the products and calls gsel_move_project. */
GSEL_INLINE bool gsel_move_begin(gsel_move *move, int from)
{
    const gsel_collapsed *regression = move->regression;
    move->from = from;
    if (regression->groups[from] != move->block)
        return false;
    double precision = 1 / regression->slab_variance;
    const double *row = gsel_covariance_row(regression, from);
    GSEL_FOR_VECTORS (k, move->span) {
        vlong ones = (vlong_numbers() + k == from) & (vlong)((vdouble){0} + 1);
        vstore_double(move->projection + k, (vdouble)ones - vload_double(row + k) * precision);
    }
    move->squares = (1 - row[from] * precision) * precision;
    move->product = regression->means[from] * precision;
    return true;
}

/* (13), from z's products with the columns, with itself and with the response. */
GSEL_INLINE void gsel_move_project(gsel_move *move, const double *products, double squares,
                                   double product)
{
    const gsel_collapsed *regression = move->regression;
    const double *means = regression->means;
    GSEL_FOR_VECTORS (first, move->span) {
        vdouble sum = {0};
        GSEL_FOR_COLUMNS(k, move)
        sum += products[k] * vload_double(gsel_covariance_row(regression, k) + first);
        vstore_double(move->projection + first, sum);
    }
    GSEL_FOR_COLUMNS(k, move)
    {
        squares -= products[k] * move->projection[k];
        product -= products[k] * means[k];
    }
    move->squares = GSEL_MAX(squares, 0);
    move->product = product;
}

/* (14), for one destination. */
typedef struct gsel_change {
    const double *to_row, *from_row;
    double gap, variance, slack; /* e, v and l */
    double determinant, inverse; /* D and 1 / D */
    double squares;              /* the change in R */
} gsel_change;

GSEL_INLINE gsel_change gsel_move_change(const gsel_move *move, int to)
{
    const gsel_collapsed *regression = move->regression;
    int from = move->from;
    const double *to_row = gsel_covariance_row(regression, to);
    const double *from_row = gsel_covariance_row(regression, from);
    double e = regression->means[to] - regression->means[from];
    double v = to_row[to] + from_row[from] - 2 * to_row[from];
    double l = 1 + move->projection[to] - move->projection[from];
    double s = move->squares, c = move->product, determinant = l * l + s * v;
    double inverse = 1 / determinant;
    return (gsel_change){
        to_row, from_row,    e,       v,
        l,      determinant, inverse, (s * e * e - 2 * e * c * l - c * c * v) * inverse};
}

/* (15), for a vector of columns. */
typedef struct gsel_update {
    vdouble along_contrast, along_projection; /* A and B */
    vdouble means, variances;                 /* after the move */
} gsel_update;

GSEL_INLINE gsel_update gsel_move_update(const gsel_move *move, const gsel_change *change,
                                         int first)
{
    vdouble w = vload_double(change->to_row + first) - vload_double(change->from_row + first);
    vdouble u = vload_double(move->projection + first);
    vdouble a = (move->squares * w + change->slack * u) * change->inverse;
    vdouble b = (change->slack * w - change->variance * u) * change->inverse;
    return (gsel_update){
        a, b, vload_double(move->regression->means + first) + move->product * b - change->gap * a,
        vload_double(move->regression->variances + first) - w * a - u * b};
}

/* The ratio by which the move changes the product of the factors (3) is the product of these lanes.
 */
GSEL_INLINE vdouble gsel_move_notch_ratio(const gsel_move *move, const gsel_change *change,
                                          double notch)
{
    const gsel_collapsed *regression = move->regression;
    vdouble ratios = (vdouble){0} + 1;
    GSEL_FOR_VECTORS (k, move->span) {
        gsel_update update = gsel_move_update(move, change, k);
        vdouble means = vload_double(regression->means + k);
        vdouble before = means * means + vload_double(regression->variances + k);
        vdouble after = update.means * update.means + update.variances;
        ratios *= after * (before + notch) / (before * (after + notch));
    }
    return ratios;
}

/* The last column takes the place of one that has lost its groups. */
GSEL_INLINE void gsel_drop_column(gsel_collapsed *regression, int column)
{
    int last = --regression->size;
    double *row = gsel_covariance_row(regression, column);
    double *last_row = gsel_covariance_row(regression, last);
    GSEL_FOR_VECTORS (k, last + 1) {
        vstore_double(row + k, vload_double(last_row + k));
        vstore_double(last_row + k, (vdouble){0});
    }
    for (int k = GSEL_FIRST_COLUMN; k < last; k++) {
        double *other = gsel_covariance_row(regression, k);
        other[column] = other[last];
        other[last] = 0;
    }
    regression->means[column] = regression->means[last];
    regression->variances[column] = regression->variances[last];
    regression->sources[column] = regression->sources[last];
    regression->groups[column] = regression->groups[last];
    regression->means[last] = 0;
    regression->variances[last] = last_row[last] = regression->slab_variance;
    regression->groups[last] = 0;
}

/* `to` is the regression's size for a new weight. */
static inline void gsel_move_make(gsel_move begun, int to)
{
    const gsel_move *move = &begun;
    gsel_collapsed *regression = move->regression;
    gsel_change change = gsel_move_change(move, to);
    if (to == regression->size)
        regression->sources[regression->size++] = move->source;
    int size = regression->size;
    double *contrast = move->products; /* w, which the rows are about to stop giving */
    GSEL_FOR_VECTORS (k, size)
        vstore_double(contrast + k,
                      vload_double(change.to_row + k) - vload_double(change.from_row + k));
    GSEL_FOR_VECTORS (k, size) {
        gsel_update update = gsel_move_update(move, &change, k);
        vstore_double(regression->means + k, update.means);
        vstore_double(regression->variances + k, update.variances);
        double *entries = gsel_covariance_row(regression, GSEL_FIRST_COLUMN) + k;
        for (int i = GSEL_FIRST_COLUMN, room = regression->room; i < size; i++, entries += room)
            vstore_double(entries, vload_double(entries) - contrast[i] * update.along_contrast -
                                       move->projection[i] * update.along_projection);
    }
    regression->squares += change.squares;
    if (to != GSEL_ABSENT_COLUMN)
        regression->groups[to] |= move->block;
    regression->groups[move->from] &= ~move->block;
    if (move->from != GSEL_ABSENT_COLUMN && !regression->groups[move->from])
        gsel_drop_column(regression, move->from);
}

#endif
