#include "numeric/dot.h"

#include "numeric/vector.h"

double GSEL_KERNEL(gsel_dot)(const double *x, const double *y, size_t length)
{
    vdouble even = {0}, odd = {0};
    size_t i = 0;
    for (; i + 2 * GSEL_DOUBLE_LANES <= length; i += 2 * GSEL_DOUBLE_LANES) {
        even += vload_double(x + i) * vload_double(y + i);
        odd += vload_double(x + i + GSEL_DOUBLE_LANES) * vload_double(y + i + GSEL_DOUBLE_LANES);
    }
    double sum = vsum_double(even + odd);
    for (; i < length; i++)
        sum += x[i] * y[i];
    return sum;
}

void GSEL_KERNEL(gsel_axpy)(double scale, const double *x, double *y, size_t length)
{
    size_t i = 0;
    for (; i + GSEL_DOUBLE_LANES <= length; i += GSEL_DOUBLE_LANES)
        vstore_double(y + i, vload_double(y + i) + scale * vload_double(x + i));
    for (; i < length; i++)
        y[i] += scale * x[i];
}
