/* The data as the likelihood of a graph sees them. Equation numbers in this folder are those of
 * docs/maths/gaussian.md. */
#ifndef GSEL_GAUSSIAN_PRODUCTS_H
#define GSEL_GAUSSIAN_PRODUCTS_H

#include "profile/sample.h"
#include "select/term.h"

/* Each group's cross-products of residuals. Borrows them. */
typedef struct gsel_scatter {
    int p, q;
    double df[GSEL_MAX_GROUPS];
    const double *cross; /* [q][p][p]; 0 where a variable is constant */
} gsel_scatter;

/* With the sample's shape. */
gsel_scatter gsel_scatter_of(const gsel_sample *sample, const double *cross);

static inline const double *gsel_scatter_row(const gsel_scatter *scatter, int group, int a)
{
    return scatter->cross + ((size_t)group * scatter->p + a) * scatter->p;
}

/* In the undirected reading, cell (a, b) holds the products (1). In the bi-directed one, with
 * a < b, it holds the score of Fisher's z, and cell (b, a) its information (8). The groups are
 * taken in fours, and for each four a cell has the sum over every subset, so that a sum over any
 * groups is one number from each four. */
typedef struct gsel_products {
    int p, q, width;
    uint64_t all_groups;
    double all_rows;
    double *cells;    /* [p][p][width] */
    double *rows;     /* [p]: N of (2), which leaves out groups where the variable is constant */
    uint64_t *varies; /* [p]: the groups in which a variable is not constant */
} gsel_products;

enum { GSEL_FOUR = 4, GSEL_SUBSETS_OF_FOUR = 1 << GSEL_FOUR };

static inline int gsel_cell_width(int q)
{
    return (q - 1) / GSEL_FOUR * GSEL_SUBSETS_OF_FOUR + (2 << (q - 1) % GSEL_FOUR);
}

/* A pair has a site for each group and, if there are several, one for them together. */
static inline int gsel_site_count(int q)
{
    return q > 1 ? q + 1 : 1;
}

/* Check the arena before use. */
gsel_products gsel_products_new(int p, int q, gsel_arena *arena);

/* `units` is [q][p], or NULL for the bi-directed reading. A row counts as 1 / inflation rows. */
void gsel_products_fill(gsel_products *products, const gsel_scatter *scatter, const double *units,
                        double inflation);

static inline const double *gsel_products_cell(const gsel_products *products, int a, int b)
{
    return products->cells + ((size_t)a * products->p + b) * products->width;
}

/* Some groups within one four. */
typedef struct gsel_four {
    int first;       /* group */
    unsigned subset; /* from that group on */
    int start;       /* of the four's sums in a cell */
} gsel_four;

/* Takes the lowest four out of a set of groups that is not empty. */
static inline gsel_four gsel_take_four(uint64_t *groups)
{
    int first = __builtin_ctzll(*groups) & -GSEL_FOUR;
    uint64_t subset = *groups >> first & (GSEL_SUBSETS_OF_FOUR - 1);
    *groups ^= subset << first;
    return (gsel_four){first, (unsigned)subset, first * (GSEL_SUBSETS_OF_FOUR / GSEL_FOUR)};
}

/* A cell's sum over some groups. */
static inline double gsel_products_sum(const gsel_products *products, int a, int b, uint64_t groups)
{
    const double *cell = gsel_products_cell(products, a, b);
    double sum = 0;
    while (groups) {
        gsel_four four = gsel_take_four(&groups);
        sum += cell[four.start + four.subset];
    }
    return sum;
}

#endif
