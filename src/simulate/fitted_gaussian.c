/* Gaussian scores with a fit's weights, which then take each column's own distribution. A rising
 * function of each variable leaves the graph as it is. */
#include "numeric/cholesky.h"
#include "simulate/fitted_kinds.h"
#include "simulate/gaussian_rows.h"

static const double SHRINKAGE = 0.99;

static double *factor_of(const gsel_fitted_model *fitted, int group)
{
    return fitted->factors + (size_t)group * fitted->shape.p * fitted->shape.p;
}

static bool factorise_all(gsel_fitted_model *fitted, double *matrix)
{
    int p = fitted->shape.p;
    for (int group = 0; group < fitted->shape.q; group++) {
        gsel_gaussian_matrix(fitted->weights + group * gsel_pairs(p), p, !fitted->is_bidirected,
                             matrix);
        if (!gsel_gaussian_factorise(matrix, p, factor_of(fitted, group)))
            return false;
    }
    return true;
}

void gsel_fitted_prepare_gaussian(gsel_fitted_model *fitted, gsel_arena *arena)
{
    int p = fitted->shape.p, q = fitted->shape.q;
    fitted->factors = GSEL_NEW(arena, double, (size_t)q *p *p);
    fitted->noise_scales = GSEL_NEW(arena, double, (q * p));
    double *matrix = GSEL_NEW(arena, double, (size_t)p *p);
    if (arena->failed)
        return;
    /* All groups alike, so that equal weights stay equal. */
    while (!factorise_all(fitted, matrix))
        for (size_t i = 0; i < q * gsel_pairs(p); i++)
            fitted->weights[i] *= SHRINKAGE;
    for (int group = 0; group < q; group++) {
        if (!fitted->is_bidirected)
            gsel_cholesky_invert(factor_of(fitted, group), p, p, matrix);
        for (int a = 0; a < p; a++)
            fitted->noise_scales[group * p + a] =
                sqrt((1 - gsel_fitted_explained(fitted, a)) / matrix[a * p + a]);
    }
}

void gsel_fitted_draw_gaussian(const gsel_fitted_model *fitted, int group, gsel_stream stream,
                               gsel_data *data, gsel_arena *arena)
{
    int p = fitted->shape.p;
    size_t n = data->shape.n, first = data->group_start[group];
    double *noise = GSEL_NEW(arena, double, p);
    if (!noise)
        return;
    gsel_fitted_draw_covariates(fitted, group, stream, data);
    gsel_rng rng = gsel_rng_start(stream);
    for (size_t row = first; row < data->group_start[group + 1]; row++) {
        gsel_gaussian_draw(factor_of(fitted, group), p, !fitted->is_bidirected, &rng, noise);
        for (int a = 0; a < p; a++)
            data->values[a * n + row] = fitted->noise_scales[group * p + a] * noise[a];
        for (int j = 0, count = fitted->margins.acting_count; j < count; j++) {
            double covariate = gsel_fitted_covariate(fitted, data, group, j, row);
            for (int a = 0; a < p; a++)
                data->values[a * n + row] += fitted->slopes[a * count + j] * covariate;
        }
    }
    for (int a = 0; a < p; a++)
        gsel_fitted_shape_column(fitted, group, a, data->values + a * n + first,
                                 gsel_data_rows(data, group));
}
