#include "support/check.h"

#include "lasso/lasso.h"

enum { MAX_COLUMNS = 60 };

typedef struct problem {
    int size;
    double gram[MAX_COLUMNS * MAX_COLUMNS], target[MAX_COLUMNS];
} problem;

/* Correlated columns, of which one is a copy, one a sum of two others and one constant. */
static problem draw_problem(gsel_rng *rng)
{
    problem drawn = {.size = 6 + (int)gsel_rng_below(rng, MAX_COLUMNS - 5)};
    int n = 4 + (int)gsel_rng_below(rng, 90);
    double common = 3 * gsel_rng_uniform(rng);
    for (int i = 0; i < n; i++) {
        double x[MAX_COLUMNS] = {0}, shift = common * gsel_rng_normal(rng);
        for (int j = 3; j < drawn.size; j++)
            x[j] = shift + gsel_rng_normal(rng);
        x[1] = x[3];
        x[2] = x[4] + x[5];
        double y = x[3] - x[5] + gsel_rng_normal(rng);
        for (int j = 0; j < drawn.size; j++) {
            drawn.target[j] += x[j] * y / n;
            for (int k = 0; k < drawn.size; k++)
                drawn.gram[j * MAX_COLUMNS + k] += x[j] * x[k] / n;
        }
    }
    return drawn;
}

static void assert_optimal(const problem *given, const gsel_lasso *lasso, double lambda)
{
    for (int j = 0; j < given->size; j++) {
        double slope = given->target[j], penalty = lambda * lasso->factor[j];
        for (int k = 0; k < given->size; k++)
            slope -= given->gram[j * MAX_COLUMNS + k] * lasso->beta[k];
        if (lasso->beta[j] == 0)
            assert_true(fabs(slope) <= penalty + 2e-9);
        else
            assert_near(slope, copysign(penalty, lasso->beta[j]), 2e-9);
    }
}

static void test_paths_are_optimal_on_singular_designs(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int trial = 0; trial < 150; trial++) {
        gsel_arena arena = {0};
        problem given = draw_problem(&rng);
        gsel_lasso lasso = gsel_lasso_new(given.size, trial % (gsel_simd_best() + 1), &arena);
        const double factors[] = {1, 1, 1, 0.5, 2, INFINITY};
        for (int j = 0; j < given.size && trial % 4 == 1; j++)
            lasso.factor[j] = j == 4 ? 0 : factors[gsel_rng_below(&rng, 6)];
        gsel_lasso_start_empty(&lasso, given.gram, MAX_COLUMNS, given.size, given.target);
        int steps = trial % 5 ? 40 : 1;
        double largest = gsel_lasso_largest_lambda(&lasso);
        for (int step = 1; step <= steps; step++) {
            double lambda = largest * pow(1e-4, (double)step / steps);
            assert_true(gsel_lasso_solve(&lasso, lambda, 1e-9));
            assert_optimal(&given, &lasso, lambda);
        }
        gsel_arena_free(&arena);
    }
}

static void test_orthogonal_columns_are_soft_thresholded(void **state)
{
    (void)state;
    gsel_arena arena = {0};
    const double gram[] = {2, 0, 0, 1}, target[] = {-3, 0.5};
    gsel_lasso lasso = gsel_lasso_new(2, gsel_simd_best(), &arena);
    gsel_lasso_start_empty(&lasso, gram, 2, 2, target);
    assert_near(gsel_lasso_largest_lambda(&lasso), 3, 0);
    assert_true(gsel_lasso_solve(&lasso, 1, 1e-12));
    assert_near(lasso.beta[0], -1, 1e-12);
    assert_near(lasso.beta[1], 0, 0);
    assert_near(gsel_lasso_explained(&lasso), 4, 1e-12);
    gsel_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_paths_are_optimal_on_singular_designs),
        cmocka_unit_test(test_orthogonal_columns_are_soft_thresholded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
