#ifndef GSEL_TESTS_NUMBERS_H
#define GSEL_TESTS_NUMBERS_H

#include "base/arena.h"

/* The numbers of a file in tests/data, which must hold exactly `count`, separated by spaces. */
double *test_read_numbers(const char *name, size_t count, gsel_arena *arena);

#endif
