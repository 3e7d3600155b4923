/* Skips a test program, before any of its code runs, if the processor lacks the level asked for,
 * or if the program would only repeat its run at the best level. */
#include <stdio.h>
#include <stdlib.h>

#include "base/simd.h"

enum { SKIPPED = 77 };

__attribute__((constructor)) static void skip_unless_level_runs(void)
{
    gsel_simd simd;
    gsel_error err;
    if (gsel_simd_choose(getenv("GRAPHSEL_SIMD"), &simd, &err) != GSEL_OK) {
        puts(err.message);
        exit(SKIPPED);
    }
    if (getenv("GSEL_TEST_BELOW_BEST") && simd == gsel_simd_best())
        exit(SKIPPED);
}
