#include "profile/ranks.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "numeric/distributions.h"

static int by_value(const void *first, const void *second)
{
    double a = ((const gsel_ranked *)first)->value, b = ((const gsel_ranked *)second)->value;
    return (a > b) - (a < b);
}

size_t gsel_ranks_sort(const double *column, size_t rows, gsel_ranked *sorted)
{
    size_t count = 0;
    for (size_t row = 0; row < rows; row++)
        if (!isnan(column[row]))
            sorted[count++] = (gsel_ranked){column[row], row};
    qsort(sorted, count, sizeof *sorted, by_value);
    return count;
}

void gsel_ranks_score(const gsel_ranked *sorted, size_t count, double *scores)
{
    for (size_t first = 0, end = 0; first < count;) {
        while (end < count && sorted[end].value == sorted[first].value)
            end++;
        double z = gsel_normal_quantile(((first + end + 1) / 2.0 - 0.375) / (count + 0.25));
        while (first < end)
            scores[sorted[first++].row] = z;
    }
}

void gsel_normal_scores(double *column, size_t rows, gsel_ranked *sorted)
{
    gsel_ranks_score(sorted, gsel_ranks_sort(column, rows, sorted), column);
}

/* The mixture is tabulated on a grid that reaches six spreads beyond the means. */
enum { STEPS_PER_SPREAD = 3, REACH = 6 * STEPS_PER_SPREAD, MOST_POINTS = 2048 };

typedef struct grid {
    double start, step;
    int points;
    double mass[MOST_POINTS];   /* of the means, each split between the two nearest points */
    double probit[MOST_POINTS]; /* of the distribution function, where it is nearly a line */
} grid;

static void bin_means(grid *table, const double *normal, const double *means, double spread,
                      size_t rows)
{
    double low = INFINITY, high = -INFINITY, seen = 0;
    for (size_t row = 0; row < rows; row++) {
        if (isnan(normal[row]))
            continue;
        low = GSEL_MIN(low, means[row]);
        high = GSEL_MAX(high, means[row]);
        seen++;
    }
    table->step = fmax(spread / STEPS_PER_SPREAD, (high - low) / (MOST_POINTS - 2 * REACH - 4));
    table->start = low - REACH * table->step;
    table->points = (int)((high - low) / table->step) + 2 * REACH + 2;
    for (size_t row = 0; row < rows; row++) {
        if (isnan(normal[row]))
            continue;
        double place = (means[row] - table->start) / table->step, past = place - floor(place);
        table->mass[(int)place] += (1 - past) / seen;
        table->mass[(int)place + 1] += past / seen;
    }
}

static void tabulate(grid *table, double spread)
{
    double areas[2 * REACH + 1], far_below = 0;
    for (int k = -REACH; k <= REACH; k++)
        areas[k + REACH] = erfc(-k * table->step / spread * M_SQRT1_2) / 2;
    for (int j = 0; j < table->points; j++) {
        far_below += j > REACH ? table->mass[j - REACH - 1] : 0;
        double area = far_below;
        for (int i = GSEL_MAX(j - REACH, 0); i <= j + REACH && i < table->points; i++)
            area += table->mass[i] * areas[j - i + REACH];
        table->probit[j] = gsel_normal_quantile(fmin(fmax(area, 1e-15), 1 - 1e-15));
    }
}

static double look_up(const grid *table, double normal)
{
    int low = 0, high = table->points - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (table->probit[middle] <= normal)
            low = middle;
        else
            high = middle;
    }
    double past = (normal - table->probit[low]) / (table->probit[high] - table->probit[low]);
    return table->start + (low + past) * table->step;
}

void gsel_mixture_scores(const double *normal, const double *means, double spread, size_t rows,
                         double *scores)
{
    grid table = {0};
    bin_means(&table, normal, means, spread, rows);
    tabulate(&table, spread);
    for (size_t row = 0; row < rows; row++)
        scores[row] = isnan(normal[row]) ? NAN : look_up(&table, normal[row]);
}
