#include "profile/vertices.h"

#include <string.h>

#include "base/numeric.h"
#include "graph/chain_graph.h"
#include "profile/likelihood.h"

/* The variables, then a dummy for each level, then the pooled intercept and covariates. */
typedef struct design {
    int width;
    double *columns, *cross;
    int *chosen;    /* the columns of one regression, with the response last */
    double *system; /* their cross-products, and then the factor of those */
    double *row;
} design;

static design design_new(const gsel_sample *sample, gsel_arena *arena)
{
    size_t n = sample->n;
    gsel_basis pooled = gsel_basis_new(sample->job, 0, n, arena);
    size_t width = sample->p + sample->q + pooled.rank;
    design d = {(int)width,
                GSEL_NEW(arena, double, width *n),
                GSEL_NEW(arena, double, width *width),
                GSEL_NEW(arena, int, width),
                GSEL_NEW(arena, double, width *width),
                GSEL_NEW(arena, double, width)};
    if (arena->failed)
        return d;
    memcpy(d.columns, sample->values, sample->p * n * sizeof *d.columns);
    for (int level = 0; level < sample->q; level++)
        for (size_t row = 0; row < sample->levels[level].rows; row++)
            d.columns[(sample->p + level) * n + sample->levels[level].first + row] = 1;
    memcpy(d.columns + (sample->p + sample->q) * n, pooled.columns,
           pooled.rank * n * sizeof(double));
    gsel_cross_products(d.columns, d.width, n, n, d.cross);
    return d;
}

/* Fills the system from the rows where `observed` is a number, and counts them. */
static int gather(design *d, int size, const double *observed, size_t n)
{
    for (int i = 0; i < size; i++)
        for (int j = 0; j <= i; j++)
            d->system[i * size + j] = d->cross[d->chosen[i] * d->width + d->chosen[j]];
    int rows = (int)n;
    for (size_t row = 0; row < n; row++) {
        rows -= !!isnan(observed[row]);
        for (int i = 0; isnan(observed[row]) && i < size; i++) {
            d->row[i] = d->columns[d->chosen[i] * n + row];
            for (int j = 0; j <= i; j++)
                d->system[i * size + j] -= d->row[i] * d->row[j];
        }
    }
    return rows;
}

static bool eliminate(design *d, int size, int i)
{
    return gsel_pivot_out(d->system, size, i, 1e-11 * d->cross[d->chosen[i] * (d->width + 1)]);
}

static gsel_level_test test_variable(const gsel_sample *sample, const gsel_graph *graph, design *d,
                                     int a)
{
    int p = sample->p, q = sample->q, size = 0;
    for (int column = p + q; column < d->width; column++)
        d->chosen[size++] = column;
    for (int b = 0; graph && b < p; b++)
        if (b != a && gsel_profile_label(graph, gsel_pair_index(p, a, b)) != gsel_all_groups(q))
            d->chosen[size++] = b;
    int first_dummy = size;
    for (int level = 0; level < q; level++)
        d->chosen[size++] = p + level;
    d->chosen[size++] = a;

    int rows = gather(d, size, sample->job->data->values + a * sample->n, sample->n);
    gsel_level_test test = {.df_without = rows, .df_with = rows};
    for (int i = 0; i < size - 1; i++)
        if (eliminate(d, size, i)) {
            test.df_with--;
            test.df_without -= i < first_dummy;
        }
    const double *response = d->system + (size - 1) * size;
    test.with = eliminate(d, size, size - 1) ? response[size - 1] * response[size - 1] : 0;
    test.without = test.with;
    for (int i = first_dummy; i < size - 1; i++)
        test.without += response[i] * response[i];
    if (test.without <= 1e-11 * d->cross[a * (d->width + 1)])
        test.without = test.with = 0;
    return test;
}

gsel_status gsel_vertices_test(const gsel_sample *sample, const gsel_graph *graph,
                               gsel_level_test *tests, gsel_error *err)
{
    gsel_arena arena = {0};
    design d = design_new(sample, &arena);
    gsel_status status = gsel_arena_check(&arena, err);
    for (int a = 0; status == GSEL_OK && a < sample->p; a++)
        tests[a] = test_variable(sample, graph, &d, a);
    gsel_arena_free(&arena);
    return status;
}

gsel_status gsel_vertices_complete(const gsel_graph *graph, gsel_reading reading,
                                   gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_chain_graphs graphs = gsel_chain_graphs_of(graph, reading, &arena);
    uint8_t *circles = GSEL_NEW(&arena, uint8_t, graph->p);
    double *selected = gsel_estimate_add(estimate, GSEL_VERTEX_SELECTED);
    bool proven = true;
    gsel_status status = gsel_arena_check(selected ? &arena : &estimate->arena, err);
    for (int a = 0; status == GSEL_OK && a < graph->p; a++)
        circles[a] = selected[a] > 0;
    if (status == GSEL_OK)
        proven = gsel_chain_graphs_complete(&graphs, circles);
    for (int a = 0; status == GSEL_OK && a < graph->p; a++)
        selected[a] = circles[a];
    if (!proven)
        gsel_estimate_note(estimate, "The circles added for the dotted edges are not proven to be "
                                     "the fewest: the search reached its work limit.");
    gsel_arena_free(&arena);
    return status;
}

/* Zellner's g-prior on the level means, with g the mean size of a level, at even prior odds. */
static double shift_probability(const gsel_sample *sample, gsel_level_test test)
{
    if (test.without == 0)
        return 0;
    double design_effect = 1 + sample->job->excess_of_means;
    double g = (double)sample->n / sample->q / design_effect;
    double repeats = test.df_with - test.df_with / design_effect;
    return gsel_logistic(((test.df_with - repeats) * log1p(g) -
                          (test.df_without - repeats) * log1p(g * test.with / test.without)) /
                         2);
}

/* The best evidence that one of the vertex's edges is present at one level and absent at another.
 */
static double dotted_probability(const gsel_estimate *estimate, int a)
{
    int p = estimate->shape.p;
    double best = 0;
    for (int b = 0; b < p; b++) {
        double least = 1, most = 0;
        for (int level = 0; b != a && level < estimate->shape.q; level++) {
            double probability = estimate->fields[GSEL_EDGE_PROBABILITY]
                                                 [level * gsel_pairs(p) + gsel_pair_index(p, a, b)];
            least = GSEL_MIN(least, probability);
            most = GSEL_MAX(most, probability);
        }
        best = GSEL_MAX(best, GSEL_MIN(most, 1 - least));
    }
    return best;
}

static void explain_added_circles(gsel_estimate *estimate)
{
    double *probability = estimate->fields[GSEL_VERTEX_PROBABILITY];
    int added = 0;
    for (int a = 0; a < estimate->shape.p; a++)
        if (estimate->fields[GSEL_VERTEX_SELECTED][a] > 0 && probability[a] <= 0.5) {
            probability[a] = dotted_probability(estimate, a);
            added++;
        }
    if (added > 0)
        gsel_estimate_note(estimate,
                           gsel_arena_printf(&estimate->arena,
                                             "Variables that count as depending on the group only "
                                             "because one of their edges does: %d.",
                                             added));
}

gsel_status gsel_vertices_select(const gsel_sample *sample, gsel_estimate *estimate,
                                 gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_reading reading = gsel_job_reading(sample->job);
    gsel_graph graph = gsel_selected_graph(estimate, &arena);
    gsel_level_test *tests = GSEL_NEW(&arena, gsel_level_test, sample->p);
    double *probability = gsel_estimate_add(estimate, GSEL_VERTEX_PROBABILITY);
    gsel_status status = gsel_arena_check(probability ? &arena : &estimate->arena, err);
    if (status == GSEL_OK)
        status = gsel_vertices_test(sample, reading == GSEL_UNDIRECTED ? &graph : NULL, tests, err);
    if (status == GSEL_OK) {
        for (int a = 0; a < sample->p; a++)
            probability[a] = shift_probability(sample, tests[a]);
        gsel_estimate_select(estimate, GSEL_VERTEX_PROBABILITY, GSEL_VERTEX_SELECTED);
        status = gsel_vertices_complete(&graph, reading, estimate, err);
    }
    if (status == GSEL_OK)
        explain_added_circles(estimate);
    gsel_arena_free(&arena);
    return status;
}
