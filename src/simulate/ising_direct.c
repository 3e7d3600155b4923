/* Independent rows: each variable is drawn, a column at a time, given some drawn before it. */
#include "base/bitset.h"
#include "base/numeric.h"
#include "graph/components.h"
#include "graph/elimination.h"
#include "simulate/ising_model.h"

static double logistic(double log_odds)
{
    return 1 / (1 + gsel_portable_exp(-log_odds));
}

/* `chances` holds the probability of a 1 for each pattern of the parents. */
static void draw_column(const gsel_bucket *bucket, const double *chances, gsel_ising_rows rows)
{
    const uint8_t *parents[GSEL_MAX_WIDTH];
    int width = bucket->width;
    for (int i = 0; i < width; i++)
        parents[i] = rows.values + bucket->parents[i] * rows.stride;
    uint8_t *column = rows.values + bucket->vertex * rows.stride;
    gsel_rng rng = gsel_ising_column_rng(rows.stream, bucket->vertex);
    for (size_t row = 0; row < rows.count; row++) {
        unsigned pattern = 0;
        for (int i = 0; i < width; i++)
            pattern |= (unsigned)parents[i][row] << i;
        column[row] = gsel_rng_uniform(&rng) < chances[pattern];
    }
}

static void walk_tree(const gsel_ising_model *model, int root, gsel_ising_rows rows, bool *drawn,
                      int *queue)
{
    double chance = logistic(model->main_effects[root]);
    draw_column(&(gsel_bucket){.vertex = root}, &chance, rows);
    drawn[root] = true;
    queue[0] = root;
    for (int head = 0, tail = 1; head < tail; head++) {
        int parent = queue[head];
        for (size_t at = model->first[parent]; at < model->first[parent + 1]; at++) {
            int child = model->neighbours[at];
            if (drawn[child])
                continue;
            double weight = model->weights[at];
            double intercept = model->main_effects[child] - model->baseline * weight;
            double chances[] = {logistic(intercept), logistic(intercept + weight)};
            draw_column(&(gsel_bucket){.vertex = child, .width = 1, .parents = {parent}}, chances,
                        rows);
            drawn[child] = true;
            queue[tail++] = child;
        }
    }
}

void gsel_ising_draw_sequential(const gsel_ising_model *model, gsel_ising_rows rows,
                                gsel_arena *arena)
{
    bool *drawn = GSEL_NEW(arena, bool, model->p);
    int *queue = GSEL_NEW(arena, int, model->p);
    for (int root = 0; root < model->p && !arena->failed; root++)
        if (!drawn[root] && model->first[root + 1] - model->first[root] <= 1)
            walk_tree(model, root, rows, drawn, queue);
}

static double weight_between(const gsel_ising_model *model, int a, int b)
{
    for (size_t at = model->first[a]; at < model->first[a + 1]; at++)
        if (model->neighbours[at] == b)
            return model->weights[at];
    return 0;
}

/* The log weights of a bucket's cells, from its own main effect and edges. */
static void fill_cells(const gsel_ising_model *model, const gsel_bucket *bucket, double *cells)
{
    cells[1] = gsel_ising_intercept(model, bucket->vertex);
    for (int i = 0; i < bucket->width; i++) {
        double weight = weight_between(model, bucket->vertex, bucket->parents[i]);
        for (int cell = 1; cell < 2 << i; cell += 2)
            cells[cell + (2 << i)] = cells[cell] + weight;
    }
}

/* Adds the sum over the bucket's variable to its target, and leaves its chances in `cells`. */
static void sum_out(const gsel_bucket *buckets, int index, double *const *tables)
{
    const gsel_bucket *bucket = &buckets[index];
    double *cells = tables[index];
    for (uint32_t pattern = 0, place = 0; pattern < 1U << bucket->width; pattern++) {
        double zero = cells[2 * pattern], one = cells[2 * pattern + 1];
        cells[pattern] = logistic(one - zero);
        if (bucket->target < 0)
            continue;
        double sum = one > zero ? one - gsel_portable_log(cells[pattern])
                                : zero - gsel_portable_log(1 - cells[pattern]);
        uint32_t others = ((2U << buckets[bucket->target].width) - 1) & ~bucket->within, rest = 0;
        do
            tables[bucket->target][place | rest] += sum;
        while ((rest = gsel_next_subset(rest, others)));
        place = gsel_next_subset(place, bucket->within);
    }
}

/* Returns the number of buckets. */
static int plan(const gsel_ising_model *model, gsel_bucket *buckets, bool *left, gsel_arena *arena)
{
    int p = model->p;
    size_t words = gsel_bitset_words(p);
    uint64_t *neighbours = GSEL_NEW(arena, uint64_t, words * p);
    int *leaders = GSEL_NEW(arena, int, p), *scratch = GSEL_NEW(arena, int, p);
    int *untaken = GSEL_NEW(arena, int, p); /* in each component */
    if (arena->failed)
        return 0;
    gsel_components_reset(leaders, p);
    for (int vertex = 0; vertex < p; vertex++)
        for (size_t at = model->first[vertex]; at < model->first[vertex + 1]; at++) {
            gsel_bitset_add(neighbours + vertex * words, model->neighbours[at]);
            gsel_components_join(leaders, vertex, model->neighbours[at]);
        }
    int taken = gsel_eliminate(neighbours, p, NULL, buckets, scratch);
    for (int vertex = 0; vertex < p; vertex++)
        untaken[gsel_components_find(leaders, vertex)]++;
    for (int i = 0; i < taken; i++)
        untaken[gsel_components_find(leaders, buckets[i].vertex)]--;
    for (int vertex = 0; vertex < p; vertex++)
        left[vertex] = untaken[gsel_components_find(leaders, vertex)] > 0;
    return taken;
}

void gsel_ising_draw_exact(const gsel_ising_model *model, gsel_ising_rows rows, bool *left,
                           gsel_arena *arena)
{
    gsel_bucket *buckets = GSEL_NEW(arena, gsel_bucket, model->p);
    double **tables = GSEL_NEW(arena, double *, model->p);
    int taken = plan(model, buckets, left, arena);
    for (int i = 0; i < taken; i++)
        if (!left[buckets[i].vertex])
            tables[i] = GSEL_NEW(arena, double, (size_t)2 << buckets[i].width);
    if (arena->failed)
        return;
    for (int i = 0; i < taken; i++)
        if (tables[i])
            fill_cells(model, &buckets[i], tables[i]);
    for (int i = 0; i < taken; i++)
        if (tables[i])
            sum_out(buckets, i, tables);
    for (int i = taken - 1; i >= 0; i--)
        if (tables[i])
            draw_column(&buckets[i], tables[i], rows);
}
