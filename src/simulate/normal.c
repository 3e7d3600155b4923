#include "simulate/normal.h"

#include "base/numeric.h"

static const double FARTHEST = 7;
enum { HALVINGS = 44 };

double gsel_portable_density(double z)
{
    return gsel_portable_exp(-z * z / 2) / sqrt(2 * M_PI);
}

/* Marsaglia (2004, Journal of Statistical Software 11(4)). */
double gsel_portable_area(double z)
{
    double sum = z, term = z, before = 0;
    for (int odd = 3; sum != before; odd += 2) {
        before = sum;
        term *= z * z / odd;
        sum += term;
    }
    return 0.5 + sum * gsel_portable_density(z);
}

double gsel_portable_quantile(double area)
{
    double low = -FARTHEST, high = FARTHEST;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(gsel_portable_area(middle) < area ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

void gsel_score_bins(const double *shares, int bins, double *scores, double *cuts)
{
    int last = bins - 1;
    while (last > 0 && shares[last] <= 0)
        last--;
    double below = 0, density_below = 0;
    for (int bin = 0; bin < bins; bin++) {
        below += shares[bin];
        double cut = bin >= last ? INFINITY : below > 0 ? gsel_portable_quantile(below) : -INFINITY;
        double density = isinf(cut) ? 0 : gsel_portable_density(cut);
        scores[bin] = shares[bin] > 0 ? (density_below - density) / shares[bin] : 0;
        density_below = density;
        if (cuts)
            cuts[bin] = cut;
    }
}
