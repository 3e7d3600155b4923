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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_matches_the_exact_posterior_under_each_scoring),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
