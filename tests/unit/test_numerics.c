#define GSEL_LANES 4 /* for vector.h, as in the generic kernels */

#include <float.h>

#include "base/bitset.h"
#include "numeric/chances.h"
#include "numeric/cholesky.h"
#include "numeric/dot.h"
#include "numeric/elementary.h"
#include "numeric/vector.h"
#include "support/check.h"

static void portable_exp_and_log_match_libm(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int i = 0; i < 100000; i++) {
        double x = (2 * gsel_rng_uniform(&rng) - 1) * pow(700, i % 7 / 2.0 - 2), y = exp(x);
        assert_near(gsel_portable_exp(x), y, 4 * DBL_EPSILON * y);
        assert_near(gsel_portable_log(y), log(y), 4 * DBL_EPSILON * fabs(log(y)));
    }
    assert_true(gsel_portable_exp(0) == 1 && gsel_portable_log(1) == 0);
    assert_true(gsel_portable_exp(-INFINITY) == 0 && gsel_portable_exp(720) == INFINITY);
    assert_true(gsel_portable_log(0) == -INFINITY && gsel_portable_log(INFINITY) == INFINITY);
    assert_true(isnan(gsel_portable_exp(NAN)) && isnan(gsel_portable_log(-1)));
    assert_near(gsel_portable_log(DBL_TRUE_MIN), -1074 * M_LN2, 1e-12);
}

static void quick_exp_and_log_have_ten_digits(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(2);
    for (int i = 0; i < 100000; i++) {
        double x = (2 * gsel_rng_uniform(&rng) - 1) * pow(700, i % 7 / 2.0 - 2), y = exp(x);
        assert_near(gsel_quick_exp(x), y, 1e-10 * y);
        assert_near(gsel_quick_log(y), log(y), 1e-10 * fabs(log(y)));
    }
}

static void a_run_of_members_is_taken_across_words(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(3);
    for (int i = 0; i < 2000; i++) {
        uint64_t before[] = {gsel_rng_bits(&rng), gsel_rng_bits(&rng)};
        uint64_t set[] = {before[0], before[1]}, expected = 0;
        size_t first = gsel_rng_below(&rng, 65), count = 1 + gsel_rng_below(&rng, 64);
        uint64_t taken = gsel_bitset_take(set, first, (int)count);
        for (size_t bit = 0; bit < count; bit++) {
            expected |= (uint64_t)gsel_bitset_has(before, first + bit) << bit;
            gsel_bitset_remove(before, first + bit);
        }
        assert_true(taken == expected && set[0] == before[0] && set[1] == before[1]);
    }
}

static void softplus_and_logistic_survive_extremes(void **state)
{
    (void)state;
    assert_near(gsel_softplus(0), M_LN2, 1e-15);
    assert_near(gsel_softplus(1000), 1000, 0);
    assert_near(gsel_softplus(-50), exp(-50), 1e-35);
    assert_true(gsel_logistic(-1000) == 0 && gsel_logistic(0) == 0.5 && gsel_logistic(1000) == 1);
}

static void vector_functions_match_libm_in_every_lane(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(2);
    for (int i = 0; i < 20000; i++) {
        float values[GSEL_LANES];
        double total = 0;
        for (int lane = 0; lane < GSEL_LANES; lane++)
            total += values[lane] = (float)((2 * gsel_rng_uniform(&rng) - 1) * (i % 2 ? 80 : 1));
        vfloat x = vload(values), power = vexp(x), logarithm = vlog(power), root = vsqrt(vabs(x));
        vfloat clamped = vmax(vmin(x, vsplat(1)), vsplat(0));
        vfloat positive = vselect(x > 0, x, vsplat(0));
        for (int lane = 0; lane < GSEL_LANES; lane++) {
            double exact = log((double)power[lane]);
            assert_near(power[lane] / exp((double)x[lane]), 1, 3 * FLT_EPSILON);
            assert_near(logarithm[lane], exact, 3 * FLT_EPSILON * fabs(exact));
            assert_true(root[lane] == sqrtf(fabsf(x[lane])));
            assert_true(positive[lane] == fmaxf(x[lane], 0));
            assert_true(clamped[lane] == fminf(positive[lane], 1));
        }
        assert_near(vsum(x), total, 1e-4);
    }
    assert_true(vexp(vsplat(INFINITY))[0] == vexp(vsplat(80))[0] && vexp(vsplat(-1e30f))[0] > 0);
}

/* Whole numbers, so that every order of summing gives the same result. */
static void kernels_handle_every_length_and_alignment(void **state)
{
    (void)state;
    enum { MOST = 40 };
    for (gsel_simd simd = GSEL_SIMD_GENERIC; simd <= gsel_simd_best(); simd++) {
        for (int length = 0; length < MOST - 3; length++) {
            double x[MOST], y[MOST], expected = 0;
            int offset = length % 3;
            for (int i = 0; i < MOST; i++) {
                x[i] = i + 1;
                y[i] = 7 - i;
                expected += i >= offset && i < offset + length ? x[i] * y[i] : 0;
            }
            assert_near(GSEL_DISPATCH(simd, gsel_dot)(x + offset, y + offset, length), expected, 0);
            GSEL_DISPATCH(simd, gsel_axpy)(2, x + offset, y + offset, length);
            for (int i = 0; i < MOST; i++)
                assert_near(y[i], 7 - i + (i >= offset && i < offset + length ? 2 * x[i] : 0), 0);
        }
    }
}

/* The matrix rho^|i - j| has a tridiagonal inverse and the determinant (1 - rho^2)^(size - 1). */
/* With intercepts log C(3, l), the score is binomial. The fifth level cannot occur. */
static void level_chances_are_binomial_even_at_extremes(void **state)
{
    (void)state;
    enum { LEVELS = 5, ROWS = 21 };
    const double ways[LEVELS] = {1, 3, 3, 1, 0}, scores[LEVELS] = {0, 1, 2, 3, 4};
    double intercepts[LEVELS], predictors[ROWS];
    double chances[LEVELS][ROWS], means[ROWS], variances[ROWS];
    for (int level = 0; level < LEVELS; level++)
        intercepts[level] = log(ways[level]);
    for (int row = 0; row < ROWS; row++)
        predictors[row] = sinh(row / 2.0 - 5);
    gsel_level_model model = {LEVELS, intercepts, scores};
    for (gsel_simd simd = GSEL_SIMD_GENERIC; simd <= gsel_simd_best(); simd++) {
        GSEL_DISPATCH(simd, gsel_level_chances)
        (&model, predictors, ROWS, *chances, means, variances);
        for (int row = 0; row < ROWS; row++) {
            double success = 1 / (1 + exp(-predictors[row]));
            assert_near(means[row], 3 * success, 1e-5);
            assert_near(variances[row], 3 * success * (1 - success), 1e-5);
            for (int level = 0; level < 4; level++)
                assert_near(chances[level][row],
                            ways[level] * pow(success, level) * pow(1 - success, 3 - level), 1e-5);
            assert_true(chances[4][row] == 0);
        }
    }
}

static void cholesky_matches_closed_forms(void **state)
{
    (void)state;
    enum { STRIDE = 31 }; /* both sides of the switch to LAPACK */
    const double rho = 0.8, rest = 1 - rho * rho;
    for (int size = 2; size < STRIDE; size++) {
        double matrix[STRIDE * STRIDE], inverse[STRIDE * STRIDE], x[STRIDE];
        for (int i = 0; i < size; i++) {
            x[i] = pow(rho, size - 1 - i);
            for (int j = 0; j < size; j++)
                matrix[i * STRIDE + j] = j <= i ? pow(rho, i - j) : NAN;
        }
        assert_true(gsel_cholesky_fast(matrix, size, STRIDE));
        assert_near(gsel_cholesky_log_det(matrix, size, STRIDE), (size - 1) * log(rest), 1e-12);
        gsel_cholesky_solve(matrix, size, STRIDE, x);
        gsel_cholesky_invert(matrix, size, STRIDE, inverse);
        for (int i = 0; i < size; i++) {
            assert_near(x[i], i == size - 1, 1e-12);
            double diagonal = i == 0 || i == size - 1 ? 1 : 1 + rho * rho;
            for (int j = 0; j < size; j++)
                assert_near(inverse[i * STRIDE + j] * rest,
                            i == j ? diagonal : -rho * (i == j + 1 || j == i + 1), 1e-12);
        }
    }
}

static void cholesky_refuses_what_is_not_positive_definite(void **state)
{
    (void)state;
    assert_false(gsel_cholesky((double[]){1, 0, 2, 1}, 2, 2));
    assert_false(gsel_cholesky((double[]){0.1, 0, 0.3, 0.9}, 2, 2));
    assert_false(gsel_cholesky((double[]){1, 0, NAN, 1}, 2, 2));

    /* LAPACK alone would accept this last pivot, which is rounding error. */
    enum { SIZE = 30 };
    double matrix[SIZE][SIZE] = {{0}};
    for (int i = 0; i < SIZE; i++)
        matrix[i][i] = 1;
    matrix[SIZE - 1][0] = 1 - 1e-15;
    assert_false(gsel_cholesky_fast(matrix[0], SIZE, SIZE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_exp_and_log_match_libm),
        cmocka_unit_test(quick_exp_and_log_have_ten_digits),
        cmocka_unit_test(a_run_of_members_is_taken_across_words),
        cmocka_unit_test(softplus_and_logistic_survive_extremes),
        cmocka_unit_test(vector_functions_match_libm_in_every_lane),
        cmocka_unit_test(kernels_handle_every_length_and_alignment),
        cmocka_unit_test(level_chances_are_binomial_even_at_extremes),
        cmocka_unit_test(cholesky_matches_closed_forms),
        cmocka_unit_test(cholesky_refuses_what_is_not_positive_definite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
