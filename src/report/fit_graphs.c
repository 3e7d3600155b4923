#include "report/fit_graphs.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "evidence/verdict.h"
#include "mcmc/stopping.h"
#include "report/view.h"

enum { EDGES_SHOWN = 16, DIFFERENCES_SHOWN = 15, LINKS_SHOWN = 15, UNSETTLED_SHOWN = 10 };
enum { COMPARISONS_SHOWN = 15, CANDIDATES_SHOWN = 5, MAX_SHOWN = 16 };
static const double SIGNIFICANT = 0.05;

/* The highest-scoring positions offered so far, best first; of equals, the earlier. */
typedef struct leaders {
    size_t room, count, offered;
    size_t positions[MAX_SHOWN];
    double scores[MAX_SHOWN];
} leaders;

static void offer(leaders *best, size_t position, double score)
{
    best->offered++;
    size_t place = best->count;
    best->count = GSEL_MIN(best->count + 1, best->room);
    for (; place > 0 && score > best->scores[place - 1]; place--)
        if (place < best->room) {
            best->positions[place] = best->positions[place - 1];
            best->scores[place] = best->scores[place - 1];
        }
    if (place < best->room) {
        best->positions[place] = position;
        best->scores[place] = score;
    }
}

static void write_interval(gsel_page *page, double lower, double upper)
{
    gsel_table_figure(&page->table,
                      isnan(lower) ? "" : gsel_page_text(page, "%.2f to %.2f", lower, upper));
}

static void explain_verdicts(gsel_page *page, const gsel_view *view)
{
    if (gsel_view_has(view, GSEL_EDGE_BAYES_FACTOR))
        gsel_page_say(page,
                      "Edges have a probability above 0.5. A pair is present if that is %g or more "
                      "and its group's own rows support it. It is absent if that is %g or less and "
                      "those rows exclude even a small weight, which takes several hundred rows.",
                      GSEL_DECISIVE, 1 - GSEL_DECISIVE);
    else
        gsel_page_say(page,
                      "Edges have a probability above 0.5. This file has no Bayes factors, so a "
                      "pair is present from %g up and absent from %g down, even where the rows are "
                      "too few to tell. Fit the data again for verdicts that rest on evidence.",
                      GSEL_DECISIVE, 1 - GSEL_DECISIVE);
}

static void write_counts(gsel_page *page, const gsel_fit_record *fit, const gsel_view *view)
{
    gsel_table *table = &page->table;
    bool judged = gsel_view_has(view, GSEL_EDGE_PROBABILITY);
    size_t pairs = gsel_pairs(view->shape.p);
    gsel_table_header(table,
                      judged ? "group,rows,edges,present,undecided,absent" : "group,rows,edges");
    for (int x = 0; x < view->shape.q; x++) {
        size_t selected = 0, verdicts[GSEL_NO_VERDICT + 1] = {0};
        for (size_t i = x * pairs; i < (x + 1) * pairs; i++) {
            selected += gsel_view_flag(view, GSEL_EDGE_SELECTED, i);
            verdicts[gsel_verdict_of(view->estimate, i)]++;
        }
        gsel_table_text(table, view->group_names[x]);
        gsel_table_number(table, fit->group_rows[x], 0);
        gsel_table_number(table, selected, 0);
        for (int verdict = 0; judged && verdict < GSEL_NO_VERDICT; verdict++)
            gsel_table_number(table, verdicts[verdict], 0);
        gsel_table_end_row(table);
    }
    gsel_page_end_table(page);
    if (judged)
        explain_verdicts(page, view);
}

/* The weight's size, or failing that whatever the method ranks pairs by. */
static double strength(const gsel_view *view, size_t index)
{
    static const gsel_field measures[] = {GSEL_EDGE_ESTIMATE, GSEL_EDGE_PROBABILITY,
                                          GSEL_EDGE_SCORE};
    for (size_t i = 0; i < GSEL_COUNT(measures); i++)
        if (gsel_view_has(view, measures[i]))
            return fabs(gsel_view_value(view, measures[i], index));
    return 0;
}

static void write_edge(gsel_page *page, const gsel_view *view, size_t index)
{
    static const char *const arrows[] = {"<-", "either way", "->"};
    gsel_table *table = &page->table;
    size_t pairs = gsel_pairs(view->shape.p);
    double probability = gsel_view_value(view, GSEL_EDGE_PROBABILITY, index);
    gsel_table_text(table, view->group_names[index / pairs]);
    gsel_view_name(view, GSEL_AXIS_PAIR, index % pairs, table);
    if (gsel_view_has(view, GSEL_DIRECTION_FORWARD))
        gsel_table_text(table, arrows[1 + gsel_view_direction(view, index % pairs)]);
    if (gsel_view_has(view, GSEL_EDGE_ESTIMATE))
        gsel_table_number(table, gsel_view_value(view, GSEL_EDGE_ESTIMATE, index), 2);
    if (gsel_view_has(view, GSEL_EDGE_LOWER))
        write_interval(page, gsel_view_value(view, GSEL_EDGE_LOWER, index),
                       gsel_view_value(view, GSEL_EDGE_UPPER, index));
    if (gsel_view_has(view, GSEL_EDGE_PROBABILITY)) {
        gsel_table_number(table, probability, 3);
        gsel_table_text(table, gsel_verdict_name(gsel_verdict_of(view->estimate, index)));
    }
    gsel_table_end_row(table);
}

/* The same number from each group, so that one group's large weights do not hide the rest. */
static void write_strongest(gsel_page *page, const gsel_fit_record *fit, const gsel_view *view)
{
    gsel_page_heading(page, "Strongest edges");
    gsel_table_header(
        &page->table,
        gsel_page_text(page, "group,from,to%s%s%s%s",
                       gsel_view_has(view, GSEL_DIRECTION_FORWARD) ? ",direction" : "",
                       gsel_view_has(view, GSEL_EDGE_ESTIMATE) ? ",weight" : "",
                       gsel_view_has(view, GSEL_EDGE_LOWER) ? ",95% interval" : "",
                       gsel_view_has(view, GSEL_EDGE_PROBABILITY) ? ",probability,verdict" : ""));
    size_t pairs = gsel_pairs(view->shape.p), hidden = 0;
    for (int x = 0; x < view->shape.q; x++) {
        leaders best = {.room = GSEL_MAX(EDGES_SHOWN / view->shape.q, 1)};
        for (size_t i = x * pairs; i < (x + 1) * pairs; i++)
            if (gsel_view_flag(view, GSEL_EDGE_SELECTED, i))
                offer(&best, i, strength(view, i));
        for (size_t i = 0; i < best.count; i++)
            write_edge(page, view, best.positions[i]);
        hidden += best.offered - best.count;
    }
    gsel_page_end_table(page);
    if (gsel_view_has(view, GSEL_EDGE_ESTIMATE))
        gsel_page_say(page, "A weight is %s.", fit->weight_scale);
    if (hidden > 0)
        gsel_page_say(page, "The edges table has %zu more.", hidden);
}

static void explain_empty(gsel_page *page, const gsel_view *view)
{
    size_t pairs = gsel_pairs(view->shape.p), undecided = 0;
    if (pairs == 0 || !gsel_view_has(view, GSEL_EDGE_PROBABILITY)) {
        gsel_page_say(
            page, "The graph is empty: no edge was selected. This method gives no probabilities, "
                  "so it cannot tell independent variables from too few rows.");
        return;
    }
    leaders best = {.room = 1};
    for (size_t i = 0; i < view->shape.q * pairs; i++) {
        double probability = gsel_view_value(view, GSEL_EDGE_PROBABILITY, i);
        offer(&best, i, probability);
        undecided += gsel_verdict_of(view->estimate, i) == GSEL_UNDECIDED;
    }
    int ends[2];
    gsel_pair_ends(view->shape.p, best.positions[0] % pairs, ends);
    gsel_page_say(page,
                  "The graph is empty: no edge has a probability above 0.5. The nearest is %s with "
                  "%s, at %.3f.",
                  view->names[ends[0]], view->names[ends[1]], best.scores[0]);
    if (undecided > 0)
        gsel_page_say(page,
                      "With %zu of %zu pairs undecided, %zu rows are too few to show that the "
                      "variables are independent.",
                      undecided, best.offered, view->shape.n);
    else
        gsel_page_say(
            page, "Every pair is probably absent, though %zu rows cannot rule out weak dependence.",
            view->shape.n);
}

void gsel_describe_edges(gsel_page *page, const gsel_fit_record *fit)
{
    gsel_view view = gsel_view_of_fit(fit);
    gsel_page_heading(page, "Graphs");
    write_counts(page, fit, &view);
    for (size_t i = 0; i < view.shape.q * gsel_pairs(view.shape.p); i++)
        if (gsel_view_flag(&view, GSEL_EDGE_SELECTED, i)) {
            write_strongest(page, fit, &view);
            return;
        }
    explain_empty(page, &view);
}

static void write_comparison(gsel_page *page, const gsel_view *view, size_t group_pair)
{
    const double *p_values =
        view->estimate->fields[GSEL_COMPARISON_P_VALUE] + group_pair * GSEL_TESTS;
    double excess = gsel_view_value(view, GSEL_COMPARISON_STATISTIC,
                                    group_pair * GSEL_TESTS + GSEL_STRENGTH_TEST);
    int groups[2];
    gsel_pair_ends(view->shape.q, group_pair, groups);
    gsel_view_name(view, GSEL_AXIS_GROUP_PAIR, group_pair, &page->table);
    for (int test = 0; test < GSEL_TESTS; test++)
        gsel_table_number(&page->table, p_values[test], 3);
    gsel_table_text(&page->table, p_values[GSEL_STRENGTH_TEST] <= SIGNIFICANT
                                      ? view->group_names[groups[excess < 0]]
                                      : "");
    gsel_table_end_row(&page->table);
}

void gsel_describe_comparisons(gsel_page *page, const gsel_fit_record *fit)
{
    const double *p_values = fit->estimate.fields[GSEL_COMPARISON_P_VALUE];
    if (!p_values)
        return;
    gsel_view view = gsel_view_of_fit(fit);
    size_t group_pairs = gsel_pairs(view.shape.q);
    leaders best = {.room = COMPARISONS_SHOWN};
    for (size_t i = 0; i < group_pairs; i++, p_values += GSEL_TESTS)
        if (!isnan(*p_values))
            offer(&best, i, -fmin(p_values[GSEL_STRUCTURE_TEST], p_values[GSEL_STRENGTH_TEST]));

    gsel_page_heading(page, "Overall tests");
    if (best.count > 0) {
        gsel_table_header(&page->table, "group a,group b,structure,strength,stronger");
        for (size_t i = 0; i < best.count; i++)
            write_comparison(page, &view, best.positions[i]);
        gsel_page_end_table(page);
        gsel_page_say(page,
                      "These are p-values, from up to 999 permutations, against equal weights: for "
                      "a difference "
                      "anywhere in the structure, and for one in total strength.%s",
                      group_pairs > 1 ? " They are not adjusted for the number of groups." : "");
    }
    if (best.offered > best.count)
        gsel_page_say(page, "The comparisons table has %zu more.", best.offered - best.count);
    if (best.offered < group_pairs)
        gsel_page_say(page, "A group of fewer than five rows or subjects cannot be tested.");
}

/* Given that the weights differ, where the file has that. */
static void write_differences(gsel_page *page, const gsel_view *view, const leaders *best)
{
    gsel_table *table = &page->table;
    size_t pairs = gsel_pairs(view->shape.p);
    bool conditional = gsel_view_has(view, GSEL_CONDITIONAL_ESTIMATE);
    gsel_field mean = conditional ? GSEL_CONDITIONAL_ESTIMATE : GSEL_DIFFERENCE_ESTIMATE;
    gsel_field lower = conditional ? GSEL_CONDITIONAL_LOWER : GSEL_DIFFERENCE_LOWER;
    gsel_field upper = conditional ? GSEL_CONDITIONAL_UPPER : GSEL_DIFFERENCE_UPPER;
    gsel_table_header(table, "from,to,group a,group b,a minus b,95% interval,probability");
    for (size_t i = 0; i < best->count; i++) {
        size_t index = best->positions[i];
        gsel_view_name(view, GSEL_AXIS_PAIR, index % pairs, table);
        gsel_view_name(view, GSEL_AXIS_GROUP_PAIR, index / pairs, table);
        gsel_table_number(table, gsel_view_value(view, mean, index), 2);
        write_interval(page, gsel_view_value(view, lower, index),
                       gsel_view_value(view, upper, index));
        gsel_table_number(table, gsel_view_value(view, GSEL_DIFFERENCE_PROBABILITY, index), 3);
        gsel_table_end_row(table);
    }
    gsel_page_end_table(page);
    if (conditional)
        gsel_page_say(page, "The probability is that the two weights differ. The estimate and its "
                            "interval assume that they do.");
}

static void write_candidates(gsel_page *page, const gsel_view *view, size_t count)
{
    leaders best = {.room = CANDIDATES_SHOWN};
    for (size_t i = 0; i < count; i++)
        if (!isnan(gsel_view_value(view, GSEL_CONDITIONAL_ESTIMATE, i)))
            offer(&best, i, gsel_view_value(view, GSEL_DIFFERENCE_PROBABILITY, i));
    if (best.count == 0)
        return;
    gsel_page_say(page, "These come nearest, though none is selected:");
    write_differences(page, view, &best);
}

void gsel_describe_differences(gsel_page *page, const gsel_fit_record *fit)
{
    gsel_view view = gsel_view_of_fit(fit);
    if (view.shape.q < 2 || !gsel_view_has(&view, GSEL_DIFFERENCE_SELECTED))
        return;
    bool judged = gsel_view_has(&view, GSEL_DIFFERENCE_PROBABILITY);
    size_t count = gsel_pairs(view.shape.q) * gsel_pairs(view.shape.p);
    leaders best = {.room = DIFFERENCES_SHOWN};
    for (size_t i = 0; i < count; i++)
        if (gsel_view_flag(&view, GSEL_DIFFERENCE_SELECTED, i))
            offer(&best, i,
                  fabs(gsel_view_value(
                      &view, judged ? GSEL_DIFFERENCE_PROBABILITY : GSEL_DIFFERENCE_ESTIMATE, i)));

    gsel_page_heading(page, "Differences between groups");
    gsel_page_say(page, "%zu of %zu comparisons of weights show a difference%s.", best.offered,
                  count, judged ? ", at a false discovery rate of 5%" : "");
    if (best.offered == 0) {
        gsel_page_say(page, "That does not prove the groups equal: a difference may be too small "
                            "for these rows to show.");
        write_candidates(page, &view, count);
        return;
    }
    write_differences(page, &view, &best);
    if (best.offered > best.count)
        gsel_page_say(page, "The differences table has %zu more.", best.offered - best.count);
}

void gsel_describe_links(gsel_page *page, const gsel_fit_record *fit)
{
    gsel_view view = gsel_view_of_fit(fit);
    if (view.shape.q < 2 || !gsel_view_has(&view, GSEL_LINK_PROBABILITY))
        return;
    leaders best = {.room = LINKS_SHOWN};
    for (size_t i = 0; i < gsel_pairs(view.shape.q); i++)
        offer(&best, i, gsel_view_value(&view, GSEL_LINK_PROBABILITY, i));

    gsel_page_heading(page, "Links between groups");
    gsel_table_header(&page->table, "group a,group b,probability,prior");
    for (size_t i = 0; i < best.count; i++) {
        gsel_view_name(&view, GSEL_AXIS_GROUP_PAIR, best.positions[i], &page->table);
        gsel_table_number(&page->table, best.scores[i], 3);
        gsel_table_number(&page->table, gsel_view_value(&view, GSEL_LINK_PRIOR, best.positions[i]),
                          3);
        gsel_table_end_row(&page->table);
    }
    gsel_page_end_table(page);
    gsel_page_say(
        page,
        "Linked groups tend to have the same edges. A probability near its prior says little.");
    if (best.offered > best.count)
        gsel_page_say(page, "The links table has %zu more.", best.offered - best.count);
}

static gsel_limits limits_of(const gsel_estimate *estimate, size_t edge)
{
    return gsel_probability_limits(estimate->fields[GSEL_EDGE_PROBABILITY][edge],
                                   estimate->fields[GSEL_EDGE_MCSE][edge]);
}

/* Whether the edge's verdict or its selection differs between the limits of its probability. */
static bool could_change(const gsel_estimate *estimate, size_t edge)
{
    gsel_limits limits = limits_of(estimate, edge);
    return (limits.lower > 0.5) != (limits.upper > 0.5) ||
           gsel_verdict_at(estimate, edge, limits.lower) !=
               gsel_verdict_at(estimate, edge, limits.upper);
}

static void write_unsettled(gsel_page *page, const gsel_view *view, const leaders *worst)
{
    gsel_table *table = &page->table;
    size_t pairs = gsel_pairs(view->shape.p);
    gsel_table_header(table, "group,from,to,probability,limits,verdict,could change");
    for (size_t i = 0; i < worst->count; i++) {
        size_t edge = worst->positions[i];
        gsel_limits limits = limits_of(view->estimate, edge);
        gsel_table_text(table, view->group_names[edge / pairs]);
        gsel_view_name(view, GSEL_AXIS_PAIR, edge % pairs, table);
        gsel_table_number(table, gsel_view_value(view, GSEL_EDGE_PROBABILITY, edge), 3);
        write_interval(page, limits.lower, limits.upper);
        gsel_table_text(table, gsel_verdict_name(gsel_verdict_of(view->estimate, edge)));
        gsel_table_text(table, could_change(view->estimate, edge) ? "yes" : "no");
        gsel_table_end_row(table);
    }
    gsel_page_end_table(page);
    if (worst->offered > worst->count)
        gsel_page_say(page, "The edges table gives the others' errors, as mcse.");
}

static double tolerance_of(const gsel_fit_record *fit)
{
    for (size_t i = 0; i < fit->setting_count; i++)
        if (strcmp(fit->setting_names[i], "tolerance") == 0)
            return strtod(fit->setting_values[i], NULL);
    return NAN;
}

void gsel_describe_unsettled(gsel_page *page, const gsel_fit_record *fit)
{
    gsel_view view = gsel_view_of_fit(fit);
    if (!gsel_view_has(&view, GSEL_EDGE_MCSE))
        return;
    double tolerance = tolerance_of(fit);
    leaders worst = {.room = UNSETTLED_SHOWN};
    size_t edges = view.shape.q * gsel_pairs(view.shape.p), changeable = 0;
    for (size_t edge = 0; edge < edges; edge++) {
        double mcse = gsel_view_value(&view, GSEL_EDGE_MCSE, edge);
        if (!gsel_probability_is_unsettled(gsel_view_value(&view, GSEL_EDGE_PROBABILITY, edge),
                                           mcse, tolerance))
            continue;
        bool changes = could_change(&fit->estimate, edge);
        changeable += changes;
        offer(&worst, edge, changes + mcse); /* those that could change come first */
    }
    if (worst.offered == 0) {
        gsel_page_say(page, "No edge's error is above the tolerance so far.");
        return;
    }
    gsel_page_say(page, "%zu of %zu edge probabilities %s unsettled. %s", worst.offered, edges,
                  worst.offered == 1 ? "is" : "are",
                  changeable == 0
                      ? "Within the Monte Carlo limits, no verdict or selection could change."
                      : gsel_page_text(page,
                                       "Within the Monte Carlo limits, the verdict or selection of "
                                       "%zu could change.",
                                       changeable));
    write_unsettled(page, &view, &worst);
}
