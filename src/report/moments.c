#include "report/moments.h"

#include <math.h>

static double value_at(const gsel_tally *tally, const gsel_tally *baseline, size_t index)
{
    return tally->metrics[index] - (baseline ? baseline->metrics[index] : 0);
}

gsel_moments gsel_metric_moments(const gsel_tally *tally, const gsel_tally *baseline, int metric)
{
    size_t first = (size_t)metric * tally->replicates, end = first + tally->replicates;
    int n = 0;
    /* Sums are taken about the first value, so that a constant metric has exactly no spread. */
    double origin = NAN, sum = 0, squares = 0;
    for (size_t i = first; i < end; i++) {
        double value = value_at(tally, baseline, i);
        if (isnan(value))
            continue;
        if (n++ == 0)
            origin = value;
        sum += value - origin;
        squares += (value - origin) * (value - origin);
    }
    double sd = n > 1 ? sqrt(fmax(squares - sum * sum / n, 0) / (n - 1)) : NAN;
    return (gsel_moments){.mean = origin + sum / n, .sd = sd, .mcse = sd / sqrt(n), .n = n};
}

int gsel_tasks_with_status(const gsel_tally *tally, gsel_task_status status)
{
    int count = 0;
    for (int replicate = 0; replicate < tally->replicates; replicate++)
        count += tally->status[replicate] == status;
    return count;
}
