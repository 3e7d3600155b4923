#include "mixed/joint_flips.h"

/* Tuning. A flip is tried about as often as an exact draw would change the term, and only if the
 * followers explain enough of its source to hinder a visit. */
static const double TRIES_PER_CHANCE = 1, IDLE_TRIES_PER_NODE = 0.05, LEAST_EXPLAINED = 0.1;
enum { MOST_FOLLOWERS = 32, MOST_FOLLOWING_COVARIATES = 12 };
/* Two terms in doubt whose sources are alike tend to come and go together, or to replace each
 * other, through a state that is seldom taken. They get further rounds of tries, if a short
 * run has not been enough. */
static const double LEAST_DOUBT = 0.1, LEAST_LIKENESS = 0.3;
enum { ROUNDS = 12, MOST_IN_DOUBT = 16, SHORT_RUN = 224 };

gsel_flip_workspace gsel_flip_workspace_new(const gsel_scored_data *scores, const double *cross,
                                            gsel_arena *arena)
{
    size_t height = scores->ranked->data->shape.n + (size_t)scores->q * GSEL_MAX_LANES;
    return (gsel_flip_workspace){
        gsel_held_new(cross, scores->ranked->columns, MOST_FOLLOWERS, arena),
        GSEL_NEW(arena, float, height),
        gsel_arena_alloc(arena, scores->q, sizeof(float[GSEL_MAX_LANES])),
        GSEL_NEW(arena, gsel_score_column, scores->q)};
}

typedef struct flip {
    const gsel_flip_node *at;
    size_t first_term;     /* the node's, in its block */
    gsel_term_state terms; /* from there on */
    gsel_term_prior prior;
    uint64_t groups; /* that gain or lose the weight together */
    /* A step t adds t * shares[i] to the weight of columns[i]. The first is the flipped term's. */
    int count, columns[1 + MOST_FOLLOWERS];
    float shares[1 + MOST_FOLLOWERS], power;
    gsel_line lines[GSEL_MAX_GROUPS];
} flip;

static gsel_term_state term_of(const flip *self, int column)
{
    return gsel_term_at(self->terms, self->at->selection->q, column);
}

static bool is_plain(const gsel_selection *selection, int column)
{
    return gsel_columns_of(selection, selection->variables[column]) == 1;
}

static int flipped_label(const flip *self)
{
    return self->prior.shared_weights > 0 ? GSEL_FIRST_SHARED : GSEL_OWN;
}

/* Whether the term is in one of the two states that a flip joins. */
static bool can_flip(const flip *self, gsel_term_state term)
{
    uint64_t labelled = 0, present = *term.pattern & self->groups;
    GSEL_FOR_GROUPS (x, present)
        labelled |= (uint64_t)(term.labels[x] == flipped_label(self)) << x;
    return !present || labelled == self->groups;
}

/* The followers keep the fit as near as they can: their shares are the source's regression on them.
 * False if they explain too little of it. */
static bool find_followers(flip *self, int source)
{
    const gsel_selection *selection = self->at->selection;
    gsel_held *held = &self->at->work->held;
    held->count = 0;
    for (int column = selection->columns;
         column < held->width && held->count < MOST_FOLLOWING_COVARIATES; column++)
        gsel_held_add(held, column);
    GSEL_FOR_OCCUPIED (column, self->terms, selection->columns)
        if ((int)column != source && (self->terms.pattern[column] & self->groups) == self->groups &&
            held->count < MOST_FOLLOWERS)
            gsel_held_add(held, (int)column);
    double slopes[MOST_FOLLOWERS], left = gsel_held_regress(held, source, slopes);
    self->count = 1 + held->count;
    self->columns[0] = source;
    self->shares[0] = 1;
    for (int i = 0; i < held->count; i++) {
        self->columns[1 + i] = held->members[i];
        self->shares[1 + i] = (float)-slopes[i];
    }
    return left < (1 - LEAST_EXPLAINED) * held->cross[(size_t)source * (held->width + 1)];
}

static void find_lines(flip *self)
{
    const gsel_flip_node *at = self->at;
    size_t responses = at->selection->columns, own = at->selection->first_columns[at->node];
    float *values = at->work->values, inflation = 0;
    GSEL_FOR_GROUPS (x, self->groups) {
        at->work->sources[x].values = values;
        values += at->regressions[x].outcome->height;
        self->lines[x] =
            gsel_line_of_weights(&at->regressions[x], self->columns, self->shares, self->count,
                                 &at->work->sources[x], at->work->pivots[x]);
        gsel_line_expand(&self->lines[x]);
        if (at->inflations)
            inflation = fmaxf(inflation,
                              at->inflations[(x * responses + own) * responses + self->columns[0]]);
    }
    self->power = 1 / (1 + inflation);
}

static bool is_within_reach(const flip *self, float t)
{
    bool within = true;
    GSEL_FOR_GROUPS (x, self->groups)
        within &= gsel_line_reaches(&self->lines[x], t);
    return within;
}

/* The likelihood of the flipped weight, by one Newton step from 0. */
static gsel_quadratic approximate(const flip *self, float present)
{
    gsel_quadratic sum = {0};
    GSEL_FOR_GROUPS (x, self->groups) {
        gsel_line_slopes slopes = gsel_line_slopes_at(&self->lines[x], -present);
        sum.score += self->power * slopes.gradient;
        sum.information += self->power * slopes.curvature;
    }
    return sum;
}

static float weight_after(const flip *self, int group, int i, float t)
{
    return self->at->regressions[group].coefficients.weights[self->columns[i]] +
           t * self->shares[i];
}

/* What a step does to the followers' priors. A shared weight counts once. */
static double followers_log_ratio(const flip *self, float t)
{
    double sum = 0, ratio = 1;
    for (int i = 1; i < self->count; i++) {
        bool covariate = self->columns[i] >= self->at->selection->columns;
        double precision = covariate ? GSEL_EFFECT_PRECISION : 1 / self->prior.slab.variance;
        unsigned seen = 0;
        GSEL_FOR_GROUPS (x, self->groups) {
            int label = covariate ? GSEL_OWN : term_of(self, self->columns[i]).labels[x];
            if (label != GSEL_OWN && seen >> label & 1)
                continue;
            seen |= 1u << label;
            double before = weight_after(self, x, i, 0), after = weight_after(self, x, i, t);
            sum += precision * (before * before - after * after) / 2;
            if (!covariate)
                ratio *= self->prior.slab.moment ? after / before : after != 0;
        }
    }
    return sum + 2 * log(fabs(ratio));
}

static void set_flipped(const flip *self, float weight)
{
    gsel_term_state term = term_of(self, self->columns[0]);
    *term.pattern = weight != 0 ? *term.pattern | self->groups : *term.pattern & ~self->groups;
    GSEL_FOR_GROUPS (x, self->groups) {
        term.weights[x] = weight;
        term.labels[x] = weight != 0 ? flipped_label(self) : GSEL_OWN;
    }
}

static double log_prior_at(const flip *self, float weight)
{
    set_flipped(self, weight);
    return gsel_selection_log_prior(self->at->selection, self->at->block->step->chain,
                                    term_of(self, self->columns[0]));
}

static void move(const flip *self, float t)
{
    GSEL_FOR_GROUPS (x, self->groups) {
        gsel_line_move(&self->lines[x], t, 0);
        for (int i = 0; i < self->count; i++) {
            float weight = weight_after(self, x, i, t);
            self->at->regressions[x].coefficients.weights[self->columns[i]] = weight;
            if (self->columns[i] < self->at->selection->columns)
                term_of(self, self->columns[i]).weights[x] = weight;
        }
    }
}

/* `rate_odds` is the chance of trying a removal over that of trying an addition. */
static void try_flip(flip *self, float present, double rate_odds)
{
    gsel_rng *rng = self->at->block->rng;
    find_lines(self);
    if (!is_within_reach(self, present))
        return;
    gsel_quadratic likelihood = approximate(self, present);
    double precision = likelihood.information + 1 / self->prior.slab.variance;
    double mean = likelihood.score / precision;
    float weight = present != 0 ? present : (float)(mean + gsel_rng_normal(rng) / sqrt(precision));
    if (weight == 0 || !is_within_reach(self, weight))
        return;

    double log_proposal =
        log(precision / (2 * M_PI)) / 2 - precision * (weight - mean) * (weight - mean) / 2;
    double to_add = log_prior_at(self, weight) - log_proposal + log(rate_odds);
    to_add -= log_prior_at(self, 0);
    float t = present != 0 ? -weight : weight;
    double log_ratio = (present != 0 ? -to_add : to_add) + followers_log_ratio(self, t);
    GSEL_FOR_GROUPS (x, self->groups)
        log_ratio += self->power * gsel_line_log_ratio(&self->lines[x], t);
    bool accepted = log(gsel_rng_uniform(rng)) < log_ratio;
    set_flipped(self, accepted ? present + t : present);
    if (accepted)
        move(self, t);
}

static double inclusion_of(const flip *self, int source)
{
    return gsel_selection_inclusion(self->at->selection, self->at->block->step->chain_block,
                                    self->first_term + source, __builtin_ctzll(self->groups));
}

/* `rate` scales the chances a and b of (15). */
static void offer_flip(flip *self, int source, double rate)
{
    const gsel_selection *selection = self->at->selection;
    double inclusion = inclusion_of(self, source), idle = IDLE_TRIES_PER_NODE / selection->columns;
    double adding = GSEL_MIN(idle + TRIES_PER_CHANCE * inclusion, 1);
    double removing = GSEL_MIN(idle + TRIES_PER_CHANCE * (1 - inclusion), 1);
    gsel_term_state term = term_of(self, source);
    float present = term.weights[__builtin_ctzll(self->groups)];
    if (gsel_rng_uniform(self->at->block->rng) < rate * (present != 0 ? removing : adding) &&
        source != selection->first_columns[self->at->node] && is_plain(selection, source) &&
        can_flip(self, term) && find_followers(self, source))
        try_flip(self, present, removing / adding);
}

static double squared_correlation(const gsel_held *held, size_t later, size_t earlier)
{
    double product = held->cross[later * held->width + earlier];
    return product * product /
           (held->cross[later * (held->width + 1)] * held->cross[earlier * (held->width + 1)]);
}

static void repeat_rivals(flip *self)
{
    int sources[MOST_IN_DOUBT], count = 0;
    double doubts[MOST_IN_DOUBT], rates[MOST_IN_DOUBT] = {0};
    for (int source = 0; source < self->at->selection->columns && count < MOST_IN_DOUBT; source++) {
        double inclusion = inclusion_of(self, source);
        doubts[count] = 4 * inclusion * (1 - inclusion);
        sources[count] = source;
        count += doubts[count] > LEAST_DOUBT;
    }
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++) {
            double likeness = squared_correlation(&self->at->work->held, sources[i], sources[j]);
            double rate = likeness > LEAST_LIKENESS ? likeness * sqrt(doubts[i] * doubts[j]) : 0;
            rates[i] = fmax(rates[i], rate);
            rates[j] = fmax(rates[j], rate);
        }
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < count; i++)
            if (rates[i] > 0)
                offer_flip(self, sources[i], rates[i]);
}

void gsel_joint_flips(const gsel_flip_node *node)
{
    const gsel_selection *selection = node->selection;
    const gsel_step *step = node->block->step;
    size_t row = selection->first_columns[node->node] - gsel_block_column(selection, step->block);
    flip self; /* large, and filled as it is used */
    self.at = node;
    self.first_term = row * selection->columns;
    self.terms = gsel_term_at(node->block->states, selection->q, self.first_term);
    self.prior = selection->prior.of->present(selection->prior.context, step->chain);
    self.groups = self.prior.shared_weights > 0
                      ? gsel_group_range(0, selection->q)
                      : UINT64_C(1) << gsel_rng_below(node->block->rng, selection->q);
    if (self.prior.all_empty)
        return;
    for (int source = 0; source < selection->columns; source++)
        offer_flip(&self, source, 1);
    if (step->phase == GSEL_KEPT && step->sweep >= SHORT_RUN)
        repeat_rivals(&self);
}
