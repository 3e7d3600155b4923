#include "profile/ratio_test.h"

#include "base/numeric.h"
#include "numeric/distributions.h"

/* In standard deviations. Larger corrections are too rough to trust. */
static const double LARGEST_CORRECTION = 0.15;

static bool adjacent(const gsel_graph *graph, int level, int a, int b)
{
    return a != b && *gsel_graph_edge(graph, level, a, b);
}

/* Maximum cardinality search, which finds the order that a decomposable graph needs. */
static int next_vertex(const bool *ordered, const int *earlier, int p)
{
    int best = -1;
    for (int a = 0; a < p; a++)
        if (!ordered[a] && (best < 0 || earlier[a] > earlier[best]))
            best = a;
    return best;
}

static double unjoined_pairs(const gsel_graph *graph, int level, const int *vertices, int count)
{
    double pairs = 0;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            pairs += !adjacent(graph, level, vertices[i], vertices[j]);
    return pairs;
}

gsel_status gsel_ratio_null_add(gsel_ratio_null *null, const gsel_graph *graph, int level,
                                gsel_reading reading, double df, double weight, gsel_error *err)
{
    int p = graph->p;
    gsel_arena arena = {0};
    bool *ordered = GSEL_NEW(&arena, bool, p);
    int *earlier = GSEL_NEW(&arena, int, p), *neighbours = GSEL_NEW(&arena, int, p);
    gsel_status status = gsel_arena_check(&arena, err);
    for (int i = 0; status == GSEL_OK && i < p; i++) {
        int a = next_vertex(ordered, earlier, p), count = 0;
        gsel_log_moments fitted = gsel_log_gamma_moments((df - earlier[a]) / 2);
        gsel_log_moments saturated = gsel_log_gamma_moments((df - i) / 2);
        null->mean += weight * (fitted.mean - saturated.mean);
        null->variance += weight * weight * (saturated.variance - fitted.variance);

        /* The product is exact if the earlier neighbours are all adjacent; for a bi-directed graph,
         * if all neighbours are. Each pair that is not costs the ratio about one degree
         * of freedom in one term, which raises the mean, or lowers a bi-directed graph's. */
        for (int b = 0; b < p; b++) {
            if (!adjacent(graph, level, a, b))
                continue;
            earlier[b] += !ordered[b];
            if (ordered[b] || reading == GSEL_BIDIRECTED)
                neighbours[count++] = b;
        }
        double left = df - count / 2.0;
        double shift = weight * unjoined_pairs(graph, level, neighbours, count) / (left * left);
        null->correction += reading == GSEL_BIDIRECTED ? -shift : shift;
        ordered[a] = true;
    }
    gsel_arena_free(&arena);
    return status;
}

void gsel_ratio_null_subtract(gsel_ratio_null *null, const gsel_ratio_null *larger)
{
    null->mean -= larger->mean;
    null->variance -= larger->variance;
    null->correction -= larger->correction;
}

double gsel_ratio_p_value(const gsel_ratio_null *null, double statistic)
{
    if (!(fabs(null->correction) <= LARGEST_CORRECTION * sqrt(null->variance)))
        return NAN;
    double scale = null->mean > 0 ? 1 + null->correction / null->mean : 1;
    return gsel_scaled_chi_square_tail(statistic / scale, null->mean, null->variance);
}
