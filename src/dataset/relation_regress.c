/* In standard units a score weighs more in its relation than any item does, so it is the column
 * that the others predict best. Such columns are taken out one by one, and then put back in reverse
 * order, each regressed on those before it. So subscales meet only their items, and a total comes
 * last. Both steps use the sweep operator on a correlation matrix. */
#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "dataset/relation.h"

/* More columns than one block holds are searched in overlapping windows, at a cost linear in their
 * number. */
enum { LARGEST_BLOCK = 400, WINDOW = 96, SPARE_ROWS = 3, CUTS_TRIED = 3, REFITTED_COLUMNS = 2000 };

static const double RIDGE = 1e-11;       /* keeps exact relations from dividing by zero */
static const double LEAST_INFLATION = 2; /* of a suspect's variance; 1 / (1 - adjusted R squared) */
static const double LEAST_T = 3;         /* of an item's coefficient */
static const double LEAST_FALL = 1.2;    /* in t, from the last item to the next predictor */
static const double TIE = 0.999;         /* inflations in this ratio count as equal */
static const double MANY_GAPS = 1.5;     /* times as many as the average column has */

enum { AMPLE_SPARE_ROWS = 100 };

typedef struct term {
    int column;
    double weight, t;
} term;

typedef struct block {
    gsel_relation_search *search;
    int *columns, size;
    int rows[GSEL_RELATION_ROWS], row_count;
    double *standard; /* [size][row_count], each of length 1 */
    double *lengths;  /* before that scaling */
    double *correlations, *swept, *pivot_row;
    bool *is_in; /* among the predictors */
    int in_count;
    int *suspects, *items;
    term *terms;
    double *weights;
} block;

/* Moves a column into the predictors, or out of them. Then the diagonal has minus the variance
 * inflation of each predictor. The row of any other column has its coefficients, and on the
 * diagonal its residual variance. */
static void sweep(block *work, int k)
{
    int size = work->size;
    double *matrix = work->swept, *row = work->pivot_row;
    memcpy(row, matrix + k * size, size * sizeof *row);
    double pivot = work->is_in[k] ? row[k] : fmax(row[k], RIDGE);
    cblas_dger(CblasRowMajor, size, size, -1 / pivot, row, 1, row, 1, matrix, size);
    for (int j = 0; j < size; j++)
        matrix[k * size + j] = matrix[j * size + k] = row[j] / fabs(pivot);
    matrix[k * size + k] = -1 / pivot;
    work->is_in[k] = !work->is_in[k];
    work->in_count += work->is_in[k] ? 1 : -1;
}

static void start_sweeps(block *work)
{
    memcpy(work->swept, work->correlations, sizeof(double) * work->size * work->size);
    memset(work->is_in, 0, work->size);
    work->in_count = 0;
}

static void correlate(block *work, bool gaps_are_zero)
{
    int size = work->size, rows = work->row_count;
    for (int i = 0; i < size; i++) {
        const gsel_sampled_column *column = &work->search->columns[work->columns[i]];
        double *x = work->standard + i * rows, sum = 0;
        for (int row = 0; row < rows; row++) {
            double value = column->values[work->rows[row]];
            x[row] = !isnan(value) ? value : gaps_are_zero ? 0 : column->mean;
            sum += x[row];
        }
        for (int row = 0; row < rows; row++)
            x[row] -= sum / rows;
        double length = sqrt(cblas_ddot(rows, x, 1, x, 1));
        work->lengths[i] = length > 1e-6 * column->spread ? length : INFINITY;
        cblas_dscal(rows, 1 / work->lengths[i], x, 1);
    }
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, size, rows, 1, work->standard, rows, 0,
                work->correlations, size);
    for (int i = 0; i < size; i++) {
        work->correlations[i * size + i] = 1 + RIDGE;
        for (int j = 0; j < i; j++)
            work->correlations[j * size + i] = work->correlations[i * size + j];
    }
}

/* Lists the columns that the rest predict well, best first. Of two copies, the later is first. */
static int list_suspects(block *work)
{
    start_sweeps(work);
    for (int i = 0; i < work->size; i++)
        sweep(work, i);
    for (int count = 0;; count++) {
        int best = -1;
        double most = LEAST_INFLATION * (work->row_count - 1) / (work->row_count - work->in_count);
        for (int i = 0; i < work->size; i++) {
            double inflation = -work->swept[i * work->size + i];
            if (work->is_in[i] && inflation > TIE * most) {
                best = i;
                most = inflation;
            }
        }
        if (best < 0)
            return count;
        sweep(work, best);
        work->suspects[count] = best;
    }
}

static int by_falling_t(const void *first, const void *second)
{
    double a = ((const term *)first)->t, b = ((const term *)second)->t;
    return (a < b) - (a > b);
}

static int by_column(const void *first, const void *second)
{
    return ((const term *)first)->column - ((const term *)second)->column;
}

/* Tries the first `count` terms as parts of a constant sum, as items, and as weighted items. */
static bool try_terms(block *work, int score, int count)
{
    term *chosen = work->terms + work->size;
    memcpy(chosen, work->terms, count * sizeof *chosen);
    chosen[count] = (term){score, -1, 0};
    qsort(chosen, count + 1, sizeof *chosen, by_column);
    bool all_negative = true;
    for (int i = 0; i <= count; i++) {
        work->items[i] = chosen[i].column;
        all_negative &= chosen[i].weight < 0;
    }
    gsel_relation relation = {.score = GSEL_NO_SCORE, .count = count + 1, .items = work->items};
    if (all_negative && gsel_relation_try(work->search, relation))
        return true;
    if (gsel_sampled_column_is_binary(&work->search->columns[score]))
        return false;

    relation = (gsel_relation){
        .score = score, .count = count, .items = work->items, .weights = work->weights};
    for (int is_weighted = 0; is_weighted <= (count > 1); is_weighted++) {
        relation.is_weighted = is_weighted;
        for (int i = 0, k = 0; i <= count; i++)
            if (chosen[i].column != score) {
                work->items[k] = chosen[i].column;
                work->weights[k++] = is_weighted ? chosen[i].weight : copysign(1, chosen[i].weight);
            }
        if (gsel_relation_try(work->search, relation))
            return true;
    }
    return false;
}

/* Items stand out from the other predictors by a steep fall in their t statistics. */
static bool explain(block *work, int suspect)
{
    const double *row = work->swept + suspect * work->size;
    double variance = fmax(row[suspect], RIDGE) / (work->row_count - 1 - work->in_count);
    int count = 0;
    for (int i = 0; i < work->size; i++)
        if (work->is_in[i] && !work->search->columns[work->columns[i]].is_explained)
            work->terms[count++] =
                (term){work->columns[i], row[i] * work->lengths[suspect] / work->lengths[i],
                       fabs(row[i]) / sqrt(variance * fabs(work->swept[i * work->size + i]))};
    qsort(work->terms, count, sizeof *work->terms, by_falling_t);
    double last_fall = INFINITY;
    for (int attempt = 0; attempt < CUTS_TRIED; attempt++) {
        int cut = 0;
        double steepest = LEAST_FALL;
        for (int k = 1; k <= count && work->terms[k - 1].t > LEAST_T; k++) {
            double fall = work->terms[k - 1].t / fmax(k < count ? work->terms[k].t : 0, 1);
            if (fall > steepest && fall < last_fall) {
                steepest = fall;
                cut = k;
            }
        }
        if (cut == 0)
            return false;
        if (try_terms(work, work->columns[suspect], cut))
            return true;
        last_fall = steepest;
    }
    return false;
}

static void drop_explained(block *work)
{
    int size = 0;
    for (int i = 0; i < work->size; i++)
        if (!work->search->columns[work->columns[i]].is_explained)
            work->columns[size++] = work->columns[i];
    work->size = size;
}

static void search_rows(block *work, bool gaps_are_zero)
{
    drop_explained(work);
    if (work->size < 2 || work->row_count < work->size + SPARE_ROWS)
        return;
    correlate(work, gaps_are_zero);
    int count = list_suspects(work);
    if (count == 0)
        return;
    /* Sweeping out a column that was exactly determined has cost most of the digits. */
    bool is_clear[LARGEST_BLOCK];
    memcpy(is_clear, work->is_in, work->size);
    start_sweeps(work);
    for (int i = 0; i < work->size; i++)
        if (is_clear[i])
            sweep(work, i);
    while (count-- > 0)
        if (!explain(work, work->suspects[count]))
            sweep(work, work->suspects[count]);
}

/* Takes the rows that have a value in each of these columns. */
static void choose_rows(block *work, const int *columns, int count)
{
    work->row_count = 0;
    for (int row = 0; row < work->search->rows; row++) {
        int i = 0;
        while (i < count && (work->search->columns[columns[i]].gaps == 0 ||
                             !isnan(work->search->columns[columns[i]].values[row])))
            i++;
        if (i == count)
            work->rows[work->row_count++] = row;
    }
}

/* Where complete rows are few, gaps are filled as a sum or a mean of the answered items would fill
 * them. A score that is missing whenever an item is has many gaps, and its own rows show it. */
static void search_block(block *work)
{
    const gsel_relation_search *search = work->search;
    choose_rows(work, work->columns, work->size);
    search_rows(work, false);
    if (work->row_count >= GSEL_MIN(search->rows, 2 * work->size + AMPLE_SPARE_ROWS))
        return;
    choose_rows(work, NULL, 0);
    search_rows(work, true);
    search_rows(work, false);

    double usual_gaps = 0;
    for (int i = 0; i < work->size; i++)
        usual_gaps += (double)search->columns[work->columns[i]].gaps / work->size;
    int refits = GSEL_MAX(1, REFITTED_COLUMNS / search->count);
    for (int i = work->size - 1; i >= 0 && refits > 0; i = GSEL_MIN(i, work->size) - 1)
        if (search->columns[work->columns[i]].gaps > MANY_GAPS * usual_gaps + 2) {
            choose_rows(work, &work->columns[i], 1);
            search_rows(work, false);
            refits--;
        }
}

void gsel_relation_search_regressions(gsel_relation_search *search, gsel_arena *arena)
{
    int *open = GSEL_NEW(arena, int, search->count);
    int count = open ? gsel_relation_open_columns(search, open) : 0;
    int size = GSEL_MIN(count <= LARGEST_BLOCK ? count : WINDOW, search->rows - SPARE_ROWS);
    if (size < 2)
        return;
    block work = {.search = search,
                  .columns = GSEL_NEW(arena, int, size),
                  .standard = GSEL_NEW(arena, double, (size * search->rows)),
                  .lengths = GSEL_NEW(arena, double, size),
                  .correlations = GSEL_NEW(arena, double, (size * size)),
                  .swept = GSEL_NEW(arena, double, (size * size)),
                  .pivot_row = GSEL_NEW(arena, double, size),
                  .is_in = GSEL_NEW(arena, bool, size),
                  .suspects = GSEL_NEW(arena, int, size),
                  .items = GSEL_NEW(arena, int, size),
                  .terms = GSEL_NEW(arena, term, 2 * size),
                  .weights = GSEL_NEW(arena, double, size)};
    /* Each window comes with the first and the last columns, where scores mostly stand. */
    int first = size < count ? (size + 8) / 16 : 0, last = size < count ? (size + 4) / 8 : 0;
    int width = size - first - last, step = count <= WINDOW ? 1 + width / 16 : 1 + width / 2;
    for (int start = first; !arena->failed; start += step) {
        start = GSEL_MIN(start, count - last - width);
        memcpy(work.columns, open, first * sizeof *open);
        memcpy(work.columns + first, open + start, width * sizeof *open);
        memcpy(work.columns + first + width, open + count - last, last * sizeof *open);
        work.size = size;
        search_block(&work);
        if (start == count - last - width)
            break;
    }
}
