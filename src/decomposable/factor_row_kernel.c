/* The Bayes factors of many further parents of one node at once. Residuals are worked out in double
 * precision, and only the last logarithm and exponential in single. */
#include "decomposable/factor_row.h"

#include "numeric/vector.h"

/* The residual products, given the first `given` of the node list, of each u with itself and with
 * v.
 */
static void find_residuals(const gsel_covariate_chain *chain, int given, int first, int count,
                           double *uu, double *uv)
{
    const gsel_scorer *scorer = &chain->scorer;
    const double *of_v = scorer->factor + given * (given + 1);
    for (int j = 0; j < count; j++)
        uu[j] = scorer->products[(first + j) * (scorer->stride + 1)];
    memcpy(uv, scorer->products + scorer->node_list[given] * scorer->stride + first,
           count * sizeof *uv);
    for (int i = 0; i < given; i++) {
        const double *row = scorer->factor + i * (given + 1), scale = 1 / row[i];
        const double *w = scorer->products + scorer->node_list[i] * scorer->stride + first;
        double *z = chain->whitened + i * GSEL_WINDOW;
        for (int k = 0; k < i; w = z, k++) {
            const double *earlier = chain->whitened + k * GSEL_WINDOW, weight = row[k];
#pragma omp simd
            for (int j = 0; j < count; j++)
                z[j] = w[j] - weight * earlier[j];
        }
#pragma omp simd
        for (int j = 0; j < count; j++) {
            z[j] = w[j] * scale;
            uu[j] -= z[j] * z[j];
            uv[j] -= z[j] * of_v[i];
        }
    }
}

static void fill_window(const gsel_covariate_chain *chain, int given, double vv, int first,
                        int count, float *factors)
{
    const gsel_reduced_data *columns = chain->model->columns;
    double uu[GSEL_WINDOW], uv[GSEL_WINDOW], least = columns->negligible;
    float odds[GSEL_WINDOW + GSEL_LANES], sizes[GSEL_WINDOW + GSEL_LANES];
    find_residuals(chain, given, first, count, uu, uv);
#pragma omp simd
    for (int j = 0; j < count; j++) {
        double left = uu[j] * vv - uv[j] * uv[j];
        odds[j] = (float)(uu[j] > least && left > least * uu[j] ? uv[j] * uv[j] / left : -1);
        sizes[j] = (float)(uu[j] * vv);
    }
    vstore(odds + count, vsplat(-1));
    vstore(sizes + count, vsplat(1));
    gsel_edge_terms terms = gsel_scorer_edge_terms(&chain->scorer, given);
    for (int j = 0; j < count; j += GSEL_LANES) {
        vint allowed = vload(odds + j) >= 0;
        vfloat x = vmax(vload(odds + j), vsplat(0)), rounded = 1 + x;
        vfloat log_ratio = vlog(rounded) + (x - (rounded - 1)) / rounded;
        vfloat log_factor = (float)terms.constant + (float)terms.power * log_ratio;
        if (chain->model->score.wishart)
            log_factor -= vlog(vselect(allowed, vload(sizes + j), vsplat(1))) / 2;
        vfloat factor = vmin(vexp(log_factor), vsplat(GSEL_HUGE_FACTOR));
        vstore(odds + j, vselect(allowed, factor, vsplat(0)));
    }
    memcpy(factors, odds, count * sizeof *factors);
    for (int j = 0; columns->varying_responses < columns->responses && j < count; j++)
        if (gsel_response_is_constant(columns, first + j))
            factors[j] = 0;
}

void GSEL_KERNEL(gsel_factor_row)(const gsel_covariate_chain *chain, int given, int first, int v,
                                  float *factors)
{
    int nodes = chain->model->columns->responses;
    double vv = gsel_scorer_take_child(&chain->scorer, given, v);
    if (vv == 0)
        memset(factors, 0, nodes * sizeof *factors);
    for (; vv > 0 && first < nodes; first += GSEL_WINDOW)
        fill_window(chain, given, vv, first, GSEL_MIN(GSEL_WINDOW, nodes - first), factors + first);
}
