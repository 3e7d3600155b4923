#include "gaussian/weights.h"

#include <string.h>

/* The model. The slab that selects edges would pull a large weight further than its standard
 * error, so under the learned prior weights are drawn under one that is nearly flat from -1 to 1.
 */
static const double WIDE_SLAB_VARIANCE = 0.5;

static const double LARGEST_SQUARE = 1 - 1e-12;

double gsel_weights_slab_variance(const gsel_graph_model *model)
{
    return model->learned ? WIDE_SLAB_VARIANCE : model->slab_variance;
}

/* A normal distribution on the scale of Fisher's z. */
typedef struct fisher {
    double mean, variance;
} fisher;

/* The source's column that holds these groups, or GSEL_ABSENT_COLUMN. */
static int column_of(const gsel_collapsed *regression, int source, uint64_t groups)
{
    int found = GSEL_ABSENT_COLUMN;
    for (int k = GSEL_FIRST_COLUMN; k < regression->size; k++)
        found += k * (regression->sources[k] == source && (regression->groups[k] & groups) != 0);
    return found;
}

static fisher of_partial_correlation(const gsel_graph_chain *chain, gsel_term ends, uint64_t groups)
{
    double product = 1, sum = 0, variances = 1;
    for (int end = 0; end < 2; end++) {
        int response = end ? ends.source : ends.response,
            source = end ? ends.response : ends.source;
        const gsel_collapsed *regression = &chain->work->regressions[response];
        int column = column_of(regression, source, groups);
        product *= regression->means[column];
        sum += regression->means[column];
        variances *=
            regression->variances[column] * regression->squares / chain->products->rows[response];
    }
    double square = fmin(fmax(product, 0), LARGEST_SQUARE);
    double variance = sqrt(fabs(variances));
    return (fisher){copysign(atanh(sqrt(square)), sum), fmin(variance / (1 - square), 1)};
}

static fisher of_correlation(const gsel_graph_chain *chain, gsel_term ends, uint64_t groups)
{
    double variance = 1 / (gsel_products_sum(chain->products, ends.source, ends.response, groups) +
                           1 / gsel_weights_slab_variance(chain->model));
    return (fisher){variance *
                        gsel_products_sum(chain->products, ends.response, ends.source, groups),
                    variance};
}

void gsel_weights_record(const gsel_graph_chain *chain, const gsel_draws *draws, gsel_draw *draw,
                         gsel_rng *rng)
{
    int q = chain->model->q;
    GSEL_FOR_EDGES (pair, chain) {
        const uint8_t *marks = gsel_marks_of(chain, pair);
        gsel_term ends = chain->model->ends[pair];
        for (uint64_t left = chain->products->all_groups & ~gsel_marked(marks, q, GSEL_ABSENT_MARK);
             left;) {
            uint64_t groups = gsel_sharers(marks, q, __builtin_ctzll(left));
            fisher z = chain->model->undirected ? of_partial_correlation(chain, ends, groups)
                                                : of_correlation(chain, ends, groups);
            float weight = tanhf((float)(z.mean + sqrt(z.variance) * gsel_rng_normal(rng)));
            GSEL_FOR_GROUPS (x, groups)
                gsel_draws_add(draws, draw, (int)x, pair, weight);
            left &= ~groups;
        }
    }
}

void gsel_conditionals_draw(const gsel_conditionals *conditionals, const gsel_graph_chain *chain)
{
    for (int a = 0; a < conditionals->p; a++) {
        gsel_collapsed *regression = &chain->work->regressions[a];
        double rows = chain->products->rows[a], *precision = &conditionals->precisions[a];
        bool varies = rows > 0 && regression->squares > 0;
        *precision = varies ? gsel_rng_chi_square(chain->rng, rows) / regression->squares : 0;
        gsel_collapsed_draw(regression, *precision > 0 ? 1 / sqrt(*precision) : 0, chain->rng);
    }
}

void gsel_conditional_row(const gsel_conditionals *conditionals, int group, int a, double *row)
{
    const gsel_collapsed *regression = &conditionals->regressions[a];
    memset(row, 0, conditionals->p * sizeof *row);
    row[a] = gsel_conditional_precision(conditionals, group, a);
    for (int k = GSEL_FIRST_COLUMN; k < regression->size; k++)
        row[regression->sources[k]] -= gsel_conditional_pull(conditionals, group, a, k);
}
