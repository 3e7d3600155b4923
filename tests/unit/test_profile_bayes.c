/* profile-bayes: its exact posterior, and what users rely on. */
#include <string.h>

#include "prior/learned.h"
#include "profile/partials.h"
#include "profile/sampler.h"
#include "score/metrics.h"
#include "support/check.h"

static gsel_truth truth;
static gsel_data data;
static gsel_estimate estimate;

static int release(void **state)
{
    (void)state;
    gsel_truth_free(&truth);
    gsel_data_free(&data);
    gsel_estimate_free(&estimate);
    return 0;
}

static void fit(const char *words)
{
    gsel_estimate_free(&estimate);
    estimate = test_fit("profile-bayes", words, &data, 1);
}

static double metric(gsel_metric which)
{
    double values[GSEL_MAX_METRICS];
    assert_ok(gsel_metrics_score(NULL, &truth, &estimate, values, NULL, &err));
    return values[which];
}

/* Three variables in one or two groups. In a term each group has no edge, its own weight or the
 * shared one, so a term's configuration is a number in base 3. */
enum { P = 3, ROWS = 7, CONFIGURATIONS = 9 };
static const int ENDS[P][2] = {{0, 1}, {0, 2}, {1, 2}};

typedef struct tiny_term {
    uint64_t pattern;
    float weights[2];
    uint8_t labels[2];
    double importance; /* of the weights drawn */
} tiny_term;

static double centred_product(int group, int a, int b)
{
    const double *x = data.values + a * data.shape.n + group * ROWS,
                 *y = x + (b - a) * (int)data.shape.n;
    double sum_x = 0, sum_y = 0, sum = 0;
    for (int row = 0; row < ROWS; row++) {
        sum_x += x[row];
        sum_y += y[row];
        sum += x[row] * y[row];
    }
    return sum - sum_x * sum_y / ROWS;
}

/* Draws the configuration's weights from a widened slab, and gives their log density in the slab.
 */
static double draw_term(int configuration, gsel_slab slab, gsel_rng *rng, tiny_term *term)
{
    double log_density = 0;
    gsel_slab wide = {2 * slab.variance, true};
    *term = (tiny_term){.importance = 1};
    for (int x = 0; configuration > 0; x++, configuration /= 3) {
        if (configuration % 3 == 0)
            continue;
        term->pattern |= 1u << x;
        term->labels[x] = configuration % 3 == 2;
        bool tied = x == 1 && term->labels[0] && term->labels[1];
        double size = sqrt(wide.variance * gsel_rng_chi_square(rng, 3));
        term->weights[x] = tied ? term->weights[0] : (float)(gsel_rng_below(rng, 2) ? size : -size);
        if (tied)
            continue;
        log_density += gsel_slab_log_density(slab, size);
        term->importance *=
            exp(gsel_slab_log_density(slab, size) - gsel_slab_log_density(wide, size));
    }
    return log_density;
}

/* An unbiased estimate of one group's likelihood, with the scales integrated out: their ratios by a
 * draw, and their common factor exactly. */
static double undirected_likelihood(double correlation[P][P], const tiny_term *terms, int x,
                                    gsel_rng *rng)
{
    double rows[P][P] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, d[P], log_value = 0;
    for (int pair = 0; pair < P; pair++)
        rows[ENDS[pair][0]][ENDS[pair][1]] = rows[ENDS[pair][1]][ENDS[pair][0]] =
            -terms[pair].weights[x];
    double power = 1 + (ROWS - 1) / 2.0, squares = 0;
    for (int a = 0; a < P; a++) {
        double z = a > 0 ? gsel_rng_normal(rng) : 0;
        d[a] = exp(0.4 * z);
        log_value += z * z / 2 + power * 0.4 * z;
        squares += pow(d[a] / GSEL_SCALE_PRIOR_SPREAD, 2);
    }
    for (int a = 0; a < P; a++)
        for (int i = 0; i < P; i++)
            for (int j = 0; j < P; j++)
                squares +=
                    rows[a][i] * d[i] * rows[a][j] * d[j] * correlation[i][j] * (ROWS - 1) / 2;
    return exp(log_value) * pow(squares, -P * power / 2);
}

static double bidirected_likelihood(double correlation[P][P], const tiny_term *terms, int x)
{
    double squares = 0;
    for (int pair = 0; pair < P; pair++)
        squares +=
            pow(atanh(correlation[ENDS[pair][0]][ENDS[pair][1]]) - terms[pair].weights[x], 2);
    return exp(-(ROWS - 3) * squares / 2);
}

/* Goes through every configuration of the three terms. The prior's parameters, the weights and the
 * scales are integrated out by drawing them. */
static void enumerate(bool undirected, int draws, double *probabilities)
{
    int q = data.shape.q, count = q == 1 ? 2 : CONFIGURATIONS;
    double correlations[2][P][P], total = 0;
    for (int cell = 0; cell < q * P * P; cell++) {
        int x = cell / P / P, a = cell / P % P, b = cell % P;
        correlations[x][a][b] =
            centred_product(x, a, b) / sqrt(centred_product(x, a, a) * centred_product(x, b, b));
    }
    gsel_rng rng = test_rng(7);
    for (int draw = 0; draw < draws; draw++) {
        gsel_learned prior = gsel_learned_draw(P, q, GSEL_PROFILE_SLAB_CENTRE, &rng);
        tiny_term options[P][CONFIGURATIONS];
        double chances[CONFIGURATIONS];
        for (int i = 0; i < P * count; i++) {
            tiny_term *term = &options[i / count][i % count];
            double slab = draw_term(i % count, prior.slab, &rng, term);
            chances[i % count] =
                exp(gsel_learned_log_density(
                        &prior, (gsel_term_state){&term->pattern, term->weights, term->labels}) -
                    slab);
        }
        for (int all = 0; all < count * count * count; all++) {
            int each[P] = {all % count, all / count % count, all / count / count};
            tiny_term terms[P] = {options[0][each[0]], options[1][each[1]], options[2][each[2]]};
            double mass = chances[each[0]] * chances[each[1]] * chances[each[2]];
            /* Rare configurations are evaluated now and then, at a weight that makes up for it. */
            if (mass < 0.002 * gsel_rng_uniform(&rng))
                continue;
            mass =
                fmax(mass, 0.002) * terms[0].importance * terms[1].importance * terms[2].importance;
            for (int x = 0; x < q; x++)
                mass *= undirected ? undirected_likelihood(correlations[x], terms, x, &rng)
                                   : bidirected_likelihood(correlations[x], terms, x);
            total += mass;
            for (int edge = 0; edge < q * P; edge++)
                probabilities[edge] += terms[edge % P].pattern >> edge / P & 1 ? mass : 0;
        }
    }
    for (int edge = 0; edge < q * P; edge++)
        probabilities[edge] /= total;
}

static void assert_exact(const char *design, bool undirected, int draws)
{
    test_simulate("profile", design, 3, &truth, &data);
    double exact[2 * P] = {0};
    enumerate(undirected, draws, exact);
    fit(undirected ? "transform=none sweeps=15000"
                   : "transform=none sweeps=15000 graph=bidirected");
    for (int edge = 0; edge < data.shape.q * P; edge++) {
        assert_near(estimate.fields[GSEL_EDGE_PROBABILITY][edge], exact[edge], 0.025);
    }
    release(NULL);
}

static void agrees_with_enumeration(void **state)
{
    (void)state;
    assert_exact("nodes=3 samples=7 groups=1 strength=1.3", true, 50000);
    assert_exact("nodes=3 samples=7 groups=2 strength=1.3", true, 40000);
    assert_exact("nodes=3 samples=7 groups=2 reading=bidirected", false, 8000);
}

static double *column(int a, int group)
{
    return data.values + a * data.shape.n + data.group_start[group];
}

static void units_change_nothing(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=6 samples=40,60 skew=1 missing=0.05", 1, &truth, &data);
    gsel_estimate before = test_fit("profile-bayes", "sweeps=50", &data, 1);
    assert_non_null(strstr(before.notes, "normal scores"));
    for (size_t row = 0; row < data.shape.n; row++)
        column(2, 0)[row] = 1e4 + 250 * column(2, 0)[row];
    fit("sweeps=50");
    const gsel_field fields[] = {GSEL_EDGE_PROBABILITY, GSEL_EDGE_UPPER, GSEL_VERTEX_PROBABILITY};
    for (int i = 0; i < 3; i++)
        for (size_t j = 0; j < gsel_estimate_field_length(&before, fields[i]); j++)
            assert_near(estimate.fields[fields[i]][j], before.fields[fields[i]][j], 1e-6);
    gsel_estimate_free(&before);
}

static void variances_are_not_differences(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=8 samples=600,600 shifted=0", 1, &truth, &data);
    for (size_t row = 0; row < 600; row++)
        column(3, 1)[row] *= 4;
    fit("sweeps=300");
    assert_near(metric(GSEL_METRIC_MCC), 1, 0);
    assert_near(metric(GSEL_METRIC_FALSE_DIFFERENCE), 0, 0);

    for (size_t row = 0; row < 600; row++)
        column(7, 1)[row] *= -1;
    fit("sweeps=300");
    for (int a = 0; a < 7; a++)
        assert_near(estimate.fields[GSEL_DIFFERENCE_SELECTED][gsel_pair_index(8, a, 7)], a >= 5, 0);
}

static void skew_invents_no_edges(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=10 samples=800,800 skew=1", 1, &truth, &data);
    fit("sweeps=200");
    assert_near(metric(GSEL_METRIC_MCC), 1, 0);
    fit("sweeps=200 transform=none");
    assert_true(metric(GSEL_METRIC_MCC) < 0.9);
}

/* Leaving out rows, or filling in means, would shrink these weights by far more. */
static void imputation_recovers_the_weights(void **state)
{
    const char *designs[][2] = {{"nodes=6 samples=2000,2000 missing=0.25", "sweeps=150"},
                                {"nodes=6 samples=2000,2000 missing=0.25 reading=bidirected",
                                 "sweeps=150 graph=bidirected"}};
    for (int reading = 0; reading < 2; reading++) {
        test_simulate("profile", designs[reading][0], 1, &truth, &data);
        fit(designs[reading][1]);
        for (int edge = 0; edge < 30; edge++)
            assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][edge], truth.weights[edge], 0.05);
        release(state);
    }
}

static void covariates_are_adjusted_for(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=6 samples=300,300 graph=empty shifted=0 missing=0.1", 1, &truth,
                  &data);
    gsel_rng rng = test_rng(1);
    data.covariates = GSEL_NEW(&data.arena, double, 600);
    for (size_t row = 0; row < 600; row++) {
        data.covariates[row] = gsel_rng_normal(&rng) + (row >= 300);
        for (int a = 0; a < 6; a++)
            column(a, 0)[row] += 2 * data.covariates[row];
    }
    fit("sweeps=100 graph=bidirected");
    assert_near(metric(GSEL_METRIC_FALSE_EDGES), 30, 0);
    data.shape.covariates = 1;
    fit("sweeps=100 graph=bidirected");
    assert_near(metric(GSEL_METRIC_FALSE_EDGES), 0, 0);
    fit("sweeps=100");
    assert_near(metric(GSEL_METRIC_FALSE_EDGES), 0, 0);
    for (int a = 0; a < 6; a++)
        assert_near(estimate.fields[GSEL_VERTEX_SELECTED][a], 0, 0);
}

static void circles_are_the_shifted_vertices(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=10 groups=3 samples=700", 1, &truth, &data);
    fit("sweeps=100");
    for (int a = 0; a < 10; a++)
        assert_near(estimate.fields[GSEL_VERTEX_SELECTED][a], a < 4, 0);
}

static void awkward_columns_get_finite_answers(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=8 samples=200,5,1 shifted=0", 1, &truth, &data);
    for (size_t row = 0; row < data.shape.n; row++) {
        column(5, 0)[row] = 0.1;
        column(6, 0)[row] = 3 - 2 * column(0, 0)[row];
        column(7, 0)[row] = column(1, 0)[row] + column(2, 0)[row];
        column(4, 0)[row] = row < 200 ? column(4, 0)[row] : NAN;
    }
    fit("sweeps=200");
    assert_non_null(strstr(estimate.notes, "fixed by others: v6"));
    assert_non_null(strstr(estimate.notes, "original): v7, v8."));
    for (int a = 0; a < 5; a++)
        for (int b = 5; b < 8; b++)
            assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][gsel_pair_index(8, a, b)],
                        -(a == 0 && b == 6), 0);
    assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][0], -0.5, 0.15);
    for (int reading = 0; reading < 2; reading++, fit("sweeps=200 graph=bidirected"))
        for (int edge = 0; edge < 3 * 28; edge++)
            assert_true(estimate.fields[GSEL_EDGE_LOWER][edge] >= -1 &&
                        estimate.fields[GSEL_EDGE_UPPER][edge] <= 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(agrees_with_enumeration, release),
        cmocka_unit_test_teardown(units_change_nothing, release),
        cmocka_unit_test_teardown(variances_are_not_differences, release),
        cmocka_unit_test_teardown(skew_invents_no_edges, release),
        cmocka_unit_test_teardown(imputation_recovers_the_weights, release),
        cmocka_unit_test_teardown(covariates_are_adjusted_for, release),
        cmocka_unit_test_teardown(circles_are_the_shifted_vertices, release),
        cmocka_unit_test_teardown(awkward_columns_get_finite_answers, release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
