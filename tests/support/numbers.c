#include "support/numbers.h"

#include <stdio.h>

#include "support/check.h"

double *test_read_numbers(const char *name, size_t count, gsel_arena *arena)
{
    FILE *file = fopen(gsel_arena_printf(arena, "%s/%s", GSEL_TEST_DATA, name), "r");
    assert_non_null(file);
    double *numbers = GSEL_NEW(arena, double, count + 1);
    for (size_t i = 0; i <= count; i++)
        assert_int_equal(fscanf(file, "%lf", &numbers[i]), i < count ? 1 : EOF);
    fclose(file);
    return numbers;
}
