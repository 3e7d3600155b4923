#include "evidence/notes.h"

#include <stdio.h>

#include "evidence/verdict.h"
#include "graph/graph.h"

enum { LISTED = 8 };

/* So few answers seldom show even a strong edge. */
enum { FEW_ANSWERS = 50 };

/* The things that one note is about. */
typedef struct list {
    const char *text;
    size_t count;
} list;

typedef struct findings {
    const gsel_data *data;
    gsel_estimate *estimate;
    list groups, variables, pairs, borrowed, unanswered;
} findings;

/* Names a group, a variable or a pair, according to how many of the variables are not -1. */
static void add(findings *found, list *to, int group, int a, int b)
{
    const gsel_data *data = found->data;
    gsel_arena *arena = &found->estimate->arena;
    if (to->count++ >= LISTED || arena->failed)
        return;
    bool in_group = a >= 0 && data->shape.q > 1;
    to->text = gsel_arena_printf(arena, "%s%s%s%s%s%s%s", to->count > 1 ? to->text : "",
                                 to->count > 1 ? ", " : "",
                                 a < 0 ? data->group_names[group] : data->names[a],
                                 b < 0 ? "" : " with ", b < 0 ? "" : data->names[b],
                                 in_group ? " in " : "", in_group ? data->group_names[group] : "");
}

static bool says_nothing(const gsel_estimate *estimate, int group, int a, int b)
{
    int p = estimate->shape.p;
    size_t edge = group * gsel_pairs(p) + gsel_pair_index(p, a, b);
    return a == b || estimate->fields[GSEL_EDGE_BAYES_FACTOR][edge] == 1;
}

static bool is_hardly_answered(const gsel_data *data, int group, int variable)
{
    size_t answers = 0, rows = gsel_data_rows(data, group);
    for (size_t row = 0; row < rows && answers < FEW_ANSWERS; row++)
        answers += gsel_data_observed(data, variable, data->group_start[group] + row);
    return answers < FEW_ANSWERS && 2 * answers < rows;
}

/* Each pair is named once, by the widest cause that covers it. */
static void search_group(findings *found, int group)
{
    const gsel_estimate *estimate = found->estimate;
    int p = estimate->shape.p, silent_count = 0;
    bool silent[GSEL_MAX_VARIABLES];
    for (int a = 0; a < p; a++) {
        silent[a] = true;
        for (int b = 0; b < p && silent[a]; b++)
            silent[a] = says_nothing(estimate, group, a, b);
        silent_count += silent[a];
    }
    if (silent_count == p) {
        add(found, &found->groups, group, -1, -1);
        return;
    }
    size_t edge = group * gsel_pairs(p);
    for (int a = 0; a < p; a++) {
        if (silent[a])
            add(found, &found->variables, group, a, -1);
        if (is_hardly_answered(found->data, group, a))
            add(found, &found->unanswered, group, a, -1);
        for (int b = a + 1; b < p; b++, edge++) {
            if (silent[a] || silent[b])
                continue;
            if (says_nothing(estimate, group, a, b))
                add(found, &found->pairs, group, a, b);
            else if (estimate->fields[GSEL_EDGE_PROBABILITY][edge] >= GSEL_DECISIVE &&
                     gsel_verdict_of(estimate, edge) != GSEL_PRESENT)
                add(found, &found->borrowed, group, a, b);
        }
    }
}

static void note(gsel_estimate *estimate, const char *lead, list things, const char *consequence)
{
    if (things.count == 0 || estimate->arena.failed)
        return;
    char more[40] = "";
    if (things.count > LISTED)
        snprintf(more, sizeof more, " and %zu more", things.count - LISTED);
    gsel_estimate_note(estimate, gsel_arena_printf(&estimate->arena, "%s: %s%s. %s", lead,
                                                   things.text, more, consequence));
}

void gsel_evidence_notes(const gsel_data *data, gsel_estimate *estimate)
{
    findings found = {.data = data, .estimate = estimate};
    for (int group = 0; group < data->shape.q && data->shape.p > 1; group++)
        search_group(&found, group);
    const char *consequence =
        data->shape.q > 1
            ? "Those pairs are undecided, and their probabilities lean on the other groups."
            : "Those pairs are undecided.";
    note(estimate, "Groups whose own rows are too few or too alike to carry any evidence",
         found.groups, consequence);
    note(estimate,
         "Variables that carry no evidence in their own rows, being constant, unobserved or fixed "
         "by others",
         found.variables, consequence);
    note(estimate,
         "Pairs whose own rows carry no evidence, being never observed together or fixed by their "
         "neighbours",
         found.pairs, consequence);
    note(estimate, "Variables with too few answers to be held fixed", found.unanswered,
         "An edge between two others includes any link that runs through these.");
    note(estimate, "Probable edges that their own observed rows do not show", found.borrowed,
         consequence);
}
