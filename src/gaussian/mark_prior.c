#include "gaussian/mark_prior.h"

#include <float.h>
#include <string.h>

#include "prior/membership.h"

/* Tuning. While the likelihood is tempered it cannot tell ties from rival weights. Were these rates
 * learned then, a chain could settle on splitting every weight in two. */
static const double EARLY_DROPOUT = 0.3, EARLY_FIRST_SHARE = 0.95;
/* A subset is moved as a block if it expects this many pairs. */
static const double FEWEST_PAIRS = 0.05;
/* However many pairs are scattered, this share of blocks at most is drawn like theirs. */
static const double MOST_SCATTERED_BLOCKS = 0.5;

static void hold_ties(gsel_learned *prior)
{
    prior->dropout = EARLY_DROPOUT;
    for (int label = 0; prior->shared_weights > 0 && label <= prior->shared_weights; label++)
        prior->label_shares[label] = label == GSEL_FIRST_SHARED
                                         ? EARLY_FIRST_SHARE
                                         : (1 - EARLY_FIRST_SHARE) / prior->shared_weights;
}

void gsel_mark_prior_start(const gsel_graph_chain *chain)
{
    const gsel_graph_model *model = chain->model;
    if (!model->learned)
        return;
    *chain->learned = gsel_learned_draw(model->p, model->q, model->slab_variance, chain->rng);
    gsel_learned_start(chain->learned, chain->rng);
    hold_ties(chain->learned);
}

static void list_subsets(const gsel_graph_chain *chain)
{
    const gsel_learned *prior = chain->learned;
    gsel_mark_prior *table = &chain->work->prior;
    table->subsets = 0;
    for (int k = GSEL_FIRST_SUBSET; k < prior->sets; k++)
        if (prior->members[k] != prior->members[GSEL_ALL_GROUPS] &&
            prior->set_shares[k] * (double)chain->model->pairs > FEWEST_PAIRS)
            table->members[table->subsets++] = prior->members[k];
}

/* Blocks are drawn much as the prior would give them. Of two groups, a dropout would leave none. */
static void tabulate_blocks(const gsel_graph_chain *chain)
{
    const gsel_learned *prior = chain->learned;
    gsel_mark_prior *table = &chain->work->prior;
    int q = prior->q;
    double dropout = q > 2 ? prior->dropout : 0, scattered = prior->set_shares[GSEL_SCATTERED];
    double with_members = fmax(1 - prior->set_shares[GSEL_NO_GROUPS], DBL_MIN);
    table->scattered_blocks = fmin(scattered / with_members, MOST_SCATTERED_BLOCKS);
    table->no_dropouts[0] = 1;
    for (int groups = 1; groups <= q; groups++)
        table->no_dropouts[groups] = table->no_dropouts[groups - 1] * (1 - dropout);
    double with_dropouts = 1 - table->scattered_blocks,
           by_coins = ldexp(table->scattered_blocks, -q);
    for (int members = q; members >= 0; members--) {
        table->block_chances[members] = table->no_dropouts[members] * with_dropouts + by_coins;
        with_dropouts *= dropout;
    }
}

void gsel_mark_prior_tabulate(const gsel_graph_chain *chain)
{
    const gsel_graph_model *model = chain->model;
    const gsel_learned *prior = chain->learned;
    gsel_mark_prior *table = &chain->work->prior;
    if (!model->learned) {
        table->marks = GSEL_FIRST_SHARED_MARK;
        table->shares[0] = table->sets = 1;
        for (int x = 0; x < model->q; x++) {
            table->chances[x][GSEL_ABSENT_MARK][0] = 1 - model->edge_prior;
            table->chances[x][GSEL_OWN_MARK][0] = model->edge_prior;
        }
        return;
    }
    table->marks = GSEL_FIRST_SHARED_MARK + prior->shared_weights;
    table->sets = prior->sets;
    memcpy(table->shares, prior->set_shares, prior->sets * sizeof *table->shares);
    for (int x = 0; x < model->q; x++)
        for (int mark = 0; mark < table->marks; mark++) {
            double chances[GSEL_ROLES];
            for (gsel_set_role role = 0; role < GSEL_ROLES; role++)
                chances[role] =
                    mark == GSEL_ABSENT_MARK
                        ? gsel_learned_absent_chance(prior, role, x)
                        : gsel_learned_edge_chance(prior, role, x, mark - GSEL_OWN_MARK);
            for (int k = 0; k < prior->sets; k++)
                table->chances[x][mark][k] = chances[gsel_learned_role(prior, k, x)];
        }
    tabulate_blocks(chain);
    list_subsets(chain);
}

/* A Metropolis step that exchanges two shared labels, which the likelihood cannot tell apart. */
static void exchange_labels(const gsel_graph_chain *chain, uint8_t *marks)
{
    const gsel_learned *prior = chain->learned;
    int first = GSEL_FIRST_SHARED_MARK + (int)gsel_rng_below(chain->rng, prior->shared_weights);
    int second = GSEL_FIRST_SHARED_MARK + (int)gsel_rng_below(chain->rng, prior->shared_weights);
    if (first == second)
        return;
    double ratio =
        prior->label_shares[second - GSEL_OWN_MARK] / prior->label_shares[first - GSEL_OWN_MARK];
    int surplus = 0;
    for (int x = 0; x < prior->q; x++)
        surplus += (marks[x] == first) - (marks[x] == second);
    if (gsel_rng_uniform(chain->rng) < pow(ratio, surplus))
        for (int x = 0; x < prior->q; x++)
            marks[x] = (uint8_t)(marks[x] == first    ? second
                                 : marks[x] == second ? first
                                                      : marks[x]);
}

/* The marks as a term. Its weights are integrated out, so 1 stands for each that is not zero. */
static void write_term(const uint8_t *marks, int q, gsel_term_state term)
{
    uint64_t pattern = 0;
    for (int x = 0; x < q; x++) {
        bool edge = marks[x] != GSEL_ABSENT_MARK;
        pattern |= (uint64_t)edge << x;
        term.weights[x] = edge;
        term.labels[x] = (uint8_t)(marks[x] - edge);
    }
    *term.pattern = pattern;
}

/* The likelihood, as the trial of prior/membership.h asks for it: one pair and group at a time. */
typedef struct trial_likelihood {
    const gsel_graph_chain *chain;
    size_t pair;
} trial_likelihood;

static void focus(void *context, const gsel_lane_terms *terms, int first, int end,
                  const gsel_lanes *current)
{
    (void)first, (void)end, (void)current;
    trial_likelihood *self = context;
    self->pair =
        gsel_pair_index(self->chain->model->p, terms->terms[0].response, terms->terms[0].source);
}

static void log_ratios(void *context, int group, unsigned lanes, const float *weights,
                       float *ratios)
{
    (void)lanes, (void)weights;
    const trial_likelihood *self = context;
    ratios[0] = (float)GSEL_DISPATCH(self->chain->model->simd,
                                     gsel_switch_group)(self->chain, self->pair, group, false);
}

static void assign(void *context, int group, unsigned lanes, const float *weights)
{
    (void)lanes, (void)weights;
    const trial_likelihood *self = context;
    GSEL_DISPATCH(self->chain->model->simd, gsel_switch_group)
    (self->chain, self->pair, group, true);
}

static void redraw(const gsel_graph_chain *chain, gsel_phase phase, const gsel_term_counts *counts)
{
    gsel_learned_update(chain->learned, chain->model->pairs, (const int64_t *)counts,
                        phase < GSEL_LATE, chain->rng);
}

/* The same, with a trial on the first `count` pairs of the workspace's list. */
static void redraw_with_trial(const gsel_graph_chain *chain, gsel_phase phase, size_t count,
                              gsel_term_counts *counts)
{
    gsel_arena arena = {0};
    int q = chain->model->q;
    trial_likelihood likelihood = {chain, 0};
    gsel_term *terms = GSEL_NEW(&arena, gsel_term, count);
    uint32_t *places = GSEL_NEW(&arena, uint32_t, count);
    gsel_block block = {
        .count = count,
        .terms = terms,
        .states = {GSEL_NEW(&arena, uint64_t, count), GSEL_NEW(&arena, float, (count * q)),
                   GSEL_NEW(&arena, uint8_t, (count * q))},
        .rng = chain->rng,
        .regressions = {&likelihood, focus, .log_ratios = log_ratios, .assign = assign}};
    gsel_trial trial = {chain->learned, &block,
                        GSEL_NEW(&arena, uint64_t, gsel_bitset_words(count))};
    if (arena.failed) {
        chain->work->arena.failed = true;
    } else {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t pair = chain->work->on_trial[i];
            places[i] = i;
            terms[i] = chain->model->ends[pair];
            write_term(gsel_marks_of(chain, pair), q, gsel_term_at(block.states, q, i));
        }
        gsel_membership_weigh(trial, places, count, counts);
        redraw(chain, phase, counts);
        gsel_membership_settle(trial);
    }
    gsel_arena_free(&arena);
}

void gsel_mark_prior_update(const gsel_graph_chain *chain, gsel_phase phase, bool tries_member)
{
    gsel_learned *prior = chain->learned;
    gsel_term_counts counts;
    memset(&counts, 0, gsel_learned_counts(prior) * sizeof(int64_t));
    uint64_t pattern;
    float weights[GSEL_MAX_GROUPS];
    uint8_t labels[GSEL_MAX_GROUPS];
    gsel_term_state term = {&pattern, weights, labels};
    size_t on_trial = 0;
    GSEL_FOR_EDGES (pair, chain) {
        if (prior->shared_weights > 1 && tries_member)
            exchange_labels(chain, gsel_marks_of(chain, pair));
        write_term(gsel_marks_of(chain, pair), prior->q, term);
        int set = gsel_learned_draw_set(prior, term, chain->rng);
        gsel_learned_count(term, set, (int64_t *)&counts);
        if (set == prior->trial_set)
            chain->work->on_trial[on_trial++] = (uint32_t)pair;
    }
    if (on_trial > 0)
        redraw_with_trial(chain, phase, on_trial, &counts);
    else
        redraw(chain, phase, &counts);
    if (phase < GSEL_MIDDLE)
        hold_ties(prior);
    if (phase >= GSEL_LATE && tries_member)
        gsel_learned_announce_trial(prior, chain->rng);
    gsel_mark_prior_tabulate(chain);
}
