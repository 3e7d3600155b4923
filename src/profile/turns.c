#include "profile/turns.h"

enum { MOST_SPOKES = 32, FIRST_LABEL = 1 };

/* A turn that changes the log likelihood by more, either way, is not worth its prior's cost. */
static const double LARGEST_CHANGE = 12;

/* An edge of the hub, at one level. */
typedef struct spoke {
    int end;
    gsel_term_state term;
    float shared;        /* the weight that other levels share */
    double step, change; /* in the weight and the log likelihood, if it alone were turned */
} spoke;

static void turn(spoke *edge, int level)
{
    bool present = edge->term.weights[level] != 0;
    *edge->term.pattern ^= UINT64_C(1) << level;
    edge->term.weights[level] = present ? 0 : edge->shared;
    edge->term.labels[level] = present ? 0 : FIRST_LABEL;
}

static int list_spokes(const gsel_partials *model, int hub, int level, spoke *spokes)
{
    int count = 0;
    GSEL_FOR_NEIGHBOURS (end, model, hub) {
        gsel_term_state term = gsel_partials_term(model, hub, end);
        float shared = gsel_first_shared_weight(term, level);
        if (shared == 0 || count == MOST_SPOKES)
            continue;
        gsel_quadratic evidence[GSEL_MAX_GROUPS];
        gsel_partials_evidence(model, hub, end, level, level + 1, evidence);
        double step = term.weights[level] != 0 ? -shared : shared;
        double change = step * (evidence[level].score - evidence[level].information * shared / 2);
        spokes[count++] = (spoke){end, term, shared, step, change};
    }
    return count;
}

/* Whether the turn was made. */
static bool try_turn(const gsel_partials *model, const gsel_selection *selection, int chain,
                     int level, spoke *edges[2], double change)
{
    for (int i = 0; i < 2; i++) {
        change -= gsel_selection_log_prior(selection, chain, edges[i]->term);
        turn(edges[i], level);
        change += gsel_selection_log_prior(selection, chain, edges[i]->term);
    }
    bool accepted = log(gsel_rng_uniform(model->rng)) < change;
    for (int i = 0; i < 2 && !accepted; i++)
        turn(edges[i], level);
    return accepted;
}

void gsel_turns_sweep(const gsel_partials *model, const gsel_selection *selection, int chain)
{
    spoke spokes[MOST_SPOKES];
    for (int level = 0; level < model->q; level++)
        for (int hub = 0; hub < model->p; hub++)
            for (int count = list_spokes(model, hub, level, spokes), i = 0; i < count; i++)
                for (int j = 0; j < i; j++) {
                    spoke *edges[2] = {&spokes[i], &spokes[j]};
                    double change =
                        edges[0]->change + edges[1]->change -
                        edges[0]->step * edges[1]->step *
                            gsel_partials_coupling(model, hub, edges[0]->end, edges[1]->end, level);
                    if (fabs(change) < LARGEST_CHANGE &&
                        try_turn(model, selection, chain, level, edges, change))
                        list_spokes(model, hub, level, spokes);
                }
}
