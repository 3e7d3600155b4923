#include "base/numeric.h"
#include "support/check.h"

enum { DRAWS = 100000 };

/* SPRNG's MLFG stream 0 of seed 1 starts 1287854135, 343495948, 725027875. */
static void the_root_key_holds_sprngs_known_answer(void **state)
{
    (void)state;
    uint64_t expected = UINT64_C(1287854135) << 62 | UINT64_C(343495948) << 31 | 725027875;
    assert_int_equal(gsel_stream_root(1, 0).key[0], expected);
}

/* The reference implementation's first outputs from this state. */
static void the_generator_is_xoshiro256_plus_plus(void **state)
{
    (void)state;
    gsel_rng rng = {{1, 2, 3, 4}};
    const uint64_t expected[] = {41943041, 58720359, 3588806011781223, 3591011842654386};
    for (size_t i = 0; i < GSEL_COUNT(expected); i++)
        assert_int_equal(gsel_rng_bits(&rng), expected[i]);
}

static double first_normal(gsel_stream stream)
{
    gsel_rng rng = gsel_rng_start(stream);
    return gsel_rng_normal(&rng);
}

static void neighbouring_streams_are_uncorrelated(void **state)
{
    (void)state;
    enum { STREAMS = 3000, KINDS = 4 };
    gsel_arena arena = {0};
    gsel_stream root = gsel_stream_root(1, 0);
    double last[KINDS] = {0}, products[KINDS] = {0};
    for (int i = 0; i < STREAMS; i++) {
        const char *name = gsel_arena_printf(&arena, "%d and then a long common ending", i);
        gsel_stream streams[KINDS] = {gsel_stream_root(i, 0), gsel_stream_root(1, i),
                                      gsel_stream_numbered(root, i), gsel_stream_named(root, name)};
        for (int kind = 0; kind < KINDS; kind++) {
            double draw = first_normal(streams[kind]);
            products[kind] += draw * last[kind];
            last[kind] = draw;
        }
    }
    for (int kind = 0; kind < KINDS; kind++)
        assert_near(products[kind] / STREAMS, 0, 4 / sqrt(STREAMS));
    assert_true(first_normal(gsel_stream_numbered(gsel_stream_numbered(root, 1), 2)) !=
                first_normal(gsel_stream_numbered(gsel_stream_numbered(root, 2), 1)));
    gsel_arena_free(&arena);
}

/* Each of these is a draw put through its own distribution function, which makes it uniform. */
static double of_normal(gsel_rng *rng)
{
    return erfc(gsel_rng_normal(rng) * M_SQRT1_2) / 2;
}

static double of_small_gamma(gsel_rng *rng)
{
    return erf(sqrt(gsel_rng_gamma(rng, 0.5)));
}

static double of_gamma(gsel_rng *rng)
{
    double x = gsel_rng_gamma(rng, 3);
    return exp(-x) * (1 + x + x * x / 2);
}

static double of_chi_square(gsel_rng *rng)
{
    return exp(-gsel_rng_chi_square(rng, 2) / 2);
}

static double of_beta(gsel_rng *rng)
{
    return pow(gsel_rng_beta(rng, 0.3, 1), 0.3);
}

static double of_whole_number(gsel_rng *rng)
{
    double whole = (double)gsel_rng_below(rng, 7);
    return (whole + gsel_rng_uniform(rng)) / 7;
}

static double of_choice(gsel_rng *rng)
{
    const double weights[] = {0, 1, 0, 5, 2, 0}, before[] = {NAN, 0, NAN, 1, 6, NAN};
    int chosen = gsel_rng_choice(rng, weights, 6);
    return (before[chosen] + weights[chosen] * gsel_rng_uniform(rng)) / 8;
}

static double of_shuffle(gsel_rng *rng)
{
    int values[] = {0, 1, 2};
    gsel_rng_shuffle(rng, values, 3);
    return (2 * values[0] + (values[1] < values[2]) + gsel_rng_uniform(rng)) / 6;
}

static void draws_follow_their_distributions(void **state)
{
    (void)state;
    enum { BINS = 200 };
    double (*const draws[])(gsel_rng *) = {gsel_rng_uniform, of_normal,     of_small_gamma,
                                           of_gamma,         of_chi_square, of_beta,
                                           of_whole_number,  of_choice,     of_shuffle};
    gsel_rng rng = test_rng(1);
    for (size_t kind = 0; kind < GSEL_COUNT(draws); kind++) {
        double counts[BINS] = {0}, expected = (double)DRAWS / BINS, chi_square = 0;
        for (int i = 0; i < DRAWS; i++) {
            double uniform = draws[kind](&rng);
            assert_true(uniform >= 0 && uniform < 1);
            counts[(int)(uniform * BINS)]++;
        }
        for (int bin = 0; bin < BINS; bin++)
            chi_square += (counts[bin] - expected) * (counts[bin] - expected) / expected;
        assert_near(chi_square, BINS - 1, 4 * sqrt(2 * BINS));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_root_key_holds_sprngs_known_answer),
        cmocka_unit_test(the_generator_is_xoshiro256_plus_plus),
        cmocka_unit_test(neighbouring_streams_are_uncorrelated),
        cmocka_unit_test(draws_follow_their_distributions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
