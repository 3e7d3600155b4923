/* The masses (16b) of all the patterns of one pair. For *_kernel.c files only. Whatever is worked
 * out for the pair's two ends is kept in a couple of adjacent lanes. */
#ifndef GSEL_GAUSSIAN_PATTERN_MASSES_H
#define GSEL_GAUSSIAN_PATTERN_MASSES_H

#include "gaussian/chain.h"
#include "gaussian/moves.h"

#define GSEL_UNROLLED _Pragma("GCC unroll 16")

typedef double vgroups __attribute__((vector_size(GSEL_FOUR * sizeof(double))));
typedef int64_t vgroup_mask __attribute__((vector_size(sizeof(vgroups))));

/* S, g and R of (16a). */
typedef struct gsel_end_products {
    vgroups with_group[GSEL_FOUR], with_response;
    double squares;
} gsel_end_products;

GSEL_INLINE vgroups gsel_products_by_group(const gsel_products *products, int a, int b, int q)
{
    const double *cell = gsel_products_cell(products, a, b);
    return (vgroups){cell[1], cell[2], q > 2 ? cell[4] : 0, q > 3 ? cell[8] : 0};
}

/* One of the source's own columns, which are taken out of the regression one by one. */
typedef struct gsel_own_column {
    vgroups projection;
    double mean, covariances[GSEL_FOUR];
} gsel_own_column;

GSEL_INLINE void gsel_take_out_column(gsel_end_products *end, const gsel_own_column *own, int q,
                                      double inverse)
{
    vgroups scaled = own->projection * inverse;
    GSEL_UNROLLED
    for (int x = 0; x < q; x++)
        end->with_group[x] += own->projection[x] * scaled;
    end->with_response += own->mean * scaled;
    end->squares += own->mean * own->mean * inverse;
}

/* (16a). `scratch` has room for two vectors a column. */
GSEL_INLINE gsel_end_products gsel_end_products_of(const gsel_graph_chain *chain, int response,
                                                   int source, int q, vgroups *scratch)
{
    const gsel_collapsed *regression = &chain->work->regressions[response];
    const vgroup_mask bits = {1, 2, 4, 8};
    int size = regression->size, columns[GSEL_FOUR + 1], count = 0;
    vgroups *products = scratch, *projections = scratch + size;
    for (int k = GSEL_FIRST_COLUMN; k < size; k++) {
        vgroups all = gsel_products_by_group(chain->products, source, regression->sources[k], q);
        products[k] =
            (vgroups)((vgroup_mask)all & ((bits & (int64_t)regression->groups[k]) == bits));
        columns[count] = k;
        count += regression->sources[k] == source;
    }
    gsel_end_products end = {.with_response =
                                 gsel_products_by_group(chain->products, source, response, q),
                             .squares = regression->squares};
    vgroups own_squares = gsel_products_by_group(chain->products, source, source, q);
    GSEL_UNROLLED
    for (int x = 0; x < q; x++)
        end.with_group[x] = (vgroups)((vgroup_mask)own_squares & (bits == 1 << x));
    for (int k = GSEL_FIRST_COLUMN; k < size; k++) {
        const double *row = gsel_covariance_row(regression, k);
        vgroups projection = {0};
        for (int j = GSEL_FIRST_COLUMN; j < size; j++)
            projection += row[j] * products[j];
        projections[k] = projection;
        GSEL_UNROLLED
        for (int x = 0; x < q; x++)
            end.with_group[x] -= products[k][x] * projection;
        end.with_response -= regression->means[k] * products[k];
    }

    gsel_own_column own[GSEL_FOUR];
    for (int i = 0; i < count; i++) {
        own[i].projection = projections[columns[i]];
        own[i].mean = regression->means[columns[i]];
        for (int j = 0; j <= i; j++)
            own[i].covariances[j] = gsel_covariance_row(regression, columns[i])[columns[j]];
    }
    for (int last = count - 1; last >= 0; last--) {
        double inverse = 1 / own[last].covariances[last];
        gsel_take_out_column(&end, &own[last], q, inverse);
        for (int i = 0; i < last; i++) {
            double slope = own[last].covariances[i] * inverse;
            own[i].projection -= slope * own[last].projection;
            own[i].mean -= slope * own[last].mean;
            for (int j = 0; j <= i; j++)
                own[i].covariances[j] -= slope * own[last].covariances[j];
        }
    }
    return end;
}

typedef vcouple gsel_set_terms[GSEL_SUBSETS_OF_FOUR][GSEL_TERMS_PER_SET];

GSEL_INLINE void gsel_tabulate_terms(const gsel_end_products *ends, int q, gsel_set_terms table)
{
    table[0][GSEL_WITH_RESPONSE] = table[0][GSEL_WITH_ITSELF] = (vcouple){0};
    table[0][GSEL_WITH_OTHERS] = (vcouple){0};
    GSEL_UNROLLED
    for (int set = 1; set < 1 << q; set++) {
        int x = __builtin_ctz(set), rest = set & (set - 1);
        vcouple *row = table[set];
        const vcouple *first = table[1 << x], *others = table[rest];
        GSEL_UNROLLED
        for (int h = 0; h < q; h++)
            row[h] = rest ? first[h] + others[h]
                          : (vcouple){ends[0].with_group[x][h], ends[1].with_group[x][h]};
        row[GSEL_WITH_RESPONSE] =
            rest ? first[GSEL_WITH_RESPONSE] + others[GSEL_WITH_RESPONSE]
                 : (vcouple){ends[0].with_response[x], ends[1].with_response[x]};
        row[GSEL_WITH_ITSELF] = rest ? others[GSEL_WITH_ITSELF] + row[x] + others[x] : row[x];
        int missing = (GSEL_SUBSETS_OF_FOUR - 1) ^ set;
        if (q == GSEL_FOUR && __builtin_popcount(set) == 2)
            row[GSEL_WITH_OTHERS] =
                row[__builtin_ctz(missing)] + row[__builtin_ctz(missing & (missing - 1))];
    }
}

/* By pattern and end: what the pattern's weights explain of R, and the fourth power of the rest of
 * the end's factor in (16b). */
typedef struct gsel_pattern_parts {
    double explained[2 * GSEL_PATTERN_ROOM], factors[2 * GSEL_PATTERN_ROOM];
} gsel_pattern_parts;

/* Solves the systems of all patterns of one size by the sweep operator, which leaves the means in
 * the last column and minus the variances on the diagonal. Returns the next size's entries. */
GSEL_INLINE const double *gsel_solve_patterns(const gsel_graph_model *model, int size,
                                              const double *entries, gsel_pattern_parts *parts)
{
    const int *starts = model->patterns->starts;
    double precision = 1 / model->slab_variance, notch = model->notch;
    double per_weight = precision * (1 + notch * precision) * (1 + notch * precision), scale = 1;
    for (int i = 0; i < size; i++)
        scale *= per_weight;
    for (int at = 2 * starts[size]; at < 2 * starts[size + 1]; at += GSEL_DOUBLE_LANES) {
        vdouble a[GSEL_FOUR][GSEL_FOUR + 1], explained = {0}, factor = (vdouble){0} + scale;
        GSEL_UNROLLED
        for (int i = 0; i < size; i++) {
            GSEL_UNROLLED
            for (int j = i; j <= size; j++, entries += GSEL_DOUBLE_LANES)
                a[i][j] = vload_double(entries);
        }
        GSEL_UNROLLED
        for (int k = 0; k < size; k++) {
            vdouble inverse = 1 / (vmax_double(a[k][k], (vdouble){0}) + precision);
            vdouble row[GSEL_FOUR + 1], scaled[GSEL_FOUR + 1];
            GSEL_UNROLLED
            for (int j = 0; j <= size; j++) {
                row[j] = j < k ? a[j][k] : a[k][j];
                scaled[j] = row[j] * inverse;
            }
            GSEL_UNROLLED
            for (int i = 0; i < size; i++) {
                GSEL_UNROLLED
                for (int j = i; j <= size; j++)
                    a[i][j] = i == k   ? scaled[j]
                              : j == k ? scaled[i]
                                       : a[i][j] - row[i] * scaled[j];
            }
            a[k][k] = -inverse;
            explained += row[size] * scaled[size];
            factor *= inverse;
        }
        vdouble moments = (vdouble){0} + 1, notched = moments;
        GSEL_UNROLLED
        for (int i = 0; i < size; i++) {
            vdouble moment = a[i][size] * a[i][size] - a[i][i];
            moments *= moment;
            notched *= moment + notch;
        }
        vdouble notches = moments / notched;
        vstore_double(parts->explained + at, explained);
        vstore_double(parts->factors + at, factor * notches * notches);
    }
    return entries;
}

/* Fills masses[GSEL_PATTERN_ROOM] as far as whole vectors of patterns go, with 1 for the largest.
 * The empty pattern's is multiplied by 2^-level. */
GSEL_INLINE void gsel_weigh_patterns(const gsel_graph_chain *chain, gsel_term pair, int q,
                                     int level, float *masses)
{
    const gsel_patterns *patterns = chain->model->patterns;
    const gsel_products *products = chain->products;
    vgroups *scratch = (vgroups *)chain->work->by_group;
    gsel_end_products ends[2];
    ends[0] = gsel_end_products_of(chain, pair.response, pair.source, q, scratch);
    ends[1] = gsel_end_products_of(chain, pair.source, pair.response, q, scratch);
    gsel_set_terms table;
    gsel_tabulate_terms(ends, q, table);
    vcouple entries[GSEL_COUNT(patterns->terms)];
#pragma GCC unroll 4
    for (int i = 0; i < patterns->entries; i++)
        entries[i] = ((const vcouple *)table)[patterns->terms[i]];

    gsel_pattern_parts parts;
    const double *next = (const double *)entries;
    GSEL_UNROLLED
    for (int size = 1; size <= q; size++)
        next = gsel_solve_patterns(chain->model, size, next, &parts);
    int used = patterns->starts[q + 1], count = (int)gsel_round_up(used, GSEL_LANES);
    for (int at = 2 * used; at < 2 * count; at += GSEL_DOUBLE_LANES) {
        vstore_double(parts.explained + at, (vdouble){0});
        vstore_double(parts.factors + at, (vdouble){0} + 1);
    }

    const double least_share = 1e-30, inverses[2] = {1 / ends[0].squares, 1 / ends[1].squares};
    const double *log_prior = chain->work->pattern_prior.log_patterns;
    double shares[2][GSEL_PATTERN_ROOM], factors[GSEL_PATTERN_ROOM], logs[GSEL_PATTERN_ROOM];
#pragma omp simd
    for (int i = 0; i < count; i++) {
        shares[0][i] = GSEL_MAX(1 - parts.explained[2 * i] * inverses[0], least_share);
        shares[1][i] = GSEL_MAX(1 - parts.explained[2 * i + 1] * inverses[1], least_share);
        factors[i] = parts.factors[2 * i] * parts.factors[2 * i + 1];
    }
    double powers[2] = {chain->power * products->rows[pair.response] / 4,
                        chain->power * products->rows[pair.source] / 4};
    vdouble largest = (vdouble){0} - INFINITY;
    GSEL_FOR_VECTORS (i, count) {
        vdouble first = vload_double(shares[0] + i), second = vload_double(shares[1] + i);
        vdouble misfit = powers[0] == powers[1]
                             ? powers[0] * vlog_double(first * second)
                             : powers[0] * vlog_double(first) + powers[1] * vlog_double(second);
        vdouble rest = vlog_double(vload_double(factors + i)) / 4;
        if (i == 0) /* the empty pattern was solved as if it had a weight */
            rest[0] = -level * M_LN2;
        vdouble all = vload_double(log_prior + i) + rest - misfit;
        vstore_double(logs + i, all);
        largest = vmax_double(largest, all);
    }
    double top = largest[0];
    for (int lane = 1; lane < GSEL_DOUBLE_LANES; lane++)
        top = GSEL_MAX(top, largest[lane]);
    for (int first = 0; first < count; first += GSEL_LANES) {
        vfloat below;
#pragma omp simd
        for (int lane = 0; lane < GSEL_LANES; lane++)
            below[lane] = (float)(logs[first + lane] - top);
        vstore(masses + first, vmasked(below > -60, vexp(below)));
    }
}

#endif
