/* The permutation tests of one set of influences: (13) to (15) of docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_PERMUTATION_H
#define GSEL_COMPARE_PERMUTATION_H

#include "compare/influences.h"

typedef struct gsel_test_result {
    double statistic, p_value;
} gsel_test_result;

/* Collective, and fails on every rank if the arena has failed on any. Takes complete influences,
 * and fills results[GSEL_TESTS]. If there are earlier[GSEL_TESTS], a test stops once its p-value
 * cannot pass the earlier one, and gives one that does not. */
gsel_status gsel_permutation_tests(const gsel_cells *cells, const gsel_influences *influences,
                                   gsel_stream stream, const gsel_test_result *earlier,
                                   gsel_test_result *results, gsel_arena *arena, gsel_error *err);

#endif
