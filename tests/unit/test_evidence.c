/* Bayes factors, verdicts, and the notes on rows that carry no evidence. */
#include <string.h>

#include "base/numeric.h"
#include "evidence/bayes_factor.h"
#include "evidence/verdict.h"
#include "support/check.h"

static const char *const SHORT = "sweeps=150 chains=2";

static double moment_density(double weight, double mode)
{
    double variance = mode * mode / 2;
    return weight * weight / variance * exp(-weight * weight / (2 * variance)) /
           sqrt(2 * M_PI * variance);
}

static double prior_density(double weight, double small)
{
    return 0.75 * moment_density(weight, small) + 0.25 * moment_density(weight, 4 * small);
}

static void the_closed_form_matches_quadrature(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int trial = 0; trial < 20; trial++) {
        double information = exp(9 * gsel_rng_uniform(&rng)), small = 0.1 + trial / 20.0;
        double estimate = 2 * gsel_rng_normal(&rng) / sqrt(information), sum = 0;
        for (int step = -30000; step <= 30000; step++) {
            double weight = step * small / 1000;
            sum += prior_density(weight, small) * small / 1000 *
                   exp(information * weight * (estimate - weight / 2));
        }
        assert_near(gsel_bayes_factor(estimate, information, small) / sum, 1, 1e-6);
    }
}

/* Chains whose partial correlations are about 0.2, or whose log odds ratios are 1. */
static gsel_data chain_data(gsel_data_kind kind, int p, int q, const size_t *sizes, int seed)
{
    gsel_data data;
    gsel_rng rng = test_rng(seed);
    assert_ok(gsel_data_init(&data, (gsel_shape){.kind = kind, .p = p, .q = q}, sizes, &err));
    assert_ok(gsel_data_name_rest(&data, &err));
    for (size_t at = 0, n = data.shape.n; at < p * n; at++) {
        if (kind == GSEL_CONTINUOUS)
            data.values[at] = gsel_rng_normal(&rng) + (at < n ? 0 : 0.209 * data.values[at - n]);
        else
            data.binary[at] =
                gsel_rng_uniform(&rng) < gsel_logistic(at < n ? 0 : data.binary[at - n] - 0.5);
    }
    return data;
}

static double factor_of(const gsel_estimate *fit, int group, int a, int b)
{
    int p = fit->shape.p;
    return fit->fields[GSEL_EDGE_BAYES_FACTOR][group * gsel_pairs(p) + gsel_pair_index(p, a, b)];
}

static gsel_verdict verdict_of(const gsel_estimate *fit, int group, int a, int b)
{
    int p = fit->shape.p;
    return gsel_verdict_of(fit, group * gsel_pairs(p) + gsel_pair_index(p, a, b));
}

static double correlation_of(const gsel_data *data, int group, int a, int b)
{
    double n = (double)gsel_data_rows(data, group), x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t row = data->group_start[group]; row < data->group_start[group + 1]; row++) {
        double u = data->values[a * data->shape.n + row], v = data->values[b * data->shape.n + row];
        x += u, y += v, xx += u * u, xy += u * v, yy += v * v;
    }
    return (xy - x * y / n) / sqrt((xx - x * x / n) * (yy - y * y / n));
}

static void continuous_factors_are_those_of_fishers_z(void **state)
{
    (void)state;
    gsel_data data = chain_data(GSEL_CONTINUOUS, 3, 2, (size_t[]){900, 700}, 2);
    gsel_estimate fit = test_fit("profile-bayes", "transform=none", &data, 1);
    double z[2], information[2];
    for (int x = 0; x < 2; x++) {
        double left = correlation_of(&data, x, 0, 1), right = correlation_of(&data, x, 1, 2);
        z[x] = atanh((correlation_of(&data, x, 0, 2) - left * right) /
                     sqrt((1 - left * left) * (1 - right * right)));
        information[x] = (double)gsel_data_rows(&data, x) - 4;
        assert_near(factor_of(&fit, x, 0, 2) / gsel_bayes_factor(z[x], information[x], 0.1), 1,
                    1e-4);
    }
    assert_near(
        fit.fields[GSEL_DIFFERENCE_BAYES_FACTOR][gsel_pair_index(3, 0, 2)] /
            gsel_bayes_factor(z[0] - z[1], 1 / (1 / information[0] + 1 / information[1]), 0.1),
        1, 1e-4);
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

static void factors_among_responses_hold_the_selected_covariate_fixed(void **state)
{
    (void)state;
    enum { ROWS = 800 };
    gsel_data chain = chain_data(GSEL_CONTINUOUS, 3, 1, (size_t[]){ROWS}, 4), data;
    gsel_shape shape = {.kind = GSEL_CONTINUOUS, .p = 2, .q = 1, .covariates = 1};
    assert_ok(gsel_data_init(&data, shape, (size_t[]){ROWS}, &err));
    assert_ok(gsel_data_name_rest(&data, &err));
    for (size_t row = 0; row < ROWS; row++) {
        data.values[row] = chain.values[row];
        data.covariates[row] = chain.values[ROWS + row];
        data.values[ROWS + row] = chain.values[2 * ROWS + row];
    }
    double left = correlation_of(&chain, 0, 0, 1), right = correlation_of(&chain, 0, 1, 2);
    double z = atanh((correlation_of(&chain, 0, 0, 2) - left * right) /
                     sqrt((1 - left * left) * (1 - right * right)));
    for (int own = 0; own < 2; own++) {
        gsel_estimate fit =
            test_fit("obfbf", own ? "predictors=own" : "predictors=shared", &data, 1);
        assert_near(factor_of(&fit, 0, 0, 1) / gsel_bayes_factor(z, ROWS - 4, 0.1), 1, 1e-4);
        gsel_estimate_free(&fit);
    }
    gsel_data_free(&data);
    gsel_data_free(&chain);
}

/* The likelihood of a table's log odds ratio given its margins, less that of independence. */
static double conditional_log_ratio(const int cells[4], double weight)
{
    double sums[2] = {0, 0};
    for (int shift = -GSEL_MIN(cells[0], cells[3]); shift <= GSEL_MIN(cells[1], cells[2]);
         shift++) {
        double log_mass = 0;
        for (int i = 0; i < 4; i++)
            log_mass += lgamma(cells[i] + 1) - lgamma(cells[i] + 1 + (i % 3 ? -shift : shift));
        sums[0] += exp(log_mass);
        sums[1] += exp(log_mass + weight * shift);
    }
    return log(sums[0] / sums[1]);
}

static void binary_factors_are_near_the_exact_conditional_ones(void **state)
{
    (void)state;
    const int tables[][4] = {{25, 25, 25, 25}, {40, 20, 20, 40}, {300, 30, 20, 9},
                             {960, 20, 18, 2}, {900, 50, 50, 0}, {990, 4, 4, 2}};
    for (size_t t = 0; t < GSEL_COUNT(tables); t++) {
        const int *cells = tables[t];
        size_t n = cells[0] + cells[1] + cells[2] + cells[3], row = 0;
        gsel_data data = chain_data(GSEL_BINARY, 2, 1, &n, 1);
        for (int cell = 0; cell < 4; cell++)
            for (int i = 0; i < cells[cell]; i++, row++) {
                data.binary[row] = cell / 2;
                data.binary[n + row] = cell % 2;
            }
        double first = (cells[2] + cells[3]) / (double)n,
               second = (cells[1] + cells[3]) / (double)n;
        double small = fmin(0.1 / sqrt(first * (1 - first) * second * (1 - second)), 1), exact = 0;
        for (int step = -600; step <= 600; step++) {
            double weight = step * small / 50;
            exact += prior_density(weight, small) * exp(conditional_log_ratio(cells, weight)) *
                     small / 50;
        }
        gsel_estimate fit = test_fit("adaptive", SHORT, &data, 1);
        assert_near(log(factor_of(&fit, 0, 0, 1)), log(exact), 0.7);
        gsel_estimate_free(&fit);
        gsel_data_free(&data);
    }
}

static void only_rows_that_exclude_an_edge_make_it_absent(void **state)
{
    (void)state;
    enum { P = 20 };
    const size_t sizes[] = {10, 40, 150, 600, 1200, 4000};
    for (size_t i = 0; i < 2 * GSEL_COUNT(sizes); i++) {
        gsel_data_kind kind = i % 2 ? GSEL_BINARY : GSEL_CONTINUOUS;
        gsel_data data = chain_data(kind, P, 1, &sizes[i / 2], (int)i);
        gsel_estimate fit = test_fit(i % 2 ? "adaptive" : "profile-bayes", SHORT, &data, 1);
        double absent = 0;
        for (int a = 0; a < P; a++)
            for (int b = a + 1; b < P; b++) {
                assert_true(b > a + 1 || verdict_of(&fit, 0, a, b) != GSEL_ABSENT);
                absent += verdict_of(&fit, 0, a, b) == GSEL_ABSENT;
            }
        assert_true(sizes[i / 2] < 4000 || absent > 0.8 * (double)gsel_pairs(P - 1));
        gsel_estimate_free(&fit);
        gsel_data_free(&data);
    }
}

static void many_weak_edges_are_not_absent(void **state)
{
    (void)state;
    enum { P = 16, ROWS = 500 };
    gsel_data data = chain_data(GSEL_CONTINUOUS, P, 1, (size_t[]){ROWS}, 1);
    gsel_rng rng = test_rng(7);
    for (size_t row = 0; row < ROWS; row++) {
        double common = gsel_rng_normal(&rng);
        for (size_t a = 0; a < P; a++)
            data.values[a * ROWS + row] = common + gsel_rng_normal(&rng);
    }
    gsel_estimate fit = test_fit("profile-bayes", SHORT, &data, 1);
    for (size_t pair = 0; pair < gsel_pairs(P); pair++)
        assert_int_not_equal(gsel_verdict_of(&fit, pair), GSEL_ABSENT);
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

static void what_a_groups_rows_cannot_show_is_undecided_and_noted(void **state)
{
    (void)state;
    for (gsel_data_kind kind = GSEL_BINARY; kind <= GSEL_CONTINUOUS; kind++) {
        gsel_data data = chain_data(kind, 5, 3, (size_t[]){1500, 1500, 1}, 3);
        for (size_t at = 2 * data.shape.n, end = at + data.group_start[1]; at < end; at++)
            if (kind == GSEL_BINARY)
                data.binary[at] = 0;
            else
                data.values[at] = 3;
        gsel_estimate fit =
            test_fit(kind == GSEL_BINARY ? "adaptive" : "profile-bayes", SHORT, &data, 1);
        assert_int_equal(verdict_of(&fit, 0, 0, 1), GSEL_PRESENT);
        assert_int_equal(verdict_of(&fit, 1, 1, 2), GSEL_PRESENT);
        for (int b = 0; b < 5; b++) {
            assert_true(b == 2 || verdict_of(&fit, 0, 2, b) == GSEL_UNDECIDED);
            assert_true(b == 0 || verdict_of(&fit, 2, 0, b) == GSEL_UNDECIDED);
        }
        assert_non_null(strstr(fit.notes, "any evidence: g2."));
        assert_non_null(strstr(fit.notes, "fixed by others: v3 in g0."));
        gsel_estimate_free(&fit);
        gsel_data_free(&data);
    }
}

static bool is_rarely_asked(const gsel_data *data, size_t row)
{
    (void)data;
    return row % 12 == 0;
}

static bool follows_a_yes(const gsel_data *data, size_t row)
{
    return data->binary[row] == 1;
}

static void no_edge_is_found_round_an_item_with_gaps(void **state)
{
    (void)state;
    bool (*const asks[])(const gsel_data *, size_t) = {is_rarely_asked, follows_a_yes};
    for (int seed = 0; seed < 6; seed++) {
        gsel_truth truth;
        gsel_data data;
        test_simulate("ising", "nodes=5 groups=1 samples=3600 weight=2 main_effect=0 centred=true",
                      seed, &truth, &data);
        assert_true(*gsel_graph_edge(&truth.graph, 0, 0, 1) &&
                    *gsel_graph_edge(&truth.graph, 0, 1, 2));
        for (size_t row = 0; row < data.shape.n; row++)
            if (!asks[seed % 2](&data, row))
                data.binary[data.shape.n + row] = GSEL_MISSING;
        gsel_estimate fit = test_fit("adaptive", "sweeps=250 chains=2", &data, 1);
        assert_int_equal(verdict_of(&fit, 0, 0, 2), GSEL_UNDECIDED);
        assert_int_equal(verdict_of(&fit, 0, 0, 1), seed % 2 ? GSEL_UNDECIDED : GSEL_PRESENT);
        assert_int_equal(verdict_of(&fit, 0, 3, 4), GSEL_PRESENT);
        assert_true(seed % 2 || fit.fields[GSEL_EDGE_PROBABILITY][gsel_pair_index(5, 0, 2)] < 0.5);
        gsel_estimate_free(&fit);
        gsel_data_free(&data);
        gsel_truth_free(&truth);
    }
}

static void a_pair_that_is_never_observed_together_is_named(void **state)
{
    (void)state;
    gsel_data data = chain_data(GSEL_CONTINUOUS, 6, 1, (size_t[]){3000}, 5);
    for (size_t row = 0; row < data.shape.n; row++)
        data.values[(row % 2 ? 0 : 5) * data.shape.n + row] = NAN;
    gsel_estimate fit = test_fit("profile-bayes", SHORT, &data, 1);
    assert_true(factor_of(&fit, 0, 0, 5) == 1);
    assert_non_null(strstr(fit.notes, "v1 with v6"));
    assert_int_equal(verdict_of(&fit, 0, 2, 3), GSEL_PRESENT);
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_closed_form_matches_quadrature),
        cmocka_unit_test(continuous_factors_are_those_of_fishers_z),
        cmocka_unit_test(factors_among_responses_hold_the_selected_covariate_fixed),
        cmocka_unit_test(binary_factors_are_near_the_exact_conditional_ones),
        cmocka_unit_test(only_rows_that_exclude_an_edge_make_it_absent),
        cmocka_unit_test(many_weak_edges_are_not_absent),
        cmocka_unit_test(what_a_groups_rows_cannot_show_is_undecided_and_noted),
        cmocka_unit_test(no_edge_is_found_round_an_item_with_gaps),
        cmocka_unit_test(a_pair_that_is_never_observed_together_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
