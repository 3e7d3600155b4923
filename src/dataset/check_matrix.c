/* A matrix of correlations or covariances, given in place of the observations. */
#include "base/numeric.h"
#include "dataset/raw_table.h"

/* Published tables add rows or columns for means, standard deviations and counts. */
enum { MOST_EXTRAS = 3, SMALLEST = 3, SMALLEST_OF_WHOLE_NUMBERS = 6 };

typedef struct square {
    gsel_raw_column *const *columns;
    size_t first_row;
    int size;
} square;

/* What holds for every pair of cells across the diagonal. */
typedef struct pattern {
    bool symmetric, blank_above, blank_below, within_one, whole;
} pattern;

static double cell(const square *table, int row, int column)
{
    return gsel_column_number(table->columns[column], table->first_row + row);
}

/* A triangle may be left blank, or filled with zeros. */
static bool is_blank_beside(double value, double mirror)
{
    return !isnan(mirror) && (isnan(value) || value == 0);
}

static bool is_matrix(const square *table)
{
    pattern all = {true, true, true, true, true};
    bool varies = false, zero_filled = false;
    for (int i = 0; i < table->size; i++) {
        all.within_one &= cell(table, i, i) == 1;
        for (int j = 0; j < i; j++) {
            double below = cell(table, i, j), above = cell(table, j, i);
            all.symmetric &= fabs(below - above) <= 1e-4 * fabs(below);
            all.blank_above &= is_blank_beside(above, below);
            all.blank_below &= is_blank_beside(below, above);
            all.within_one &= fabs(below) <= 1 && fabs(above) <= 1;
            all.whole &= !(below > floor(below)) && !(above > floor(above));
            varies |= fabs(below) > 1 || fabs(above) > 1;
            zero_filled |= !isnan(below) && !isnan(above);
        }
        if (!(all.symmetric || all.blank_above || all.blank_below || all.within_one))
            return false;
    }
    if (!all.whole)
        return true;
    return varies && table->size >= SMALLEST_OF_WHOLE_NUMBERS && (all.symmetric || !zero_filled);
}

static bool holds_matrix(gsel_raw_table *raw)
{
    gsel_raw_column **columns = GSEL_NEW(&raw->arena, gsel_raw_column *, raw->shape.p);
    size_t count = 0, rows = raw->row_count;
    for (int i = 0; columns && i < raw->shape.p; i++)
        if (raw->used[i]->missing + raw->used[i]->words < rows)
            columns[count++] = raw->used[i];
    size_t size = GSEL_MIN(count, rows), extras = GSEL_MAX(count, rows) - size;
    for (size_t skipped = 0; size >= SMALLEST && extras <= MOST_EXTRAS && skipped <= extras;
         skipped++) {
        square table = {columns + (count > rows ? skipped : 0), rows > count ? skipped : 0,
                        (int)size};
        if (is_matrix(&table))
            return true;
    }
    return false;
}

gsel_status gsel_raw_check_matrix(gsel_raw_table *raw, gsel_error *err)
{
    bool is_triangle =
        raw->lengthening_rows >= GSEL_MAX(SMALLEST, raw->csv.named_columns - MOST_EXTRAS);
    if (raw->used[0]->as_is || !(is_triangle || holds_matrix(raw)))
        return gsel_arena_check(&raw->arena, err);
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "looks like a correlation matrix or a covariance matrix, with a row for each "
                     "variable. Give the data that it was computed from, with a row for each "
                     "observation. If these rows are observations, give --as-is '*'.");
}
