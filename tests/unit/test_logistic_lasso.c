#include "support/check.h"

#include "base/numeric.h"
#include "lasso/logistic.h"
#include "support/numbers.h"

enum { MAX_P = 40, MAX_Q = 5 };

/* Each column leans on the one before. `awkward` adds a constant, a copy and a rare column. */
static gsel_data draw_data(gsel_rng *rng, int p, int q, size_t typical_rows, bool awkward)
{
    size_t sizes[MAX_Q];
    for (int x = 0; x < q; x++)
        sizes[x] = typical_rows / 2 + gsel_rng_below(rng, typical_rows);
    gsel_data data;
    assert_ok(
        gsel_data_init(&data, (gsel_shape){.kind = GSEL_BINARY, .p = p, .q = q}, sizes, &err));
    size_t n = data.shape.n;
    for (size_t i = 0; i < n; i++) {
        double strength = i < sizes[0] ? 3 : 2;
        for (int j = 0, last = 0; j < p; j++)
            data.binary[j * n + i] = last =
                gsel_rng_uniform(rng) < gsel_logistic(strength * last - 1);
        if (awkward) {
            data.binary[2 * n + i] |= i < sizes[0];
            data.binary[3 * n + i] = data.binary[i];
            data.binary[4 * n + i] = data.binary[n + i] && gsel_rng_uniform(rng) < 0.05;
        }
    }
    return data;
}

/* One group's standardised coefficients and gradient, from the raw data and the best intercept. */
static void differentiate(const gsel_data *data, int group, int response, const double *slopes,
                          double *coefficients, double *gradient)
{
    size_t n = data->shape.n, rows = gsel_data_rows(data, group);
    const uint8_t *z = data->binary + data->group_start[group];
    gsel_arena arena = {0};
    double *offset = GSEL_NEW(&arena, double, rows), ones[MAX_P] = {0}, low = -99, high = 99;
    for (int j = 0; j < data->shape.p; j++)
        for (size_t i = 0; i < rows; i++) {
            offset[i] += slopes[j] * z[j * n + i];
            ones[j] += z[j * n + i];
        }
    while (high - low > 1e-9) {
        double middle = (low + high) / 2, expected = 0;
        for (size_t i = 0; i < rows; i++)
            expected += gsel_logistic(middle + offset[i]);
        *(expected < ones[response] ? &low : &high) = middle;
    }
    for (int j = 0; j < data->shape.p; j++) {
        double spread = sqrt(ones[j] * (rows - ones[j])) / rows;
        bool free = spread > 0 && j != response && ones[response] > 0 && ones[response] < rows;
        assert_true(free || slopes[j] == 0);
        coefficients[j] = free ? slopes[j] * spread : NAN;
        gradient[j] = 0;
        for (size_t i = 0; i < rows && free; i++)
            gradient[j] += (z[response * n + i] - gsel_logistic(low + offset[i])) * z[j * n + i] /
                           (spread * n);
    }
    gsel_arena_free(&arena);
}

static void assert_stationary(double coefficient, double gradient, double penalty)
{
    if (fabs(coefficient) < 1e-12)
        assert_true(fabs(gradient) <= penalty + 4e-5);
    else
        assert_near(gradient, copysign(penalty, coefficient), 4e-5);
}

/* The cheapest split of a column into shared and own has the shared part at 0 or at a group's
 * value. */
static double shared_part(double (*coefficients)[MAX_P], int q, int j, double sharing)
{
    double best = 0, least = INFINITY;
    for (int candidate = -1; candidate < q; candidate++) {
        double shared = candidate < 0 ? 0 : coefficients[candidate][j], cost = fabs(shared);
        for (int x = 0; x < q; x++)
            cost += isnan(coefficients[x][j]) ? 0 : sharing * fabs(coefficients[x][j] - shared);
        if (cost < least) {
            least = cost;
            best = shared;
        }
    }
    return best;
}

static void assert_optimal(const gsel_data *data, int response, double lambda, double sharing,
                           gsel_simd simd)
{
    int p = data->shape.p, q = data->shape.q;
    gsel_arena arena = {0};
    gsel_packed_rows groups[MAX_Q];
    size_t rows[MAX_Q] = {0};
    for (int x = 0; x < q; x++)
        rows[x] = (groups[x] = gsel_pack_rows(data, x, &arena)).rows;
    double slopes[MAX_Q * MAX_P], scores[MAX_Q * MAX_P];
    gsel_node_slopes fit = {.slopes = slopes, .scores = scores};
    gsel_logistic_lasso solver;
    gsel_logistic_lasso_init(&solver, p, q, rows, sharing, simd);
    gsel_logistic_lasso_fit(&solver, groups, response, (gsel_tuning){.lambda = lambda}, &fit);
    assert_true(fit.converged);

    double coefficients[MAX_Q][MAX_P], gradient[MAX_Q][MAX_P];
    for (int x = 0; x < q; x++)
        differentiate(data, x, response, slopes + x * p, coefficients[x], gradient[x]);
    for (int j = 0; j < p; j++) {
        double shared = shared_part(coefficients, q, j, sharing), total = 0;
        for (int x = 0; x < q; x++) {
            total += gradient[x][j];
            if (!isnan(coefficients[x][j]))
                assert_stationary(coefficients[x][j] - shared, gradient[x][j], lambda * sharing);
        }
        assert_stationary(shared, total, lambda);
    }
    gsel_arena_free(&solver.arena);
    gsel_arena_free(&arena);
}

static void test_fits_are_optimal(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    const size_t rows[] = {16, 60, 200, 900};
    for (int trial = 0; trial < 120; trial++) {
        int p = 5 + (int)gsel_rng_below(&rng, MAX_P - 4), q = 1 + (int)gsel_rng_below(&rng, MAX_Q);
        gsel_data data = draw_data(&rng, p, q, rows[trial % 4], trial % 5 < 3);
        assert_optimal(&data, (int)gsel_rng_below(&rng, 5),
                       0.1 * pow(0.005, gsel_rng_uniform(&rng)), 1 / sqrt(q),
                       trial % (gsel_simd_best() + 1));
        gsel_data_free(&data);
    }
}

static void test_weights_match_glmnet(void **state)
{
    (void)state;
    enum { CELLS = 8 * 220, WEIGHTS = 3 * 28 };
    gsel_data data;
    gsel_shape shape = {.kind = GSEL_BINARY, .p = 8, .q = 3};
    assert_ok(gsel_data_init(&data, shape, (size_t[]){60, 90, 70}, &err));
    const double *peer = test_read_numbers("lasso_glmnet.txt", CELLS + 2 * WEIGHTS, &data.arena);
    for (int i = 0; i < CELLS; i++)
        data.binary[i] = (uint8_t)peer[i];
    gsel_estimate fits[] = {test_fit("sl", "lambda=0.02 rule=or", &data, 1),
                            test_fit("dssl", "lambda=0.02 rule=or sharing=0.55", &data, 1)};
    for (int method = 0; method < 2; method++) {
        for (int i = 0; i < WEIGHTS; i++) {
            double expected = peer[CELLS + method * WEIGHTS + i];
            assert_near(fits[method].fields[GSEL_EDGE_ESTIMATE][i], expected, 5e-4);
            assert_int_equal(fits[method].fields[GSEL_EDGE_SELECTED][i], expected != 0);
        }
        gsel_estimate_free(&fits[method]);
    }
    gsel_data_free(&data);
}

static void assert_same_weights(gsel_estimate *one, gsel_estimate other)
{
    assert_memory_equal(one->fields[GSEL_EDGE_ESTIMATE], other.fields[GSEL_EDGE_ESTIMATE],
                        gsel_estimate_field_length(one, GSEL_EDGE_ESTIMATE) * sizeof(double));
    gsel_estimate_free(&other);
}

static void test_short_path_threads_and_coding_change_nothing(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(2);
    for (int trial = 0; trial < 6; trial++) {
        const char *method = trial % 2 ? "sl" : "dssl";
        gsel_data data = draw_data(&rng, 8 + 3 * trial, 3, 150, trial > 3);
        gsel_estimate plain = test_fit(method, "", &data, 1), threaded;
        assert_same_weights(&plain, test_fit(method, "path=full", &data, 1));

        gsel_job job = test_job(&data, 1);
        job.team.threads = 3;
        assert_ok(test_run(method, "", job, &threaded, &err));
        assert_same_weights(&plain, threaded);

        for (size_t i = 0; i < data.shape.n * data.shape.p; i++)
            data.binary[i] ^= 1;
        assert_same_weights(&plain, test_fit(method, "", &data, 1));
        gsel_estimate_free(&plain);
        gsel_data_free(&data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fits_are_optimal),
        cmocka_unit_test(test_weights_match_glmnet),
        cmocka_unit_test(test_short_path_threads_and_coding_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
