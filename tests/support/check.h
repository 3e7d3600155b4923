/* cmocka, and the assertions and set-up that many tests share. */
#ifndef GSEL_TESTS_CHECK_H
#define GSEL_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* cmocka 1 lacks the newer names */
#include <cmocka.h>
#undef stop /* a macro since cmocka 2, and a name of ours */

#include "base/rng.h"
#include "methods/table.h"
#include "simulate/table.h"

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double got_ = (actual), wanted_ = (expected);                                              \
        if (!(fabs(got_ - wanted_) <= (tolerance)))                                                \
            fail_msg("%s is %.10g, not %.10g within %g", #actual, got_, wanted_,                   \
                     (double)(tolerance));                                                         \
    } while (0)

/* `call` fills a gsel_error named err. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        gsel_error err = {0};                                                                      \
        if ((call) != GSEL_OK)                                                                     \
            fail_msg("%s", err.message);                                                           \
    } while (0)

gsel_rng test_rng(int seed);

/* Presets, changed by "key=value" words separated by spaces. */
gsel_settings test_settings(const gsel_setting *const *lists, const char *words, gsel_arena *arena);

/* One thread, weights wanted, and the instruction set in GRAPHSEL_SIMD or else the best. */
gsel_job test_job(const gsel_data *data, int seed);

/* Runs a method on `job` with these settings. */
gsel_status test_run(const char *method, const char *words, gsel_job job, gsel_estimate *estimate,
                     gsel_error *err);

/* The same on test_job(data, seed); it must succeed. */
gsel_estimate test_fit(const char *method, const char *words, const gsel_data *data, int seed);

void test_simulate(const char *model, const char *words, int seed, gsel_truth *truth,
                   gsel_data *data);

/* Neighbours on a ring share a signal, and every row comes in all its rotations. */
gsel_data test_ring(int nodes);

#endif
