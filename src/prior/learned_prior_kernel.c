/* A visit's choice under the learned prior, where the shared weights take turns. Equation numbers
 * are those of docs/maths/node-conditional.md. */
#include "prior/learned_chains.h"
#include "prior/learned_draw.h"
#include "prior/learned_proposal.h"

/* Tuning. A visit makes each of the first two moves with chance 1 / RARE_MOVES. A second value is
 * tried if it lies DISTANT standard errors from the first, or has the other sign. */
enum { LATER_TURN, SECOND_VALUE, RARE_MOVES = 4 };
static const float DISTANT = 5;

static void offer(term_masses *self, vint lanes, vfloat value)
{
    for (int x = 0; x < self->prior->q; x++)
        self->tied[x] = gsel_visit_candidate(self->visit, x, lanes & ~self->held[x], value);
}

/* (15). Different sets can favour distant values, and a shared weight in use cannot drift from one
 * to another. So an occupied term tries a fresh value, with its configuration summed out. */
static void try_second_value(term_masses *self, const shared_proposal *proposal, vfloat value)
{
    gsel_visit *visit = self->visit;
    vfloat fresh = shared_proposal_draw(proposal, &visit->lane_rng), information = {0};
    for (int x = 0; x < self->prior->q; x++)
        information += visit->groups[x].quadratic.information;
    vint distant = (fresh - value) * (fresh - value) * information > DISTANT * DISTANT;
    vint tries = visit->occupied & ((fresh * value < 0) | distant);
    if (!vlanes_of(tries))
        return;
    gsel_candidate first[GSEL_MAX_GROUPS];
    memcpy(first, self->tied, self->prior->q * sizeof *first);
    vfloat occupied = self->occupied, log_scale = self->log_scale;
    offer(self, tries, fresh);
    weigh_all(self, shared_proposal_log_odds(proposal, fresh));
    vint accepted = tries & (vuniform(&visit->lane_rng) * occupied <
                             self->occupied * vexp(self->log_scale - log_scale));
    for (int x = 0; x < self->prior->q; x++)
        self->tied[x] = gsel_candidate_select(accepted, self->tied[x], first[x]);
    weigh_all(self, shared_proposal_log_odds(proposal, vselect(accepted, fresh, value)));
}

/* Puts the label in play, and returns how many groups are held by others. */
static vint turn_to(term_masses *self, int label)
{
    vint count = {0};
    self->label = label;
    for (int x = 0; x < self->prior->q; x++) {
        vint present = self->visit->groups[x].label;
        self->held[x] = (present != GSEL_OWN) & (present != label);
        count += vcount(self->held[x]);
    }
    return count;
}

/* The shared weight keeps its value if two or more groups have it, and is otherwise drawn (7). */
static vfloat value_in_play(const term_masses *self, const shared_proposal *proposal)
{
    gsel_visit *visit = self->visit;
    vfloat value = shared_proposal_draw(proposal, &visit->lane_rng);
    vint in_use = gsel_visit_users(visit, self->label) > 1;
    for (int x = 0; x < self->prior->q; x++)
        value = vselect(in_use & (visit->groups[x].label == self->label),
                        visit->groups[x].chosen.weight, value);
    return value;
}

/* Weighs the configurations with a value for the label in play, which it returns. */
static vfloat weigh_with_value(term_masses *self, vint lanes, shared_proposal *proposal)
{
    shared_proposal_init(proposal, self->prior, self->visit, self->held);
    vfloat value = value_in_play(self, proposal);
    offer(self, lanes, value);
    weigh_all(self, shared_proposal_log_odds(proposal, value));
    return value;
}

static void take_first_turn(term_masses *self, bool second_value)
{
    gsel_visit *visit = self->visit;
    turn_to(self, GSEL_FIRST_SHARED);
    vint shares = {0};
    if (self->prior->shared_weights == 0) {
        weigh_all(self, vsplat(0));
        visit->occupied = gsel_visit_occupies(visit, self->empty, self->occupied);
    } else {
        shared_proposal proposal;
        vfloat value = weigh_with_value(self, visit->live, &proposal);
        vfloat place = place_of_sharing(self);
        if (second_value)
            try_second_value(self, &proposal, value);
        visit->occupied = gsel_visit_occupies(visit, self->empty, self->occupied);
        shares = flip_sharing(self, place, visit->occupied);
    }
    draw_configuration(self, visit->live, visit->occupied, shares);
}

/* Tries to exchange the first shared label with another, which leaves the likelihood as it is. */
static void exchange_labels(const gsel_learned *prior, gsel_visit *visit, int other)
{
    const int first = GSEL_FIRST_SHARED;
    float log_gain = logf((float)(prior->label_shares[first] / prior->label_shares[other]));
    vint promoted = gsel_visit_users(visit, other) - gsel_visit_users(visit, first);
    vint accepted = vuniform(&visit->lane_rng) < vexp(log_gain * vfloat_of(promoted));
    for (int x = 0; x < prior->q; x++) {
        vint *label = &visit->groups[x].label;
        vint changes = accepted & ((*label == first) | (*label == other));
        *label = vselect_int(changes, first + other - *label, *label);
    }
}

/* The later labels are seldom needed. Whether one gets a turn depends only on the groups that the
 * turn cannot change. */
static void take_later_turn(term_masses *self)
{
    const gsel_learned *prior = self->prior;
    int label =
        GSEL_FIRST_SHARED + 1 + (int)gsel_rng_below(self->visit->rng, prior->shared_weights - 1);
    exchange_labels(prior, self->visit, label);
    vint held = turn_to(self, label), lanes = (held > 0) & (held < prior->q);
    if (!vlanes_of(lanes))
        return;
    shared_proposal proposal;
    weigh_with_value(self, lanes, &proposal);
    /* The held groups keep the term occupied. */
    draw_configuration(self, lanes, lanes,
                       vuniform(&self->visit->lane_rng) * self->occupied < self->shared);
}

static void choose(const void *context, int chain, gsel_visit *visit)
{
    term_masses self; /* large, and filled as it is used */
    self.prior = gsel_learned_of(context, chain);
    self.visit = visit;
    weigh_untied(&self);
    size_t move = gsel_rng_below(visit->rng, RARE_MOVES);
    if (self.prior->shared_weights > 1 && move == LATER_TURN)
        take_later_turn(&self);
    take_first_turn(&self, move == SECOND_VALUE);

    /* (14) */
    vfloat inverse = 1 / (self.empty + self.occupied + FLT_MIN);
    for (int x = 0; x < self.prior->q; x++)
        visit->groups[x].probability =
            vselect(self.held[x], vsplat(1), self.with_edge[x] * inverse);
}

const gsel_prior GSEL_KERNEL(gsel_learned_prior) = {
    .name = "learned",
    .max_groups = GSEL_MAX_GROUPS,
    .joins_groups = true,
    .learns = true,
    .create = gsel_learned_chains_create,
    .present = gsel_learned_chains_present,
    .log_density = gsel_learned_chains_log_density,
    .choose = choose,
    .begin_block = gsel_learned_chains_begin_block,
    .count = gsel_learned_chains_count,
    .update = gsel_learned_chains_update,
    .collect = gsel_learned_chains_collect,
    .link_prior = gsel_learned_chains_link_prior,
};
