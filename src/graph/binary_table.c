#include "graph/binary_table.h"

#include <math.h>
#include <stdbool.h>

/* Parameters copied with four decimals pass. */
static const double SUM_TOLERANCE = 1e-3;

/* For each of `variables`, adds sign times the cells without it to those with it, or the reverse.
 */
static void fold(double *table, int p, size_t variables, bool upward, double sign)
{
    size_t cells = (size_t)1 << p;
    for (size_t bit = 1; bit < cells; bit *= 2)
        for (size_t cell = 0; variables & bit && cell < cells; cell++)
            if (!(cell & bit))
                table[upward ? cell | bit : cell] += sign * table[upward ? cell : cell | bit];
}

static gsel_status check_cells(const double *table, int p, gsel_error *err)
{
    double sum = 0;
    for (size_t cell = 0; cell < (size_t)1 << p; cell++) {
        sum += table[cell];
        if (table[cell] > 0)
            continue;
        char values[2 * GSEL_MAX_TABLE_VARIABLES];
        for (int variable = 0; variable < p; variable++) {
            values[2 * variable] = (char)('0' + (cell >> variable & 1));
            values[2 * variable + 1] = variable + 1 < p ? ',' : '\0';
        }
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the cell %s has probability %g; every cell must be positive", values,
                         table[cell]);
    }
    if (!(fabs(sum - 1) <= SUM_TOLERANCE))
        return gsel_fail(err, GSEL_BAD_INPUT, "the cells' probabilities sum to %g, not 1", sum);
    return GSEL_OK;
}

gsel_status gsel_table_to_parameters(double *table, int p, size_t responses, gsel_error *err)
{
    if (check_cells(table, p, err))
        return err->code;
    fold(table, p, responses, false, 1);
    for (size_t cell = 0; cell < (size_t)1 << p; cell++)
        table[cell] = log(table[cell]);
    fold(table, p, ~(size_t)0, true, -1);
    return GSEL_OK;
}

gsel_status gsel_table_from_parameters(double *table, int p, size_t responses, gsel_error *err)
{
    fold(table, p, ~(size_t)0, true, 1);
    for (size_t cell = 0; cell < (size_t)1 << p; cell++)
        table[cell] = exp(table[cell]);
    fold(table, p, responses, false, -1);
    return check_cells(table, p, err);
}
