/* A new method, to copy from: it joins two items whose correlation within a group is large.
 * Put the file in src/methods/, and add GSEL_METHOD(gsel_correlation) to src/methods/list.h. */
#include <math.h>

#include "fit/method.h"

static const gsel_setting settings[] = {
    {.name = "threshold",
     .type = GSEL_REAL,
     .preset = "0.3",
     .min = 0,
     .max = 1,
     .help = "The least absolute correlation that makes an edge"},
    {0},
};

/* 0 if either item is constant in the group. */
static double correlation(const gsel_data *data, int group, int a, int b)
{
    const uint8_t *x = data->binary + a * data->shape.n, *y = data->binary + b * data->shape.n;
    double n = (double)gsel_data_rows(data, group), x_ones = 0, y_ones = 0, both = 0;
    for (size_t row = data->group_start[group]; row < data->group_start[group + 1]; row++) {
        x_ones += x[row];
        y_ones += y[row];
        both += x[row] & y[row];
    }
    double spread = sqrt(x_ones * (n - x_ones) * y_ones * (n - y_ones));
    return spread > 0 ? (n * both - x_ones * y_ones) / spread : 0;
}

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    double threshold = gsel_settings_number(job->settings, "threshold");
    double *score = gsel_estimate_add(estimate, GSEL_EDGE_SCORE);
    double *selected = gsel_estimate_add(estimate, GSEL_EDGE_SELECTED);
    gsel_status status = gsel_arena_check(&estimate->arena, err);

    const gsel_shape *shape = &job->data->shape;
    for (int group = 0; group < shape->q && status == GSEL_OK; group++) {
        for (int a = 0; a < shape->p; a++)
            for (int b = a + 1; b < shape->p; b++, score++, selected++) {
                *score = fabs(correlation(job->data, group, a, b));
                *selected = *score >= threshold;
            }
        status = gsel_job_poll(job, err);
    }
    return status;
}

static gsel_cost cost(const gsel_shape *shape, const gsel_settings *chosen)
{
    (void)chosen;
    double pairs = (double)gsel_pairs(shape->p);
    return (gsel_cost){.seconds = 1e-9 * pairs * (double)shape->n, .bytes = 16 * pairs * shape->q};
}

const gsel_method gsel_correlation = {
    .name = "correlation",
    .summary = "Marginal correlations above a threshold",
    .kind = GSEL_BINARY,
    .takes_groups = true,
    .settings = {settings},
    .cost = cost,
    .fit = fit,
};
