/* The permutation tests' shortcuts against the tests in full. */
#include "base/numeric.h"
#include "compare/permutation.h"
#include "compare/statistics.h"
#include "support/check.h"

typedef struct sample {
    gsel_data data;
    gsel_job job;
    gsel_compared_rows rows;
    gsel_cells cells;
    gsel_influences influences;
    gsel_arena arena;
} sample;

/* Influences of any skew, in groups of any balance, with a difference in every pair. */
static void draw(sample *of, int seed, double difference)
{
    gsel_rng rng = test_rng(seed);
    gsel_shape shape = {GSEL_CONTINUOUS, .p = 2 + (int)gsel_rng_below(&rng, 20), .q = 2};
    size_t sizes[] = {20 + gsel_rng_below(&rng, 60), 20 + gsel_rng_below(&rng, 60)};
    *of = (sample){0};
    assert_ok(gsel_data_init(&of->data, shape, sizes, &err));
    for (size_t i = 0; i < shape.p * of->data.shape.n; i++)
        of->data.values[i] = gsel_rng_normal(&rng);
    of->job = test_job(&of->data, 1);
    of->rows = gsel_compared_rows_of(&of->job, shape.p, NULL, &of->arena);
    of->cells = gsel_cells_deal(&of->rows, 0, 1, 100, &of->arena);
    gsel_influences *influences = &of->influences;
    *influences = gsel_influences_new(&of->cells, &of->arena);
    double *signs = GSEL_NEW(&of->arena, double, influences->pairs), skew = 0.1 + seed % 3;
    signs[0] = 1;
    for (int cell = 0; cell < of->cells.count; cell++)
        for (size_t pair = 0; pair < influences->pairs; pair++)
            influences->values[cell * influences->stride + pair] =
                (float)(exp(skew * gsel_rng_normal(&rng)) / skew +
                        difference * gsel_cell_side(&of->cells, cell));
    gsel_influences_balance(&of->cells, influences);
    gsel_influences_complete(&of->cells, influences, signs);
}

static void release(sample *of)
{
    gsel_arena_free(&of->arena);
    gsel_data_free(&of->data);
}

static void no_statistic_passes_its_bound(void **state)
{
    (void)state;
    for (int seed = 0; seed < 300; seed++) {
        sample of;
        draw(&of, seed, seed % 2);
        gsel_rng rng = test_rng(seed);
        int order[200], count = of.cells.counts[0];
        for (int cell = 0; cell < of.cells.count; cell++)
            order[cell] = cell;
        for (int trial = 0; trial < 20; trial++) {
            float share = (float)count / (float)of.cells.count;
            gsel_division exact = {order, count, 1 - share, .other_weight = share}, bound = exact;
            GSEL_DISPATCH(of.job.simd, gsel_divisions_measure)(&of.influences, &exact, 1, true);
            GSEL_DISPATCH(of.job.simd, gsel_divisions_bound)(&of.influences, &bound, 1);
            assert_true(exact.structure <= bound.structure + 1e-6);
            gsel_division alone = exact;
            GSEL_DISPATCH(of.job.simd, gsel_divisions_measure)(&of.influences, &alone, 1, false);
            assert_near(alone.strength, exact.strength, 1e-5);
            gsel_rng_shuffle(&rng, order, of.cells.count);
        }
        release(&of);
    }
}

static void stopping_early_keeps_the_larger_p_value(void **state)
{
    (void)state;
    for (int seed = 0; seed < 150; seed++) {
        sample of;
        draw(&of, seed, 0.15 * (seed % 5));
        gsel_test_result full[GSEL_TESTS], earlier[GSEL_TESTS], stopped[GSEL_TESTS];
        assert_ok(gsel_permutation_tests(&of.cells, &of.influences, of.job.stream, NULL, full,
                                         &of.arena, &err));
        for (int shift = -2; shift <= 2; shift++) {
            for (int test = 0; test < GSEL_TESTS; test++)
                earlier[test].p_value = full[test].p_value * pow(test ? 1.01 : 2, shift);
            assert_ok(gsel_permutation_tests(&of.cells, &of.influences, of.job.stream, earlier,
                                             stopped, &of.arena, &err));
            for (int test = 0; test < GSEL_TESTS; test++)
                assert_near(fmax(stopped[test].p_value, earlier[test].p_value),
                            fmax(full[test].p_value, earlier[test].p_value), 0);
        }
        release(&of);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_statistic_passes_its_bound),
        cmocka_unit_test(stopping_early_keeps_the_larger_p_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
