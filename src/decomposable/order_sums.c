#include "decomposable/order_sums.h"

#include "numeric/elementary.h"

/* Tuning. Sinks that are less likely than this, in logarithms, are left out of H and k. */
static const double LEAST_LOG_CHANCE = -5;

double gsel_order_sums_bytes(int nodes)
{
    return ldexp(sizeof(double) * (nodes / 2.0 + 3), nodes);
}

gsel_order_sums gsel_order_sums_new(int nodes, gsel_arena *arena)
{
    size_t sets = (size_t)1 << nodes;
    return (gsel_order_sums){nodes, .scores = GSEL_NEW(arena, double, sets),
                             .families = GSEL_NEW(arena, double, (nodes * sets / 2)),
                             .graphs = GSEL_NEW(arena, double, sets),
                             .sinks = GSEL_NEW(arena, double, sets)};
}

static void score_sets(const gsel_order_sums *sums, const gsel_set_scores *scores)
{
    const gsel_reduced_data *columns = scores->score->columns;
    unsigned constants = 0;
    for (int v = 0; v < columns->responses; v++)
        constants |= (unsigned)gsel_response_is_constant(columns, v) << v;
    for (unsigned set = 1; set < 1u << columns->responses; set++)
        sums->scores[set] = set & constants ? -INFINITY : gsel_set_score_afresh(scores, set);
}

static double add_logs(double a, double b)
{
    double larger = GSEL_MAX(a, b), gap = GSEL_MIN(a, b) - larger;
    return gap > GSEL_LOST_LOG ? larger + gsel_quick_log(1 + gsel_quick_exp(gap)) : larger;
}

/* (24), by adding along one bit at a time. Scores are taken against that of no parents. */
static void sum_families(const gsel_order_sums *sums, int node)
{
    const double *scores = sums->scores;
    unsigned own = 1u << node, count = 1u << (sums->nodes - 1);
    for (unsigned set = 1; set < 2 * count; set++) {
        if (set & own)
            continue;
        double gain = scores[set | own] - scores[set] - scores[own];
        *gsel_family_sum(sums, node, set) = gsel_family_is_summed(sums, node, set)
                                                ? gain + __builtin_popcount(set) * sums->log_odds
                                                : -INFINITY;
    }
    double *all = gsel_family_sum(sums, node, 0);
    for (unsigned bit = 1; bit < count; bit *= 2)
        for (unsigned set = bit; set < count; set = (set + 1) | bit)
            all[set] = add_logs(all[set], all[set ^ bit]);
}

/* (25) */
static void sum_graphs(const gsel_order_sums *sums, unsigned set)
{
    int members[GSEL_MOST_SUMMED_NODES], count = gsel_append_members(set, 0, members, 0);
    double logs[GSEL_MOST_SUMMED_NODES], largest = -INFINITY;
    for (int i = 0; i < count; i++) {
        logs[i] = gsel_sink_sum(sums, members[i], set);
        largest = GSEL_MAX(largest, logs[i]);
    }
    double total = 0, weights[GSEL_MOST_SUMMED_NODES], with_others[GSEL_MOST_SUMMED_NODES];
    int likely = 0;
    for (int i = 0; i < count; i++) {
        double gap = logs[i] - largest, weight = gap > GSEL_LOST_LOG ? gsel_quick_exp(gap) : 0;
        total += weight;
        members[likely] = members[i];
        weights[likely] = with_others[likely] = weight;
        likely += gap > LEAST_LOG_CHANCE;
    }
    for (int i = 0; i < likely; i++)
        for (int j = 0; j < i; j++) {
            unsigned rest = set & ~(1u << members[i] | 1u << members[j]);
            double gap = sums->graphs[rest] + *gsel_family_sum(sums, members[i], rest) +
                         *gsel_family_sum(sums, members[j], rest) - largest;
            double both = gap > LEAST_LOG_CHANCE ? gsel_quick_exp(GSEL_MIN(gap, 0)) : 0;
            with_others[i] += both;
            with_others[j] += both;
        }
    double graphs = 0;
    for (int i = 0; i < likely; i++)
        graphs += weights[i] * weights[i] / with_others[i];
    sums->graphs[set] = largest + gsel_quick_log(graphs);
    sums->sinks[set] = total / graphs;
}

void gsel_order_sums_fill(gsel_order_sums *sums, const gsel_set_scores *scores, double log_odds)
{
    sums->log_odds = log_odds;
    score_sets(sums, scores);
    for (int node = 0; node < sums->nodes; node++)
        sum_families(sums, node);
    for (unsigned set = 1; set < 1u << sums->nodes; set++)
        sum_graphs(sums, set);
}
