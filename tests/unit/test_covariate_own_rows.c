/* The move of one predictor's own effects, alone, against enumeration at a fixed precision. */
#include <float.h>
#include <string.h>

#include "decomposable/moves.h"
#include "decomposable/sweep.h"
#include "numeric/cholesky.h"
#include "support/check.h"

enum { RESPONSES = 3, PREDICTORS = 2, CELLS = RESPONSES * PREDICTORS, DRAWS = 200000 };

static const double PRECISION[RESPONSES][RESPONSES] = {{3, -2, 0}, {-2, 4, 1.5}, {0, 1.5, 2}};
static const double SLABS[RESPONSES] = {0.3, 0.1, 0.2};

static double product(const gsel_reduced_data *columns, int one, int other)
{
    return gsel_dot_generic(gsel_reduced_column(columns, one), gsel_reduced_column(columns, other),
                            columns->rows);
}

/* Bit predictor * RESPONSES + response of `pattern` says whether that effect is there. Returns the
 * pattern's weight, and fills the coefficients' means given it. */
static double weigh(const gsel_reduced_data *columns, int pattern, double *means)
{
    /* A predictor's effect_counts k has prior 1 / k, shared among the sets of that size. */
    static const double priors[] = {0, 1.0 / 3, 1.0 / 6, 1.0 / 3};
    double matrix[CELLS][CELLS] = {{0}}, linear[CELLS] = {0}, exponent = 0;
    for (int i = 0; i < CELLS; i++) {
        int j = i / RESPONSES, v = i % RESPONSES;
        matrix[i][i] = 1 / SLABS[v];
        exponent -= log(SLABS[v]) / 2;
        for (int u = 0; pattern >> i & 1 && u < RESPONSES; u++)
            linear[i] += PRECISION[v][u] * product(columns, j, PREDICTORS + u);
        for (int k = 0; k < CELLS; k++)
            if (pattern >> i & pattern >> k & 1)
                matrix[i][k] += PRECISION[v][k % RESPONSES] * product(columns, j, k / RESPONSES);
    }
    assert_true(gsel_cholesky(matrix[0], CELLS, CELLS));
    memcpy(means, linear, sizeof linear);
    gsel_cholesky_solve(matrix[0], CELLS, CELLS, means);
    exponent += gsel_dot_generic(means, linear, CELLS) / 2;
    exponent -= gsel_cholesky_log_det(matrix[0], CELLS, CELLS) / 2;
    return exp(exponent) * priors[__builtin_popcount(pattern & 7)] *
           priors[__builtin_popcount(pattern >> RESPONSES)];
}

static gsel_covariate_chain new_chain(const gsel_covariate_model *model, gsel_arena *arena)
{
    gsel_layout layout = {0};
    gsel_covariate_chain_place(model, &layout);
    layout = (gsel_layout){.base = GSEL_NEW(arena, char, layout.size)};
    gsel_covariate_chain chain = gsel_covariate_chain_place(model, &layout);
    gsel_covariate_chain_start(&chain, (gsel_stream){0}, false);
    memcpy(chain.precision, PRECISION, sizeof PRECISION);
    memcpy(chain.own.slab_variances, SLABS, sizeof SLABS);
    for (int j = 0; j < PREDICTORS; j++) {
        gsel_own_coefficients(&chain, j)[j] = DBL_MIN;
        chain.own.effect_counts[j] = chain.own.sizes[j] = 1;
    }
    return chain;
}

static void effects_match_enumeration(void **state)
{
    (void)state;
    gsel_truth truth;
    gsel_data data;
    test_simulate("covariate", "design=banded nodes=3 covariates=2 samples=12", 1, &truth, &data);
    gsel_axpy_generic(1, data.covariates, data.covariates + data.shape.n, data.shape.n);
    gsel_arena arena = {0};
    gsel_reduced_data columns;
    assert_ok(gsel_reduced_init(&columns, &data, gsel_simd_best(), &arena, &err));
    gsel_covariate_model model = {.columns = &columns,
                                  .score = gsel_score_wishart(&columns, 3, 1, 0, RESPONSES, &arena),
                                  .own_predictors = true,
                                  .max_predictors = PREDICTORS};
    gsel_covariate_chain chain = new_chain(&model, &arena);
    double total = 0, shares[CELLS] = {0}, sums[CELLS] = {0}, means[CELLS];
    for (int pattern = 0; pattern < 1 << CELLS; pattern++) {
        double weight = weigh(&columns, pattern, means);
        total += weight;
        for (int i = 0; i < CELLS; i++) {
            shares[i] += weight * (pattern >> i & 1);
            sums[i] += weight * means[i];
        }
    }
    double drawn_shares[CELLS] = {0}, drawn_sums[CELLS] = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        gsel_update_own_rows(&chain);
        for (int i = 0; i < CELLS; i++) {
            double coefficient = gsel_own_coefficients(&chain, i % RESPONSES)[i / RESPONSES];
            drawn_shares[i] += coefficient != 0;
            drawn_sums[i] += coefficient;
        }
    }
    for (int i = 0; i < CELLS; i++) {
        assert_near(drawn_shares[i] / DRAWS, shares[i] / total, 0.006);
        assert_near(drawn_sums[i] / DRAWS, sums[i] / total, 0.003);
    }
    gsel_arena_free(&arena);
    gsel_data_free(&data);
    gsel_truth_free(&truth);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(effects_match_enumeration)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
