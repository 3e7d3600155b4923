/* A flip changes R by -w w' / s. With z = L^-1 w for the Cholesky factor L of a node and its
 * parents, the residual sum of squares of its i-th node is multiplied by (s - z_0^2 - .. - z_i^2) /
 * (s - .. - z_(i-1)^2). So a predictor costs a few operations per node, whatever the number of
 * rows. */
#include "decomposable/flip_gains.h"

#include "numeric/vector.h"

/* Factors lie between 1e-12 and 1e12, so this many of them need only one logarithm. */
enum { FACTORS_PER_LOG = 24 };

typedef struct log_product {
    double pending[GSEL_WINDOW], logarithm[GSEL_WINDOW];
    int factors;
} log_product;

static void flush(log_product *product, int count)
{
    for (int j = 0; product->factors > 0 && j < count; j++)
        product->logarithm[j] += log(product->pending[j]);
    product->factors = 0;
}

static void multiply(log_product *product, const double *factors, int count)
{
    if (product->factors++ == 0)
        memcpy(product->pending, factors, count * sizeof *factors);
    else
#pragma omp simd
        for (int j = 0; j < count; j++)
            product->pending[j] *= factors[j];
    if (product->factors == FACTORS_PER_LOG)
        flush(product, count);
}

/* Writes [size][GSEL_WINDOW] ratios for the node list: NaN where no residual would be left. */
static void find_ratios(const gsel_covariate_chain *chain, int size, int first, int count,
                        double *ratios)
{
    double left[GSEL_WINDOW];
    memcpy(left, chain->regression.pivots + first, count * sizeof *left);
    for (int i = 0; i < size; i++) {
        const double *row = chain->scorer.factor + i * size;
        const double *w =
            gsel_regression_row(&chain->regression, chain->scorer.node_list[i]) + first;
        double *z = chain->whitened + i * GSEL_WINDOW, *ratio = ratios + i * GSEL_WINDOW;
        for (int k = 0; k < i; w = z, k++) {
            const double *earlier = chain->whitened + k * GSEL_WINDOW, weight = row[k];
#pragma omp simd
            for (int j = 0; j < count; j++)
                z[j] = w[j] - weight * earlier[j];
        }
        double scale = 1 / row[i], least = chain->model->columns->negligible * scale * scale;
#pragma omp simd
        for (int j = 0; j < count; j++) {
            double value = w[j] * scale, after = left[j] - value * value, change = after / left[j];
            z[j] = value;
            left[j] = after;
            ratio[j] = change > least ? change : NAN;
        }
    }
}

/* Sums over the nodes. The parts that no predictor affects are for leaving and for joining. */
typedef struct node_sums {
    log_product residuals, wishart_terms;
    double fixed[2];
} node_sums;

static bool add_node(const gsel_covariate_chain *chain, int node, int first, int count,
                     const int *sizes, node_sums *sums)
{
    const gsel_score *score = &chain->model->score;
    int d = gsel_scorer_factor_node(&chain->scorer, &chain->dag.parents, node);
    if (d < 0)
        return false;
    double *ratios = chain->whitened + score->max_clique * GSEL_WINDOW;
    find_ratios(chain, d + 1, first, count, ratios);
    multiply(&sums->residuals, ratios + d * GSEL_WINDOW, count);
    for (int i = 0; score->wishart && i < d; i++) {
        multiply(&sums->wishart_terms, ratios + d * GSEL_WINDOW, count);
        multiply(&sums->wishart_terms, ratios + i * GSEL_WINDOW, count);
    }
    int now = chain->scorer.predictors;
    for (int joins = 0; joins < 2; joins++) {
        double lost_power = score->power[now] - score->power[sizes[joins]];
        sums->fixed[joins] +=
            gsel_score_constant(score, sizes[joins], d) - gsel_score_constant(score, now, d);
        if (lost_power != 0)
            sums->fixed[joins] += lost_power * log(chain->scorer.factor[d * (d + 2)]);
    }
    return true;
}

void GSEL_KERNEL(gsel_flip_gains)(const gsel_covariate_chain *chain, int first, int count,
                                  double *gains)
{
    const gsel_covariate_model *model = chain->model;
    const gsel_regression *regression = &chain->regression;
    int now = chain->scorer.predictors;
    const int sizes[2] = {GSEL_MAX(now - 1, 0), GSEL_MIN(now + 1, model->max_predictors)};
    node_sums sums = {0};
    bool regular = true;
    for (int node = 0; regular && node < model->columns->responses; node++)
        if (!gsel_response_is_constant(model->columns, node))
            regular = add_node(chain, node, first, count, sizes, &sums);
    flush(&sums.residuals, count);
    flush(&sums.wishart_terms, count);

    for (int j = 0; j < count; j++) {
        bool joins = !regression->is_member[first + j];
        double gain = sums.fixed[joins] - sums.wishart_terms.logarithm[j] / 2 -
                      model->score.power[sizes[joins]] / 2 * sums.residuals.logarithm[j];
        if (model->score.wishart) {
            double pivot = regression->pivots[first + j];
            gain -= model->columns->varying_responses / 2.0 *
                    log(joins ? pivot / model->ridge : -pivot * model->ridge);
        }
        bool allowed = !joins || (now < model->max_predictors &&
                                  gsel_regression_can_add(regression, first + j));
        gains[j] = regular && allowed && !isnan(gain) ? gain : -INFINITY;
    }
}
