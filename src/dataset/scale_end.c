#include "dataset/scale_end.h"

#include "base/numeric.h"

enum { MOST_ROWS = 1000, FEWEST_ROWS = 4, ITEMS = GSEL_SCALE_END_ITEMS };

static const double GREATEST_SHARE = 0.15; /* of cells, for a code */
static const double CERTAIN_Z = 3.5, LIKELY_Z = 2;
static const double NO_EXCESS = 1.3; /* a count within this ratio of its expectation */

enum { FEWEST_OTHER_ANSWERS = 10, SMALL_TABLE_CELLS = 600 };
/* Of the codes in rows that are half full of them, to those elsewhere. */
enum { RATIO = 2, SMALL_TABLE_RATIO = 8 };

typedef struct answers {
    double lean[ITEMS]; /* towards the end, from the item's mean; NaN if missing or suspected */
    bool is_suspect[ITEMS], is_nearest[ITEMS];
    int suspects;
} answers;

typedef struct average {
    double count, sum, squares;
} average;

static void add(average *all, double value)
{
    if (!isnan(value))
        *all = (average){all->count + 1, all->sum + value, all->squares + value * value};
}

static double mean_of(const average *all)
{
    return all->sum / all->count;
}

static double variance_of(const average *all)
{
    return all->squares / all->count - mean_of(all) * mean_of(all);
}

/* Returns the share of cells that are suspected. */
static double take_answers(const gsel_scale_end *end, answers *rows, int count)
{
    double suspects = 0;
    for (int i = 0; i < end->count; i++) {
        average item = {0};
        for (int row = 0; row < count; row++) {
            double value = gsel_column_number(end->items[i], row * end->items[i]->rows / count);
            double past = end->side * (value - end->code);
            rows[row].is_suspect[i] = past >= 0;
            rows[row].is_nearest[i] = past == -1;
            rows[row].suspects += past >= 0;
            rows[row].lean[i] = past < 0 ? past : NAN;
            suspects += past >= 0;
            add(&item, rows[row].lean[i]);
        }
        for (int row = 0; row < count; row++)
            rows[row].lean[i] -= mean_of(&item);
    }
    return suspects / count / end->count;
}

/* Covariances shrunk to 0 where they may be noise, which would make every answer seem to agree
 * with the rest of its row. */
static void weigh_items(const answers *rows, int count, int items, double weights[ITEMS][ITEMS])
{
    for (int i = 0; i < items; i++)
        for (int j = 0; j < i; j++) {
            average product = {0};
            for (int row = 0; row < count; row++)
                add(&product, rows[row].lean[i] * rows[row].lean[j]);
            bool is_clear = fabs(product.sum) > CERTAIN_Z * sqrt(product.squares);
            weights[i][j] = weights[j][i] = is_clear ? mean_of(&product) : 0;
        }
}

/* How far the row's other answers point to the end of the scale in the marked items. */
static double predicted_lean(const answers *row, const bool *marked, int items,
                             double weights[ITEMS][ITEMS])
{
    double sum = 0, weight = 0;
    for (int i = 0; i < items; i++)
        for (int j = 0; marked[i] && j < items; j++)
            if (!isnan(row->lean[j])) {
                sum += weights[i][j] * row->lean[j];
                weight += fabs(weights[i][j]);
            }
    return weight > 0 ? sum / weight : NAN;
}

/* People who skip one item skip many. So most codes lie in rows that are half full of them, far
 * more such rows than chance would give by Chernoff's bound, and these rows have no more of the
 * nearest point than others do. In a small table a real end of like items can look the same, so
 * there the codes must hardly occur outside these rows. */
static bool are_skipped_together(const answers *rows, int count, int items)
{
    struct {
        double rows, suspects, nearest;
    } kinds[2] = {0}, *rest = &kinds[0], *full = &kinds[1];
    for (int row = 0; row < count; row++) {
        bool is_full = 2 * rows[row].suspects >= items;
        kinds[is_full].rows++;
        kinds[is_full].suspects += rows[row].suspects;
        for (int i = 0; i < items; i++)
            kinds[is_full].nearest += rows[row].is_nearest[i];
    }
    bool is_small = count * items < SMALL_TABLE_CELLS;
    double share = rest->suspects / (rest->rows * items);
    double others = full->rows * items - full->suspects;
    double expected = others * rest->nearest / (rest->rows * items - rest->suspects);
    return full->rows >= FEWEST_ROWS && others >= FEWEST_OTHER_ANSWERS &&
           full->suspects > (is_small ? SMALL_TABLE_RATIO : RATIO) * rest->suspects &&
           full->rows > rest->rows * pow(4 * share * (1 - share), items / 2.0) &&
           full->nearest < fmin(NO_EXCESS * expected + 2 * sqrt(expected), (expected + others) / 2);
}

/* People at a real end answer the other items more extremely than people one point short of it.
 * People with a code answer them as anyone does. */
bool gsel_scale_end_is_code(const gsel_scale_end *end, gsel_arena *arena)
{
    int count = (int)GSEL_MIN(end->items[0]->rows, MOST_ROWS);
    answers *rows = GSEL_NEW(arena, answers, count);
    if (!rows || take_answers(end, rows, count) > GREATEST_SHARE)
        return false;
    double weights[ITEMS][ITEMS] = {0};
    weigh_items(rows, count, end->count, weights);
    average at_code = {0}, at_nearest = {0};
    for (const answers *row = rows; row < rows + count; row++) {
        add(&at_code, predicted_lean(row, row->is_suspect, end->count, weights));
        add(&at_nearest, predicted_lean(row, row->is_nearest, end->count, weights));
    }
    double variance = fmax(variance_of(&at_code), variance_of(&at_nearest));
    double error = sqrt(variance / at_code.count + variance / at_nearest.count);
    double lean = mean_of(&at_code), nearest_lean = mean_of(&at_nearest);
    if (lean > nearest_lean / 2 && lean > LIKELY_Z * sqrt(variance / at_code.count))
        return false;
    return (at_code.count >= 2 * FEWEST_ROWS && nearest_lean - lean > CERTAIN_Z * error) ||
           are_skipped_together(rows, count, end->count);
}
