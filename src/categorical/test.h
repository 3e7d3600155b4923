/* One group's part in the likelihood ratio test of a graph within a larger one: "The test" in
 * docs/maths/categorical.md. */
#ifndef GSEL_CATEGORICAL_TEST_H
#define GSEL_CATEGORICAL_TEST_H

#include "categorical/incomplete.h"

/* Borrows every pointer. */
typedef struct gsel_table_test {
    const gsel_pieces *graph, *larger; /* the latter is NULL for the saturated model */
    gsel_coded_rows rows;
    double df;
    bool is_dense; /* enough for the chi-square distribution */
} gsel_table_test;

/* Whether the rows are many enough for that, in one of `groups` groups. May fail the arena. */
bool gsel_table_test_is_dense(const gsel_table_test *test, int groups, gsel_arena *arena);

/* Roughly the CPU time for each resample. */
double gsel_table_test_seconds(const gsel_table_test *test);

/* Draws of the statistic under the graph, summed over the groups. */
typedef struct gsel_null_draws {
    int count;
    double *excesses; /* [count]: by how much each exceeds the rows' own statistic */
    double bias; /* (13): how much lower draws from a fit come out than draws from its source */
} gsel_null_draws;

/* Adds this group's draws. `fit` is the graph's. If the rows have gaps, `completions` are those
 * under that fit. */
gsel_status gsel_table_test_resample(const gsel_table_test *test, const gsel_table_model *fit,
                                     const gsel_completions *completions, const gsel_job *job,
                                     gsel_stream stream, gsel_null_draws *null, gsel_error *err);

#endif
