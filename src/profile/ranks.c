#include "profile/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "numeric/distributions.h"

static int by_value(const void *first, const void *second)
{
    double a = ((const gsel_ranked *)first)->value, b = ((const gsel_ranked *)second)->value;
    return (a > b) - (a < b);
}

enum { MOST_BUCKETS = 4096, MOST_INSERTED = 24 };

/* Equal parts of a column's range. Values are halved, so that no difference overflows. */
typedef struct buckets {
    double low, range;
    size_t count;
} buckets;

static buckets buckets_for(const double *column, size_t rows)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < rows; row++) {
        low = column[row] < low ? column[row] : low;
        high = column[row] > high ? column[row] : high;
    }
    return (buckets){low / 2, high / 2 - low / 2, GSEL_MIN(rows + 1, MOST_BUCKETS)};
}

static size_t bucket_of(const buckets *all, double value)
{
    double share = (value / 2 - all->low) / all->range;
    return share > 0 ? (size_t)(share * (double)(all->count - 1)) : 0;
}

static void sort_bucket(gsel_ranked *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        gsel_ranked next = entries[i];
        if (count > MOST_INSERTED && next.value < entries[i - 1].value) {
            qsort(entries, count, sizeof *entries, by_value);
            return;
        }
        size_t place = i;
        for (; place > 0 && next.value < entries[place - 1].value; place--)
            entries[place] = entries[place - 1];
        entries[place] = next;
    }
}

/* Dealing the values into buckets first leaves little to compare, and nothing on a short scale. */
size_t gsel_ranks_sort(const double *column, size_t rows, gsel_ranked *sorted)
{
    buckets all = buckets_for(column, rows);
    size_t places[MOST_BUCKETS + 1];
    memset(places, 0, (all.count + 1) * sizeof *places);
    for (size_t row = 0; row < rows; row++)
        if (!isnan(column[row]))
            places[bucket_of(&all, column[row]) + 1]++;
    for (size_t bucket = 0; bucket < all.count; bucket++)
        places[bucket + 1] += places[bucket];
    for (size_t row = 0; row < rows; row++)
        if (!isnan(column[row]))
            sorted[places[bucket_of(&all, column[row])]++] = (gsel_ranked){column[row], row};
    for (size_t bucket = 0, first = 0; bucket < all.count; first = places[bucket++])
        sort_bucket(sorted + first, places[bucket] - first);
    return places[all.count];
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
