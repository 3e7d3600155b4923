#include "mcmc/draws.h"

#include <string.h>

#include "base/numeric.h"
#include "mcmc/intervals.h"

enum { MOST_DRAWS = 1024, BASE_BYTES = 6 << 20, BYTES_PER_VARIABLE = 80 << 10 };
static const uint32_t NEW_DRAW = UINT32_MAX;

/* Stored, `key` is pair * q + group, or NEW_DRAW. Once sorted by pair, it is draw * q + group. */
typedef struct entry {
    uint32_t key;
    float weight;
} entry;

typedef struct gsel_draw_store {
    uint32_t used, draws;
    uint32_t thinning; /* draw i was made at sweep i << thinning */
    entry entries[];
} store;

static store *store_of(const gsel_draws *draws, size_t chain_block, int place)
{
    return (store *)((char *)gsel_state_item(&draws->stores, chain_block) +
                     place * draws->store_size);
}

static int sides_of(const gsel_draws *draws)
{
    return draws->nodes_per_block ? 2 : 1;
}

static int stores_per_block(const gsel_draws *draws)
{
    return GSEL_MAX(draws->nodes_per_block, 1);
}

static store *store_of_node(const gsel_draws *draws, int node, int chain)
{
    int nodes = draws->nodes_per_block;
    return nodes ? store_of(draws, (size_t)(node / nodes) * draws->chains + chain, node % nodes)
                 : store_of(draws, chain, 0);
}

gsel_draws gsel_draws_new(gsel_sampler *sampler, int nodes_per_block, gsel_arena *arena)
{
    const gsel_job *job = sampler->job;
    int p = job->data->shape.p, q = job->data->shape.q;
    gsel_draws draws = {&job->team, &job->data->grouping, p,
                        q,          sampler->chains,      .nodes_per_block = nodes_per_block};
    if (!job->wants_weights)
        return draws;
    draws.keeps_graphs = job->wants_posterior;
    size_t stores = (size_t)sampler->chains * sampler->blocks * stores_per_block(&draws);
    size_t share = (BASE_BYTES + (size_t)p * BYTES_PER_VARIABLE) / sizeof(entry) / stores;
    size_t fullest = 1 + q * (nodes_per_block ? (size_t)p - 1 : gsel_pairs(p));
    draws.capacity = GSEL_MAX(fullest, GSEL_MIN(MOST_DRAWS * fullest, share));
    draws.store_size = sizeof(store) + (draws.capacity + fullest) * sizeof(entry);
    draws.stores = gsel_sampler_add_state(sampler, stores_per_block(&draws) * draws.store_size,
                                          GSEL_PER_BLOCK, arena);
    return draws;
}

static void drop_odd_draws(store *kept)
{
    uint32_t used = 0;
    bool keep = false;
    for (uint32_t i = 0; i < kept->used; i++) {
        keep ^= kept->entries[i].key == NEW_DRAW;
        if (keep)
            kept->entries[used++] = kept->entries[i];
    }
    kept->used = used;
    kept->draws = (kept->draws + 1) / 2;
    kept->thinning++;
}

gsel_draw *gsel_draws_begin(const gsel_draws *draws, const gsel_step *step, int place)
{
    if (draws->capacity == 0 || step->phase < GSEL_KEPT)
        return NULL;
    store *kept = store_of(draws, step->chain_block, place);
    if (step->sweep == 0) /* an escalated run gets here twice */
        *kept = (store){0};
    while (step->sweep == (int64_t)kept->draws << kept->thinning) {
        if (kept->used <= draws->capacity && kept->draws < MOST_DRAWS) {
            kept->entries[kept->used++] = (entry){.key = NEW_DRAW};
            kept->draws++;
            return kept;
        }
        drop_odd_draws(kept);
    }
    return NULL;
}

void gsel_draws_add(const gsel_draws *draws, gsel_draw *draw, int group, size_t pair, float weight)
{
    draw->entries[draw->used++] = (entry){(uint32_t)(pair * draws->q + group), weight};
}

/* The draws sorted by pair. The stores that draw a pair may have thinned differently; only the
 * sweeps that all of them kept are used, so that every draw counts the same. */
typedef struct by_pair {
    uint8_t *thinning;
    uint32_t *total; /* draws of each pair, zero or not */
    size_t *ends;
    entry *entries;
} by_pair;

static void find_common_sweeps(const gsel_draws *draws, by_pair *sorted)
{
    size_t pair = 0;
    for (int a = 0; a < draws->p; a++) {
        for (int b = a + 1; b < draws->p; b++, pair++) {
            const store *sparsest = NULL;
            for (int i = 0; i < sides_of(draws) * draws->chains; i++) {
                const store *kept =
                    store_of_node(draws, i < draws->chains ? a : b, i % draws->chains);
                if (!sparsest || kept->thinning > sparsest->thinning)
                    sparsest = kept;
            }
            sorted->thinning[pair] = (uint8_t)sparsest->thinning;
            sorted->total[pair] = sparsest->draws * sides_of(draws) * draws->chains;
        }
    }
}

/* Advances each pair's end past its entries, and copies them if there is room for them yet. */
static void deal_entries(const gsel_draws *draws, by_pair *sorted)
{
    uint32_t q = draws->q, serial = 0;
    int places = stores_per_block(draws);
    for (size_t i = 0; i < draws->stores.items * places; i++) {
        const store *kept = store_of(draws, i / places, (int)(i % places));
        uint64_t sweep = 0, number = 0;
        for (const entry *next = kept->entries; next < kept->entries + kept->used; next++) {
            if (next->key == NEW_DRAW) {
                sweep = number++ << kept->thinning;
                serial++;
                continue;
            }
            uint32_t pair = next->key / q;
            if (sweep & ((UINT64_C(1) << sorted->thinning[pair]) - 1))
                continue;
            if (sorted->entries)
                sorted->entries[sorted->ends[pair]] =
                    (entry){serial * q + next->key % q, next->weight};
            sorted->ends[pair]++;
        }
    }
}

static by_pair sort_by_pair(const gsel_draws *draws, gsel_arena *arena)
{
    size_t pairs = gsel_pairs(draws->p), total = 0;
    by_pair sorted = {.thinning = GSEL_NEW(arena, uint8_t, pairs),
                      .total = GSEL_NEW(arena, uint32_t, pairs),
                      .ends = GSEL_NEW(arena, size_t, pairs)};
    if (arena->failed)
        return sorted;
    find_common_sweeps(draws, &sorted);
    deal_entries(draws, &sorted);
    for (size_t pair = 0; pair < pairs; pair++) {
        size_t count = sorted.ends[pair];
        sorted.ends[pair] = total;
        total += count;
    }
    sorted.entries = GSEL_NEW(arena, entry, total);
    if (sorted.entries)
        deal_entries(draws, &sorted);
    return sorted;
}

/* One pair's draws with any nonzero weight. Column q stays zero. */
typedef struct table {
    float *columns, *scratch; /* [q + 1][height], [height] */
    size_t height, rows, total;
} table;

static void fill_table(table *weights, const entry *first, const entry *end, uint32_t q)
{
    for (uint32_t group = 0; group < q; group++)
        memset(weights->columns + group * weights->height, 0, weights->rows * sizeof(float));
    weights->rows = 0;
    for (const entry *next = first; next < end; next++) {
        weights->rows += next == first || next->key / q != next[-1].key / q;
        weights->columns[next->key % q * weights->height + weights->rows - 1] = next->weight;
    }
}

/* The lower and upper fields follow `mean` in gsel_field. */
static void write_interval(gsel_interval interval, gsel_field mean, size_t index,
                           gsel_estimate *estimate)
{
    estimate->fields[mean][index] = interval.mean;
    estimate->fields[mean + 1][index] = interval.lower;
    estimate->fields[mean + 2][index] = interval.upper;
}

/* Returns the share of draws in which the columns differ. */
static double report_contrast(const table *weights, int plus, int minus, gsel_field mean,
                              size_t index, gsel_estimate *estimate)
{
    const float *first = weights->columns + plus * weights->height;
    const float *second = weights->columns + minus * weights->height;
    size_t count = 0;
    for (size_t row = 0; row < weights->rows; row++) {
        weights->scratch[count] = first[row] - second[row];
        count += first[row] != second[row];
    }
    write_interval(gsel_interval_of(weights->scratch, count, weights->total), mean, index,
                   estimate);
    if (mean == GSEL_DIFFERENCE_ESTIMATE && estimate->fields[GSEL_CONDITIONAL_ESTIMATE] &&
        count >= GSEL_FEWEST_INTERVAL_DRAWS)
        write_interval(gsel_interval_of(weights->scratch, count, count), GSEL_CONDITIONAL_ESTIMATE,
                       index, estimate);
    return (double)count / (double)weights->total;
}

static void report_pair(const table *weights, size_t pair, gsel_estimate *estimate)
{
    int q = estimate->shape.q;
    size_t pairs = gsel_pairs(estimate->shape.p), index = pair;
    double *probability = estimate->fields[GSEL_DIFFERENCE_PROBABILITY];
    for (int x = 0; x < q; x++) {
        report_contrast(weights, x, q, GSEL_EDGE_ESTIMATE, x * pairs + pair, estimate);
        for (int h = x + 1; h < q; h++, index += pairs) {
            double share =
                report_contrast(weights, x, h, GSEL_DIFFERENCE_ESTIMATE, index, estimate);
            if (probability)
                probability[index] = share;
        }
    }
}

static bool differ_only_in(const gsel_grouping *grouping, int factor, int x, int h)
{
    for (int other = 0; other < grouping->factors; other++)
        if ((grouping->levels[other][x] != grouping->levels[other][h]) != (other == factor))
            return false;
    return true;
}

/* The share of draws in which two groups that differ only in the factor have different weights; NaN
 * if there are no such groups. */
static double factor_share(const table *weights, const gsel_grouping *grouping, int factor, int q)
{
    float *depends = memset(weights->scratch, 0, weights->rows * sizeof(float));
    double count = NAN;
    for (int x = 0; x < q; x++)
        for (int h = x + 1; h < q; h++) {
            if (!differ_only_in(grouping, factor, x, h))
                continue;
            const float *first = weights->columns + x * weights->height;
            const float *second = weights->columns + h * weights->height;
            for (size_t row = 0; row < weights->rows; row++)
                depends[row] += (float)(first[row] != second[row]);
            count = 0;
        }
    for (size_t row = 0; row < weights->rows; row++)
        count += depends[row] > 0;
    return count / (double)weights->total;
}

typedef struct reporting {
    const gsel_grouping *grouping;
    const by_pair *sorted;
    table *tables; /* one per thread */
    gsel_estimate *estimate;
} reporting;

static void report_if_drawn(void *context, size_t pair, int thread)
{
    const reporting *work = context;
    const by_pair *sorted = work->sorted;
    size_t start = pair > 0 ? sorted->ends[pair - 1] : 0;
    if (start == sorted->ends[pair] && work->estimate->factors == 0)
        return;
    table *weights = &work->tables[thread];
    fill_table(weights, sorted->entries + start, sorted->entries + sorted->ends[pair],
               work->estimate->shape.q);
    weights->total = sorted->total[pair];
    gsel_estimate *estimate = work->estimate;
    if (weights->rows > 0)
        report_pair(weights, pair, estimate);
    for (int factor = 0; factor < estimate->factors; factor++)
        estimate->fields[GSEL_FACTOR_PROBABILITY][factor * gsel_pairs(estimate->shape.p) + pair] =
            factor_share(weights, work->grouping, factor, estimate->shape.q);
}

static table *new_tables(const gsel_draws *draws, gsel_arena *arena)
{
    size_t height = (size_t)MOST_DRAWS * sides_of(draws) * draws->chains;
    table *tables = GSEL_NEW(arena, table, draws->team->threads);
    for (int thread = 0; tables && thread < draws->team->threads; thread++)
        tables[thread] = (table){.columns = GSEL_NEW(arena, float, (draws->q + 1) * height),
                                 .scratch = GSEL_NEW(arena, float, height),
                                 .height = height};
    return tables;
}

/* Whole graphs, from every chain at sweeps that all stores kept: sweep i << thinning, for i below
 * `per_chain`. Where both ends draw a weight, the graphs take it from each end in turn. */
typedef struct graph_plan {
    uint32_t thinning, per_chain;
} graph_plan;

static graph_plan plan_graphs(const gsel_draws *draws)
{
    graph_plan plan = {0, UINT32_MAX};
    for (int node = 0; node < draws->p; node++)
        for (int chain = 0; chain < draws->chains; chain++) {
            const store *kept = store_of_node(draws, node, chain);
            if (kept->thinning >= plan.thinning)
                plan = (graph_plan){kept->thinning, kept->draws};
        }
    while (plan.per_chain > 1 && plan.per_chain * draws->chains > MOST_DRAWS)
        plan = (graph_plan){plan.thinning + 1, (plan.per_chain + 1) / 2};
    return plan;
}

/* Advances each graph's end past one store's weights, and copies them if there is room yet. */
static void deal_store(const gsel_draws *draws, graph_plan plan, int node, int chain,
                       gsel_graph_draws *graphs)
{
    const store *kept = store_of_node(draws, node, chain);
    const entry *next = kept->entries, *end = next + kept->used;
    uint32_t q = draws->q, skipped = plan.thinning - kept->thinning;
    /* From this key on, the node is the first of the pair. */
    size_t first_own = (gsel_pairs(draws->p) - gsel_pairs(draws->p - node)) * q;
    for (uint64_t number = 0; next < end; number++) {
        uint64_t place = number >> skipped;
        bool wanted = place << skipped == number && place < plan.per_chain;
        size_t graph = (size_t)chain * plan.per_chain + place;
        for (next++; next < end && next->key != NEW_DRAW; next++) {
            if (!wanted || (draws->nodes_per_block && (next->key >= first_own) == graph % 2))
                continue;
            if (graphs->weights)
                graphs->weights[graphs->starts[graph + 1]] =
                    (gsel_drawn_weight){next->key / q, next->key % q, next->weight};
            graphs->starts[graph + 1]++;
        }
    }
}

static void deal_stores(const gsel_draws *draws, graph_plan plan, gsel_graph_draws *graphs)
{
    for (int node = 0; node < (draws->nodes_per_block ? draws->p : 1); node++)
        for (int chain = 0; chain < draws->chains; chain++)
            deal_store(draws, plan, node, chain, graphs);
}

static gsel_graph_draws gather_graphs(const gsel_draws *draws, gsel_arena *arena)
{
    graph_plan plan = plan_graphs(draws);
    size_t count = (size_t)plan.per_chain * draws->chains, total = 0;
    gsel_graph_draws graphs = {count, .starts = GSEL_NEW(arena, size_t, count + 1)};
    if (arena->failed)
        return graphs;
    deal_stores(draws, plan, &graphs);
    for (size_t graph = 1; graph <= count; graph++) {
        size_t weights = graphs.starts[graph];
        graphs.starts[graph] = total;
        total += weights;
    }
    graphs.weights = GSEL_NEW(arena, gsel_drawn_weight, total);
    if (graphs.weights)
        deal_stores(draws, plan, &graphs);
    return graphs;
}

gsel_status gsel_draws_report(const gsel_draws *draws, gsel_estimate *estimate, gsel_error *err)
{
    if (draws->capacity == 0)
        return GSEL_OK;
    bool tests_differences = draws->q > 1 && draws->allows_ties;
    for (int offset = 0; offset < 3; offset++) {
        gsel_estimate_add(estimate, GSEL_EDGE_ESTIMATE + offset);
        if (draws->q > 1)
            gsel_estimate_add(estimate, GSEL_DIFFERENCE_ESTIMATE + offset);
        if (tests_differences)
            gsel_estimate_add_absent(estimate, GSEL_CONDITIONAL_ESTIMATE + offset);
    }
    if (tests_differences)
        gsel_estimate_add(estimate, GSEL_DIFFERENCE_PROBABILITY);
    else if (draws->q > 1)
        gsel_estimate_note(estimate, "This model never lets two groups share a weight, so it gives "
                                     "intervals for differences but no test; the default does.");

    if (tests_differences && draws->grouping->factors > 1) {
        estimate->factors = draws->grouping->factors;
        gsel_estimate_add(estimate, GSEL_FACTOR_PROBABILITY);
    }

    if (draws->keeps_graphs)
        estimate->draws = gather_graphs(draws, &estimate->arena);

    gsel_arena arena = {0};
    by_pair sorted = sort_by_pair(draws, &arena);
    reporting work = {draws->grouping, &sorted, new_tables(draws, &arena), estimate};
    gsel_status status = gsel_arena_check(arena.failed ? &arena : &estimate->arena, err);
    if (status == GSEL_OK)
        gsel_team_for(draws->team, gsel_pairs(draws->p), report_if_drawn, &work);
    gsel_arena_free(&arena);
    if (status == GSEL_OK && tests_differences)
        status = gsel_select_discoveries(estimate, GSEL_DIFFERENCE_PROBABILITY,
                                         GSEL_DIFFERENCE_SELECTED, err);
    if (status == GSEL_OK && estimate->factors > 0)
        status =
            gsel_select_discoveries(estimate, GSEL_FACTOR_PROBABILITY, GSEL_FACTOR_SELECTED, err);
    return status;
}
