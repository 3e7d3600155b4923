#include "posterior/screen.h"

#include "numeric/vector.h"

enum { VECTORS = 2, STEP = VECTORS * GSEL_DOUBLE_LANES };

gsel_screen_sums GSEL_KERNEL(gsel_screen)(const double *x, const double *first,
                                          const double *second, size_t rows)
{
    vdouble firsts[VECTORS] = {0}, seconds[VECTORS] = {0};
    size_t i = 0;
    for (; i + STEP <= rows; i += STEP) {
#pragma GCC unroll 2
        for (int k = 0; k < VECTORS; k++) {
            size_t at = i + k * GSEL_DOUBLE_LANES;
            vdouble value = vload_double(x + at);
            firsts[k] += vload_double(first + at) * value;
            seconds[k] += vload_double(second + at) * (value * value);
        }
    }
    gsel_screen_sums sums = {vsum_double(firsts[0] + firsts[1]),
                             vsum_double(seconds[0] + seconds[1])};
    for (; i < rows; i++) {
        sums.first += first[i] * x[i];
        sums.second += second[i] * (x[i] * x[i]);
    }
    return sums;
}
