#include "base/rng.h"

#include <string.h>

#include "base/numeric.h"

gsel_rng gsel_rng_start(gsel_stream stream)
{
    gsel_rng rng;
    memcpy(rng.state, gsel_stream_named(stream, "start").key, sizeof rng.state);
    return rng;
}

/* Ratio of uniforms inside Leva's (1992) two ellipses; about one draw in 100 needs the log. */
double gsel_rng_normal(gsel_rng *rng)
{
    for (;;) {
        double u = gsel_rng_uniform(rng), v = 1.7156 * (gsel_rng_uniform(rng) - 0.5);
        double x = u - 0.449871, y = fabs(v) + 0.386595;
        double ellipse = x * x + y * (0.19600 * y - 0.25472 * x);
        if (ellipse < 0.27597 || (ellipse < 0.27846 && v * v < -4 * u * u * gsel_portable_log(u)))
            return v / u;
    }
}

/* Marsaglia and Tsang (2000). */
double gsel_rng_gamma(gsel_rng *rng, double shape)
{
    if (shape < 1) {
        double shrink = gsel_portable_exp(gsel_portable_log(gsel_rng_uniform(rng)) / shape);
        return shrink * gsel_rng_gamma(rng, shape + 1);
    }
    double centre = shape - 1.0 / 3, scale = 1 / sqrt(9 * centre);
    for (;;) {
        double z = gsel_rng_normal(rng), root = 1 + scale * z, cube = root * root * root;
        if (cube <= 0)
            continue;
        double u = gsel_rng_uniform(rng);
        if (u < 1 - 0.0331 * z * z * z * z ||
            gsel_portable_log(u) < z * z / 2 + centre * (1 - cube + gsel_portable_log(cube)))
            return centre * cube;
    }
}

double gsel_rng_beta(gsel_rng *rng, double a, double b)
{
    double x = gsel_rng_gamma(rng, a);
    return x / (x + gsel_rng_gamma(rng, b));
}

int gsel_rng_choice(gsel_rng *rng, const double *weights, int count)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        total += weights[i];
    double target = total * gsel_rng_uniform(rng), sum = weights[0];
    int chosen = 0;
    while (sum < target && chosen < count - 1)
        sum += weights[++chosen];
    return chosen;
}

void gsel_rng_shuffle(gsel_rng *rng, int *values, size_t count)
{
    for (; count > 1; count--) {
        size_t other = gsel_rng_below(rng, count);
        int last = values[count - 1];
        values[count - 1] = values[other];
        values[other] = last;
    }
}
