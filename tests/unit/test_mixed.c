/* The mixed method against exact answers, and under changes that must not matter. */
#include <string.h>

#include "base/numeric.h"
#include "support/oracle.h"

static gsel_data new_data(int p, int covariates, int q, const size_t *sizes)
{
    gsel_data data;
    gsel_shape shape = {.kind = GSEL_CONTINUOUS, .p = p, .q = q, .covariates = covariates};
    assert_ok(gsel_data_init(&data, shape, sizes, &err));
    assert_ok(gsel_data_name_rest(&data, &err));
    return data;
}

static gsel_data read_tiny(void)
{
    enum { ROWS = 105 };
    gsel_data data = new_data(3, 1, 2, (size_t[]){60, 45});
    data.variables[0] = (gsel_variable){GSEL_TYPE_ORDINAL, .levels = 4};
    data.variables[1] = (gsel_variable){GSEL_TYPE_BINARY, .levels = 2};
    FILE *file = test_open_data("mixed_tiny.csv");
    assert_int_equal(fscanf(file, "%*s"), 0);
    for (double *y = data.values, *x = data.covariates; y < data.values + ROWS; y++, x++)
        assert_int_equal(fscanf(file, " g%*d,%lf,%lf,%lf,%lf", y, y + ROWS, y + 2 * ROWS, x), 4);
    fclose(file);
    return data;
}

static void it_matches_the_exact_posterior_under_each_scoring(void **state)
{
    (void)state;
    const char *scorings[] = {"steps", "pooled", "within"};
    const char *pairs[] = {"ordinal,binary", "ordinal,continuous", "binary,continuous"};
    test_json json;
    test_json_load(&json, "mixed_tiny.json");
    gsel_data data = read_tiny();
    for (int i = 0; i < 3; i++) {
        char words[200];
        snprintf(words, sizeof words,
                 "prior=independent edge_prior=0.3 slab_variance=0.25 sweeps=12000 scores=%s",
                 scorings[i]);
        gsel_estimate fit = test_fit("mixed", words, &data, 1);
        for (int edge = 0; edge < 6; edge++)
            assert_near(
                fit.fields[GSEL_EDGE_PROBABILITY][edge],
                test_json_number(&json, "%s/edges/g%d,%s", scorings[i], edge / 3, pairs[edge % 3]),
                0.005);
        gsel_estimate_free(&fit);
    }
    gsel_data_free(&data);
    test_json_free(&json);
}

/* Two nominal, two ordinal and one continuous variable, which depend on each other in a chain. */
enum { CHAIN_P = 5, CHAIN_ROWS = 240 };

static gsel_data chain_data(int seed)
{
    const gsel_variable types[CHAIN_P] = {{GSEL_TYPE_NOMINAL, .levels = 3},
                                          {GSEL_TYPE_ORDINAL, .levels = 4},
                                          {GSEL_TYPE_CONTINUOUS, .levels = 0},
                                          {GSEL_TYPE_ORDINAL, .levels = 3},
                                          {GSEL_TYPE_NOMINAL, .levels = 4}};
    gsel_data data = new_data(CHAIN_P, 0, 2, (size_t[]){CHAIN_ROWS / 2, CHAIN_ROWS / 2});
    memcpy(data.variables, types, sizeof types);
    gsel_rng rng = test_rng(seed);
    for (size_t row = 0; row < CHAIN_ROWS; row++) {
        double latent = gsel_rng_normal(&rng);
        for (int a = 0; a < CHAIN_P; a++) {
            latent = 0.35 * latent + gsel_rng_normal(&rng);
            double value =
                types[a].levels ? fmax(fmin(floor(latent + 1.3), types[a].levels - 1), 0) : latent;
            data.values[a * CHAIN_ROWS + row] = gsel_rng_uniform(&rng) < 0.05 ? NAN : value;
        }
    }
    return data;
}

static void reversing_scales_and_relabelling_levels_change_only_signs(void **state)
{
    (void)state;
    gsel_data data = chain_data(1);
    gsel_estimate before = test_fit("mixed", "sweeps=3000", &data, 1);
    for (double *row = data.values; row < data.values + CHAIN_ROWS; row++) {
        row[0] = fmod(row[0] + 1, 3);
        row[CHAIN_ROWS] = 7 - 2 * row[CHAIN_ROWS];
        row[4 * CHAIN_ROWS] = fmod(3 * row[4 * CHAIN_ROWS] + 2, 4);
    }
    gsel_estimate after = test_fit("mixed", "sweeps=3000", &data, 2);
    for (int x = 0, i = 0; x < 2; x++)
        for (int a = 0; a < CHAIN_P; a++)
            for (int b = a + 1; b < CHAIN_P; b++, i++) {
                double error =
                    hypot(before.fields[GSEL_EDGE_MCSE][i], after.fields[GSEL_EDGE_MCSE][i]);
                double sign = a == 1 && b < 4 ? -1 : 1; /* a nominal edge has none */
                assert_near(after.fields[GSEL_EDGE_PROBABILITY][i],
                            before.fields[GSEL_EDGE_PROBABILITY][i], 4.5 * error + 1e-3);
                assert_near(after.fields[GSEL_EDGE_ESTIMATE][i],
                            sign * before.fields[GSEL_EDGE_ESTIMATE][i], 0.025);
                assert_true(b > a + 1 || before.fields[GSEL_EDGE_PROBABILITY][i] > 0.2);
            }
    gsel_estimate_free(&before);
    gsel_estimate_free(&after);
    gsel_data_free(&data);
}

/* A chain of items cut at 0, 0.7 and 1.4, plus `shift` in the second group. A covariate raises
 * every item's latent variable by `confounding`. */
static gsel_data item_data(int p, size_t rows, double shift, double confounding, int seed)
{
    gsel_data data = new_data(p, confounding != 0, 2, (size_t[]){rows, rows});
    gsel_rng rng = test_rng(seed);
    for (size_t row = 0; row < 2 * rows; row++) {
        double latent = gsel_rng_normal(&rng), covariate = gsel_rng_normal(&rng);
        if (confounding != 0)
            data.covariates[row] = covariate;
        for (int a = 0; a < p; a++) {
            latent = 0.4 * latent + sqrt(0.84) * gsel_rng_normal(&rng);
            double sum = latent + confounding * covariate + (row >= rows) * shift;
            data.values[a * 2 * rows + row] = fmax(fmin(floor(sum / 0.7) + 1, 3), 0);
            data.variables[a] = (gsel_variable){GSEL_TYPE_ORDINAL, .levels = 4};
        }
    }
    return data;
}

/* Selected edges that are not those of the chain, those of the chain that are not selected, and
 * selected differences. */
typedef struct mistakes {
    int false_edges, missed, differences;
} mistakes;

static void add_mistakes(mistakes *found, gsel_data *data, gsel_estimate *fit)
{
    int p = data->shape.p;
    for (int x = 0, i = 0; x < 2; x++)
        for (int a = 0; a < p; a++)
            for (int b = a + 1; b < p; b++, i++) {
                bool selected = fit->fields[GSEL_EDGE_SELECTED][i] != 0;
                found->false_edges += selected && b > a + 1;
                found->missed += !selected && b == a + 1;
                found->differences += x == 0 && fit->fields[GSEL_DIFFERENCE_SELECTED][i] != 0;
            }
    gsel_estimate_free(fit);
    gsel_data_free(data);
}

static void unequal_floors_and_many_zeros_show_no_difference(void **state)
{
    (void)state;
    mistakes found = {0};
    for (int seed = 0; seed < 12; seed++) {
        gsel_data data = item_data(6, 1000, seed % 2 ? 0 : -1, 0, seed);
        gsel_rng rng = test_rng(seed);
        for (size_t i = 0; seed % 2 && i < 6 * data.shape.n; i++) {
            data.values[i] = data.values[i] == 3 ? ceil(exp(3 + gsel_rng_normal(&rng))) : 0;
            data.variables[i / data.shape.n] = (gsel_variable){GSEL_TYPE_CONTINUOUS, .levels = 0};
        }
        gsel_estimate fit = test_fit("mixed", "chains=2 sweeps=150", &data, seed);
        add_mistakes(&found, &data, &fit);
    }
    assert_int_equal(found.differences, 0);
    assert_true(found.missed <= 2 && found.false_edges <= 12);
}

static void a_confounder_with_gaps_is_adjusted_for_and_its_effects_are_reported(void **state)
{
    (void)state;
    mistakes found = {0};
    for (int seed = 0; seed < 4; seed++) {
        gsel_data data = item_data(8, 600, 0, 0.8, seed);
        for (size_t row = 0; row < data.shape.n; row += 3)
            data.covariates[row] = NAN;
        gsel_estimate fit = test_fit("mixed", "chains=2 sweeps=150", &data, seed);
        for (int a = 0; a < 8; a++)
            assert_true(fit.fields[GSEL_EFFECT_LOWER][a] > 0 &&
                        fit.fields[GSEL_EFFECT_UPPER][a] < 1);
        add_mistakes(&found, &data, &fit);
    }
    assert_true(found.missed == 0 && found.false_edges <= 2 && found.differences == 0);
}

static void a_skewed_or_u_shaped_confounder_leaves_no_false_edges(void **state)
{
    (void)state;
    mistakes found = {0};
    for (int seed = 0; seed < 4; seed++) {
        gsel_data data = item_data(8, 600, 0, 0.8, seed);
        for (size_t row = 0; row < data.shape.n; row++) {
            double effect = data.covariates[row], side = row % 2 ? 1 : -1;
            data.covariates[row] =
                seed % 2 ? exp(1.5 * effect) : side * sqrt(fmax(effect + 2.5, 0));
        }
        gsel_estimate fit = test_fit("mixed", "chains=2 sweeps=150", &data, seed);
        add_mistakes(&found, &data, &fit);
    }
    assert_true(found.missed == 0 && found.false_edges <= 2 && found.differences == 0);
}

/* Rows of weight 0 are as good as absent, and the weights' unit does not matter. */
static void row_weights_choose_the_rows_that_count(void **state)
{
    (void)state;
    enum { ROWS = 800 };
    gsel_data data = item_data(4, ROWS / 2, 0, 0, 3);
    double weights[ROWS];
    data.row_weights = weights;
    for (size_t row = 0; row < ROWS; row++) {
        weights[row] = row % 2 ? 250 : 0;
        if (row % 2 == 0)
            data.values[3 * ROWS + row] = data.values[row];
    }
    gsel_estimate fit = test_fit("mixed", "", &data, 1);
    mistakes found = {0};
    assert_near(fit.fields[GSEL_EDGE_UPPER][0] - fit.fields[GSEL_EDGE_LOWER][0],
                4 / sqrt(ROWS / 2.0), 0.07);
    add_mistakes(&found, &data, &fit);
    assert_true(found.missed == 0 && found.false_edges == 0);
}

/* With a scale s for each row, the score's variance grows by E[s^4] / E[s^2]^2. Normal scores take
 * away only part of that. */
static void heavy_tails_raise_the_dispersion_and_normal_ones_do_not(void **state)
{
    (void)state;
    enum { P = 8, ROWS = 2000 };
    for (int heavy = 0; heavy < 2; heavy++) {
        gsel_data data = new_data(P, 0, 1, (size_t[]){ROWS});
        gsel_rng rng = test_rng(5);
        for (size_t row = 0; row < ROWS; row++) {
            double latent = gsel_rng_normal(&rng);
            double scale = heavy ? sqrt(3 / gsel_rng_chi_square(&rng, 3)) : 1;
            for (int a = 0; a < P; a++)
                data.values[a * ROWS + row] =
                    scale * (latent = 0.4 * latent + gsel_rng_normal(&rng));
        }
        gsel_estimate fit = test_fit("mixed", "chains=1 sweeps=1", &data, 1);
        assert_near(gsel_estimate_scalar(&fit, "dispersion"), heavy ? 1.6 : 1, heavy ? 0.25 : 0.06);
        gsel_estimate_free(&fit);
        gsel_data_free(&data);
    }
}

static void copies_and_constants_get_finite_answers(void **state)
{
    (void)state;
    enum { ROWS = 600 };
    gsel_data data = item_data(6, ROWS / 2, 0, 0, 4);
    for (size_t row = 0; row < ROWS; row++) {
        data.values[5 * ROWS + row] = data.values[4 * ROWS + row];
        data.values[row] = row < ROWS / 2 ? 1 : data.values[row];
        data.values[2 * ROWS + row] = row < ROWS / 2 ? data.values[2 * ROWS + row] : NAN;
    }
    gsel_estimate fit = test_fit("mixed", "sweeps=400", &data, 1);
    for (size_t i = 0; i < 2 * gsel_pairs(6); i++)
        assert_true(
            isfinite(fit.fields[GSEL_EDGE_ESTIMATE][i] + fit.fields[GSEL_EDGE_BAYES_FACTOR][i]));
    assert_near(fit.fields[GSEL_EDGE_PROBABILITY][gsel_pair_index(6, 4, 5)], 1, 1e-3);
    assert_near(fit.fields[GSEL_EDGE_BAYES_FACTOR][0], 1, 0);
    assert_true(fit.fields[GSEL_EDGE_PROBABILITY][gsel_pairs(6) + gsel_pair_index(6, 1, 3)] < 0.5);
    assert_non_null(strstr(fit.notes, "v1 in g0, v3 in g1"));
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_matches_the_exact_posterior_under_each_scoring),
        cmocka_unit_test(reversing_scales_and_relabelling_levels_change_only_signs),
        cmocka_unit_test(unequal_floors_and_many_zeros_show_no_difference),
        cmocka_unit_test(a_confounder_with_gaps_is_adjusted_for_and_its_effects_are_reported),
        cmocka_unit_test(a_skewed_or_u_shaped_confounder_leaves_no_false_edges),
        cmocka_unit_test(row_weights_choose_the_rows_that_count),
        cmocka_unit_test(heavy_tails_raise_the_dispersion_and_normal_ones_do_not),
        cmocka_unit_test(copies_and_constants_get_finite_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
