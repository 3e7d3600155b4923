/* obfbf and hypert against posteriors worked out in other ways. */
#include <stdio.h>
#include <string.h>

#include "base/numeric.h"
#include "numeric/dot.h"
#include "support/oracle.h"

enum { ROWS = 30, RESPONSES = 4, PREDICTORS = 3 };

/* The first rows, responses and predictors of covariate_tiny.csv. */
static gsel_data tiny(size_t n, int responses, int predictors)
{
    gsel_data data;
    gsel_shape shape = {GSEL_CONTINUOUS, .p = responses, .q = 1, .covariates = predictors};
    assert_ok(gsel_data_init(&data, shape, &n, &err));
    FILE *file = fopen(GSEL_TEST_DATA "/covariate_tiny.csv", "r");
    assert_non_null(file);
    assert_int_equal(fscanf(file, "%*s"), 0);
    for (size_t row = 0; row < n; row++)
        for (int column = 0; column < RESPONSES + PREDICTORS; column++) {
            double value;
            assert_int_equal(fscanf(file, "%lf,", &value), 1);
            if (column < responses)
                data.values[column * n + row] = value;
            if (column >= RESPONSES && column - RESPONSES < predictors)
                data.covariates[(column - RESPONSES) * n + row] = value;
        }
    fclose(file);
    return data;
}

#define CAPS " max_predictors=3 max_clique=4 predictor_a=1 predictor_b=1 edge_a=1 sweeps=30000"

static void probabilities_match_enumeration(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"obfbf", "obfbf", "training=common edge_b=6" CAPS},
        {"obfbf_literal", "obfbf", "training=literal edge_b=1" CAPS},
        {"obfbf_dag", "obfbf", "graph=dag training=common edge_b=6" CAPS},
        {"obfbf", "obfbf", "tempering=on training=common edge_b=6" CAPS},
        {"obfbf_dag", "obfbf", "tempering=on graph=dag training=common edge_b=6" CAPS},
        {"hypert", "hypert", "tempering=on prior_scale=1 coefficient_scale=1 edge_b=6" CAPS},
        {"hypert", "hypert", "prior_df=3 prior_scale=1 coefficient_scale=1 edge_b=6" CAPS},
    };
    test_json json;
    test_json_load(&json, "covariate_tiny.json");
    gsel_data data = tiny(ROWS, RESPONSES, PREDICTORS);
    for (size_t i = 0; i < GSEL_COUNT(cases); i++) {
        gsel_estimate fit = test_fit(cases[i][1], cases[i][2], &data, 1);
        const double *edge = fit.fields[GSEL_EDGE_PROBABILITY];
        for (int u = 1; u <= RESPONSES; u++)
            for (int v = u + 1; v <= RESPONSES; v++)
                assert_near(*edge++, test_json_number(&json, "%s/edges/y%d,y%d", cases[i][0], u, v),
                            0.005);
        for (int j = 0; j < PREDICTORS; j++)
            assert_near(fit.fields[GSEL_PREDICTOR_PROBABILITY][j],
                        test_json_number(&json, "%s/predictors/x%d", cases[i][0], j + 1), 0.005);
        gsel_estimate_free(&fit);
    }
    gsel_data_free(&data);
    test_json_free(&json);
}

static void standardise(double *columns, int count, size_t n)
{
    for (double *x = columns; x < columns + count * n; x += n) {
        double mean = 0, variance = 0;
        for (size_t row = 0; row < n; row++)
            mean += x[row] / (double)n;
        for (size_t row = 0; row < n; row++)
            variance += (x[row] - mean) * (x[row] - mean) / (double)(n - 1);
        for (size_t row = 0; row < n; row++)
            x[row] = (x[row] - mean) / sqrt(variance);
    }
}

static double edge_factor(double correlation, int given)
{
    const double df = ROWS - 1, df0 = 7 + 1; /* the default cap is a quarter of the rows */
    return exp(lgamma((df + given + 1) / 2) - lgamma((df + given) / 2) -
               lgamma((df0 + given + 1) / 2) + lgamma((df0 + given) / 2)) *
           df0 / df * pow(1 - correlation * correlation, -(df - df0) / 2);
}

/* All eight graphs on three nodes are decomposable, and only the triangle has a cycle. */
static void defaults_match_closed_form(void **state)
{
    (void)state;
    gsel_data data = tiny(ROWS, 3, 0);
    gsel_estimate fit = test_fit("obfbf", "sweeps=20000", &data, 1);
    standardise(data.values, 3, ROWS);
    double r[3] = {0}, edge[3] = {0}, total = 0, most = 0;
    for (int pair = 0; pair < 3; pair++)
        for (int row = 0; row < ROWS; row++)
            r[pair] += data.values[(pair == 2) * ROWS + row] *
                       data.values[(1 + (pair > 0)) * ROWS + row] / (ROWS - 1);
    double partial = (r[2] - r[0] * r[1]) / sqrt((1 - r[0] * r[0]) * (1 - r[1] * r[1]));
    int best = 0;
    for (int graph = 0; graph < 8; graph++) {
        int edges = __builtin_popcount(graph);
        double weight = tgamma(1 + edges) / pow(3 + 4, edges);
        for (int pair = 0; pair < 3; pair++)
            if (graph >> pair & 1)
                weight *=
                    graph == 7 && pair == 2 ? edge_factor(partial, 1) : edge_factor(r[pair], 0) / 2;
        for (int pair = 0; pair < 3; pair++)
            edge[pair] += weight * (graph >> pair & 1);
        total += weight;
        best = weight > most ? graph : best;
        most = fmax(most, weight);
    }
    for (int pair = 0; pair < 3; pair++) {
        assert_near(fit.fields[GSEL_EDGE_PROBABILITY][pair], edge[pair] / total, 0.005);
        assert_near(fit.fields[GSEL_EDGE_BEST][pair], best >> pair & 1, 0);
    }
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

enum { NODES = 5, PAIRS = 10, MANY_ROWS = 200 };

/* Noisy copies of one signal, in columns `spacing` apart; the columns between are constant. */
static gsel_data noisy_copies(int spacing)
{
    gsel_data data;
    size_t n = MANY_ROWS;
    gsel_shape shape = {GSEL_CONTINUOUS, .p = (NODES - 1) * spacing + 1, .q = 1};
    assert_ok(gsel_data_init(&data, shape, &n, &err));
    memset(data.values, 0, n * shape.p * sizeof *data.values);
    gsel_rng rng = test_rng(3);
    for (size_t row = 0; row < n; row++) {
        double signal = gsel_rng_normal(&rng);
        for (int v = 0; v < NODES; v++)
            data.values[v * spacing * n + row] = signal + (0.6 + 0.3 * v) * gsel_rng_normal(&rng);
    }
    return data;
}

/* The log Bayes factor of each set of parents against none, from Gram and Schmidt's residuals. */
static void score_families(const double *standard, double scores[NODES][1 << NODES])
{
    const double df = MANY_ROWS - 1, df0 = 9 + 1;
    for (int set = 0; set < 1 << NODES; set++) {
        double x[NODES][MANY_ROWS];
        memcpy(x, standard, sizeof x);
        for (int parent = 0; parent < NODES; parent++)
            for (int v = 0; set >> parent & 1 && v < NODES; v++)
                if (v > parent || !(set >> v & 1))
                    gsel_axpy_generic(-gsel_dot_generic(x[v], x[parent], MANY_ROWS) /
                                          gsel_dot_generic(x[parent], x[parent], MANY_ROWS),
                                      x[parent], x[v], MANY_ROWS);
        int d = __builtin_popcount(set);
        for (int v = 0; v < NODES; v++)
            scores[v][set] = lgamma((df + d) / 2) - lgamma(df / 2) - lgamma((df0 + d) / 2) +
                             lgamma(df0 / 2) + d * log(df0 / df) -
                             (df - df0) / 2 * log(gsel_dot_generic(x[v], x[v], MANY_ROWS) / df);
    }
}

/* Whether the node can come last among those `left`: as a sink, or with adjacent neighbours. */
static bool can_come_last(const int *links, bool directed, int left, int v)
{
    for (int u = 0; u < NODES; u++) {
        int others = links[v] & left & ~(1 << u);
        if (left >> u & 1 && links[u] >> v & 1 && (directed || (links[u] & others) != others))
            return false;
    }
    return left >> v & 1;
}

/* Under the default prior; 0 for a graph outside the class. */
static double graph_weight(const int *links, bool directed, double scores[NODES][1 << NODES])
{
    double score = 0;
    int edges = 0;
    for (int left = (1 << NODES) - 1; left;) {
        int v = 0;
        while (v < NODES && !can_come_last(links, directed, left, v))
            v++;
        if (v == NODES)
            return 0;
        left ^= 1 << v;
        int parents = __builtin_popcount(links[v] & left);
        edges += parents;
        score += scores[v][links[v] & left] - M_LN2 * (directed ? parents : parents > 0);
    }
    return exp(score + lgamma(1 + edges) +
               (directed ? lgamma(2 * PAIRS - edges) : -edges * log(PAIRS + 4)));
}

/* Fills the probabilities of each edge, and of its forward arrow. */
static void enumerate(bool directed, double *edge, double *forward)
{
    gsel_data data = noisy_copies(1);
    double scores[NODES][1 << NODES], total = 0;
    standardise(data.values, NODES, MANY_ROWS);
    score_families(data.values, scores);
    for (int graph = 0, states = 2 + directed, count = (int)pow(states, PAIRS); graph < count;
         graph++) {
        int links[NODES] = {0}, choices[PAIRS], rest = graph;
        for (int u = 0, pair = 0; u < NODES; u++)
            for (int v = u + 1; v < NODES; v++, pair++, rest /= states) {
                choices[pair] = rest % states;
                links[v] |= (choices[pair] == 1) << u;
                links[u] |= (choices[pair] == states - 1) << v;
            }
        double weight = graph_weight(links, directed, scores);
        total += weight;
        for (int pair = 0; pair < PAIRS; pair++) {
            edge[pair] += weight * (choices[pair] > 0);
            forward[pair] += weight * (choices[pair] == 1);
        }
    }
    for (int pair = 0; pair < PAIRS; pair++) {
        edge[pair] /= total;
        forward[pair] /= total;
    }
    gsel_data_free(&data);
}

/* Rival graphs here differ by several edges, so chains cross between them by paths, by
 * reversals or by tempering. The widest spacing puts the nodes in two words of a set. */
static void rival_graphs_match_enumeration(void **state)
{
    (void)state;
    for (int variant = 0; variant < 6; variant++) {
        bool directed = variant & 1, tempered = variant & 4;
        int spacing = variant & 2 ? 17 : tempered ? 2 : 1;
        double edge[PAIRS] = {0}, forward[PAIRS] = {0};
        enumerate(directed, edge, forward);
        gsel_data data = noisy_copies(spacing);
        char words[64];
        snprintf(words, sizeof words, "graph=%s tempering=%s sweeps=%d",
                 directed ? "dag" : "decomposable", tempered ? "on" : "off",
                 spacing > 2 ? 3000
                 : tempered  ? 10000
                             : 30000);
        gsel_estimate fit = test_fit("obfbf", words, &data, 1);
        double allowed = spacing > 2 ? 0.025 : 0.008;
        for (int u = 0, pair = 0; u < NODES; u++)
            for (int v = u + 1; v < NODES; v++, pair++) {
                size_t at = gsel_pair_index(data.shape.p, u * spacing, v * spacing);
                assert_near(fit.fields[GSEL_EDGE_PROBABILITY][at], edge[pair], allowed);
                if (directed)
                    assert_near(fit.fields[GSEL_DIRECTION_FORWARD][at], forward[pair], allowed);
            }
        for (int constant = 1; constant < spacing; constant++)
            assert_near(fit.fields[GSEL_EDGE_PROBABILITY][constant - 1], 0, 0);
        assert_true(gsel_estimate_scalar(&fit, "max_mcse") < allowed);
        gsel_estimate_free(&fit);
        gsel_data_free(&data);
    }
}

enum { RING = 12 };

/* A forest must break the ring somewhere, and by symmetry every place is as likely. Moving the
 * break takes a graph that lacks two strong edges, so plain chains stay where they started. */
static void slow_chains_are_tempered_by_default(void **state)
{
    (void)state;
    gsel_data data = test_ring(RING);
    gsel_estimate fit = test_fit("obfbf", "max_clique=2", &data, 1);
    assert_near(gsel_estimate_scalar(&fit, "tempered"), 1, 0);
    assert_near(gsel_estimate_scalar(&fit, "converged"), 1, 0);
    for (int v = 0; v < RING; v++)
        assert_near(fit.fields[GSEL_EDGE_PROBABILITY][gsel_pair_index(RING, v, (v + 1) % RING)],
                    1 - 1.0 / RING, 0.035);
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

enum { FEW_ROWS = 10 };

/* Two responses, each with its own choice of two predictors. */
typedef struct own_draw {
    bool edge;
    double coefficients[2][2]; /* [predictor][response] */
    double precision[2][2];
} own_draw;

static own_draw draw_from_prior(gsel_rng *rng)
{
    own_draw draw = {.edge = gsel_rng_uniform(rng) < 1.0 / 3};
    double rate = gsel_rng_beta(rng, 1, 2), slab[2], scale[2];
    for (int v = 0; v < 2; v++) {
        slab[v] = 0.05 / gsel_rng_gamma(rng, 1);
        scale[v] = 3 * gsel_rng_chi_square(rng, 1);
    }
    for (int j = 0; j < 2; j++) {
        size_t acts_on = gsel_rng_uniform(rng) < rate ? 1 + gsel_rng_below(rng, 3) : 0;
        for (int v = 0; v < 2; v++)
            if (acts_on >> v & 1)
                draw.coefficients[j][v] = sqrt(slab[v]) * gsel_rng_normal(rng);
    }
    for (int term = 0; term < 3 + draw.edge; term++) {
        double first = gsel_rng_normal(rng) / sqrt(scale[0]);
        double second = gsel_rng_normal(rng) / sqrt(scale[1]);
        draw.precision[0][0] += first * first;
        draw.precision[1][1] += second * second;
        draw.precision[0][1] += draw.edge * first * second;
    }
    return draw;
}

static double likelihood(const own_draw *draw, const gsel_data *data)
{
    const double(*k)[2] = draw->precision;
    double squares = 0;
    for (int row = 0; row < FEW_ROWS; row++) {
        double e[2];
        for (int v = 0; v < 2; v++)
            e[v] = data->values[v * FEW_ROWS + row] -
                   draw->coefficients[0][v] * data->covariates[row] -
                   draw->coefficients[1][v] * data->covariates[FEW_ROWS + row];
        squares += k[0][0] * e[0] * e[0] + 2 * k[0][1] * e[0] * e[1] + k[1][1] * e[1] * e[1];
    }
    return pow(k[0][0] * k[1][1] - k[0][1] * k[0][1], (FEW_ROWS - 1) / 2.0) * exp(-squares / 2);
}

static void own_predictors_match_weighted_prior_draws(void **state)
{
    (void)state;
    gsel_data data = tiny(FEW_ROWS, 2, 2);
    gsel_estimate fits[] = {
        test_fit("obfbf", "predictors=own edge_b=2 sweeps=30000", &data, 1),
        test_fit("obfbf", "predictors=own edge_b=2 sweeps=15000 tempering=on", &data, 1),
    };
    standardise(data.values, 2, FEW_ROWS);
    standardise(data.covariates, 2, FEW_ROWS);
    gsel_rng rng = test_rng(1);
    double total = 0, edge = 0, effects[4] = {0}, acts[2] = {0};
    for (int i = 0; i < 1000000; i++) {
        own_draw draw = draw_from_prior(&rng);
        double weight = likelihood(&draw, &data);
        total += weight;
        edge += weight * draw.edge;
        for (int cell = 0; cell < 4; cell++)
            effects[cell] += weight * (draw.coefficients[cell / 2][cell % 2] != 0);
        for (int j = 0; j < 2; j++)
            acts[j] += weight * (draw.coefficients[j][0] != 0 || draw.coefficients[j][1] != 0);
    }
    for (gsel_estimate *fit = fits; fit < fits + GSEL_COUNT(fits); fit++) {
        assert_near(fit->fields[GSEL_EDGE_PROBABILITY][0], edge / total, 0.01);
        for (int cell = 0; cell < 4; cell++)
            assert_near(fit->fields[GSEL_EFFECT_PROBABILITY][cell], effects[cell] / total, 0.01);
        for (int j = 0; j < 2; j++)
            assert_near(fit->fields[GSEL_PREDICTOR_PROBABILITY][j], acts[j] / total, 0.01);
        gsel_estimate_free(fit);
    }
    gsel_data_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probabilities_match_enumeration),
        cmocka_unit_test(defaults_match_closed_form),
        cmocka_unit_test(rival_graphs_match_enumeration),
        cmocka_unit_test(slow_chains_are_tempered_by_default),
        cmocka_unit_test(own_predictors_match_weighted_prior_draws),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
