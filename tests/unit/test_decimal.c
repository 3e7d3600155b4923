/* The C library is the oracle for every conversion. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "csv/field.h"
#include "support/check.h"

enum { TRIALS = 100000 };

static int below(gsel_rng *rng, int count)
{
    return (int)(gsel_rng_uniform(rng) * count);
}

/* Few bits make ties, and neighbours of powers of ten change the count of digits. */
static double awkward_number(gsel_rng *rng)
{
    double value = ldexp(gsel_rng_uniform(rng), below(rng, 90) - 40);
    switch (below(rng, 4)) {
    case 0:
        value = ldexp(below(rng, 1 << below(rng, 24)), -below(rng, 30));
        break;
    case 1:
        value = pow(10, below(rng, 20) - 8) * (1 + (below(rng, 9) - 4) * 0x1p-53);
        break;
    }
    return below(rng, 2) ? value : -value;
}

static void assert_reads_as_strtod(const char *text)
{
    double number;
    const char *mark;
    assert_true(gsel_decimal_read(text, &number, &mark));
    if (number != strtod(text, NULL))
        fail_msg("%s was read as %.17g", text, number);
    assert_ptr_equal(mark, text + strcspn(text, "."));
}

static void reading_rounds_correctly(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    char text[80];
    for (int trial = 0; trial < TRIALS; trial++) {
        double value = awkward_number(&rng);
        long double halfway = ((long double)value + nextafter(value, INFINITY)) / 2;
        snprintf(text, sizeof text, "%.*Lf", below(&rng, 31), halfway);
        assert_reads_as_strtod(text);
        snprintf(text, sizeof text, "%.*f", below(&rng, 12), value);
        assert_reads_as_strtod(text);
        snprintf(text, sizeof text, "%.*Lg", 15 + below(&rng, 7), halfway);
        assert_reads_as_strtod(text);
        snprintf(text, sizeof text, "%.*Le", below(&rng, 20), halfway);
        assert_reads_as_strtod(text);
    }
    const char *edges[] = {"9007199254740993",
                           "9007199254740995",
                           "4503599627370497.5",
                           "9999999999999999999",
                           "18446744073709551616",
                           "0.000000000000000000000000001",
                           "007",
                           "5.",
                           "-.5",
                           "+2",
                           "-0"};
    for (size_t i = 0; i < GSEL_COUNT(edges); i++)
        assert_reads_as_strtod(edges[i]);
}

static void other_text_is_no_number(void **state)
{
    (void)state;
    const char *texts[] = {"",   "-",     ".",    "-,", "1.2.3", "1,2.3",
                           "1e", "1e999", "0x10", "1 ", "--1"};
    double number;
    const char *mark;
    for (size_t i = 0; i < GSEL_COUNT(texts); i++)
        assert_false(gsel_decimal_read(texts[i], &number, &mark));
}

static void writing_rounds_correctly(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(2);
    char text[GSEL_NUMBER_SIZE], expected[80];
    for (int trial = 0; trial < TRIALS; trial++) {
        double value = awkward_number(&rng);
        int places = below(&rng, 21);
        snprintf(expected, sizeof expected, "%.*f", places, value);
        bool minus_zero = expected[0] == '-' && strtod(expected, NULL) == 0;
        if (fabs(value) * pow(10, places) < 9e18)
            assert_string_equal(gsel_decimal_write(value, places, text), expected + minus_zero);

        const char *full = gsel_full_precision(value, text);
        assert_true(strtod(full, NULL) == value);
        snprintf(expected, sizeof expected, strlen(full) > 17 ? "%.17g" : "%.15g", value + 0.0);
        if (strtod(expected, NULL) == value)
            assert_string_equal(full, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_rounds_correctly),
        cmocka_unit_test(other_text_is_no_number),
        cmocka_unit_test(writing_rounds_correctly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
