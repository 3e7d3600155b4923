#include "numeric/distributions.h"

#include "base/numeric.h"

/* Two more degrees of freedom add one Poisson-like term (Abramowitz and Stegun 26.4.8). */
double gsel_chi_square_tail(double x, double df)
{
    const double most_summed = 1e7;
    if (df == 0 || !(x > 0))
        return 1;
    if (isinf(x))
        return 0;
    if (df > most_summed) { /* Wilson and Hilferty (1931), here right to 1e-9 */
        double variance = 2 / (9 * df);
        return erfc((cbrt(x / df) - 1 + variance) / sqrt(2 * variance)) / 2;
    }
    size_t whole = (size_t)df;
    double half = x / 2, tail = whole % 2 ? erfc(sqrt(half)) : 0;
    for (size_t below = whole % 2; below < whole; below += 2)
        tail += exp(below / 2.0 * log(half) - half - gsel_log_gamma(below / 2.0 + 1));
    return GSEL_MIN(tail, 1);
}

double gsel_scaled_chi_square_tail(double x, double mean, double variance)
{
    if (!(variance > 0))
        return 1;
    double df = fmax(round(2 * mean * mean / variance), 1);
    return gsel_chi_square_tail(x * df / mean, df);
}

/* The recurrences up to a large shape, then Abramowitz and Stegun 6.3.18 and 6.4.12. */
gsel_log_moments gsel_log_gamma_moments(double shape)
{
    gsel_log_moments found = {0, 0};
    while (shape < 20) {
        found.mean -= 1 / shape;
        found.variance += 1 / (shape * shape);
        shape += 1;
    }
    double x = 1 / shape, xx = x * x;
    found.mean += log(shape) - x / 2 - xx * (1.0 / 12 - xx * (1.0 / 120 - xx / 252));
    found.variance += x + xx / 2 + x * xx * (1.0 / 6 - xx * (1.0 / 30 - xx / 42));
    return found;
}

/* Abramowitz and Stegun 26.2.23, then one step of Halley's method: right to 1e-9. */
double gsel_normal_quantile(double area)
{
    double tail = GSEL_MIN(area, 1 - area), t = sqrt(-2 * log(tail));
    double z = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
                       (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    double step = (erfc(z * M_SQRT1_2) / 2 - tail) * sqrt(2 * M_PI) * exp(z * z / 2);
    z += step / (1 - z * step / 2);
    return area < 0.5 ? -z : z;
}
