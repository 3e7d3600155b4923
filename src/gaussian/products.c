#include "gaussian/products.h"

#include "base/numeric.h"

static const double LARGEST_CORRELATION = 1 - 1e-7;

gsel_scatter gsel_scatter_of(const gsel_sample *sample, const double *cross)
{
    gsel_scatter scatter = {sample->p, sample->q, .cross = cross};
    for (int x = 0; x < sample->q; x++)
        scatter.df[x] = gsel_sample_df(sample, x);
    return scatter;
}

gsel_products gsel_products_new(int p, int q, gsel_arena *arena)
{
    int width = gsel_cell_width(q);
    return (gsel_products){.p = p,
                           .q = q,
                           .width = width,
                           .all_groups = gsel_group_range(0, q),
                           .cells = GSEL_NEW(arena, double, ((size_t)p * p * width)),
                           .rows = GSEL_NEW(arena, double, p),
                           .varies = GSEL_NEW(arena, uint64_t, p)};
}

/* (8) */
static double fisher_entry(const gsel_scatter *scatter, int x, int a, int b)
{
    double squares = gsel_scatter_row(scatter, x, a)[a] * gsel_scatter_row(scatter, x, b)[b];
    if (!(squares > 0))
        return 0;
    double information = GSEL_MAX(scatter->df[x] - 2, 0);
    if (a >= b)
        return information;
    double r = gsel_scatter_row(scatter, x, a)[b] / sqrt(squares);
    return information * atanh(GSEL_MAX(GSEL_MIN(r, LARGEST_CORRELATION), -LARGEST_CORRELATION));
}

/* Gives the sums of the subsets whose last group is x. */
static void add_group(double *cell, int x, double product)
{
    double *sums = cell + x / GSEL_FOUR * GSEL_SUBSETS_OF_FOUR;
    for (int subset = 0, bit = 1 << x % GSEL_FOUR; subset < bit; subset++)
        sums[bit + subset] = sums[subset] + product;
}

void gsel_products_fill(gsel_products *products, const gsel_scatter *scatter, const double *units,
                        double inflation)
{
    int p = products->p, q = products->q;
    double share = 1 / inflation, *cell = products->cells;
    products->all_rows = 0;
    for (int x = 0; x < q; x++)
        products->all_rows += share * scatter->df[x];
    for (int a = 0; a < p; a++) {
        products->rows[a] = 0;
        products->varies[a] = 0;
        for (int x = 0; x < q; x++)
            if (gsel_scatter_row(scatter, x, a)[a] > 0) {
                products->rows[a] += share * scatter->df[x];
                products->varies[a] |= UINT64_C(1) << x;
            }
        for (int b = 0; b < p; b++, cell += products->width)
            for (int x = 0; x < q; x++)
                add_group(cell, x,
                          share * (units ? gsel_scatter_row(scatter, x, a)[b] *
                                               (units[x * p + a] * units[x * p + b])
                                         : fisher_entry(scatter, x, a, b)));
    }
}
