/* Gibbs steps on the marks of one pair at a time. */
#include "gaussian/edge_moves.h"
#include "gaussian/repeats.h"

void GSEL_KERNEL(gsel_build_regressions)(const gsel_graph_chain *chain, double slab_variance)
{
    const gsel_products *products = chain->products;
    int q = chain->model->q;
    for (int a = 0; a < chain->model->p; a++) {
        gsel_collapsed *regression = &chain->work->regressions[a];
        gsel_collapsed_clear(regression, gsel_products_sum(products, a, a, products->all_groups),
                             slab_variance);
        gsel_collapsed_reserve(regression, &chain->work->arena);
    }
    if (!chain->model->undirected)
        return;
    GSEL_FOR_EDGES (pair, chain) {
        const uint8_t *marks = gsel_marks_of(chain, pair);
        gsel_edge_move move = {chain, .ends = chain->model->ends[pair]};
        for (uint64_t left = products->all_groups & ~gsel_marked(marks, q, GSEL_ABSENT_MARK); left;
             left &= ~move.block) {
            move.block = gsel_sharers(marks, q, __builtin_ctzll(left));
            if (gsel_edge_begin(&move))
                gsel_edge_make(&move, (gsel_destination){.has_edge = true});
        }
    }
}

double GSEL_KERNEL(gsel_switch_group)(const gsel_graph_chain *chain, size_t pair, int group,
                                      bool makes)
{
    const uint8_t *marks = gsel_marks_of(chain, pair);
    uint64_t block = UINT64_C(1) << group;
    gsel_destination absent = {0};
    gsel_destination shared = {true, gsel_marked(marks, chain->model->q, GSEL_FIRST_SHARED_MARK) &
                                         ~block};
    bool joins = marks[group] == GSEL_ABSENT_MARK;
    gsel_edge_move move = {chain, chain->model->ends[pair], block, .from = joins ? absent : shared};
    if (!gsel_edge_begin(&move))
        return 0;
    if (!makes)
        return log(gsel_edge_weigh(&move, joins ? shared : absent));
    gsel_edge_make(&move, joins ? shared : absent);
    gsel_set_marks(chain, pair, block, joins ? GSEL_FIRST_SHARED_MARK : GSEL_ABSENT_MARK);
    return 0;
}

typedef struct visit {
    const gsel_graph_chain *chain;
    size_t pair, site;
    bool likely;
    double empty_rate, period;        /* epsilon of (18), and T of (19) */
    uint64_t marked[GSEL_MOST_MARKS]; /* the groups with each mark */
} visit;

GSEL_INLINE gsel_destination destination_of(const visit *self, uint64_t block, int mark)
{
    return (gsel_destination){mark != GSEL_ABSENT_MARK,
                              mark >= GSEL_FIRST_SHARED_MARK ? self->marked[mark] & ~block : 0};
}

GSEL_INLINE bool is_alone(gsel_destination place)
{
    return place.has_edge && !place.partners;
}

GSEL_INLINE bool is_empty(const visit *self)
{
    return self->marked[GSEL_ABSENT_MARK] == self->chain->products->all_groups;
}

/* (16). Trying to leave the present mark mixes faster than a plain Gibbs draw (Liu 1996). */
GSEL_INLINE int choose_mark(const double *masses, unsigned allowed, int present, double total,
                            gsel_rng *rng)
{
    double left = gsel_rng_uniform(rng) * (1 / GSEL_EAGERNESS), stays = masses[present];
    if (left * stays >= total - stays) /* no divisor below is less than `stays` */
        return present;
    GSEL_FOR_LANES (mark, allowed & ~(1u << present))
        if ((left -= masses[mark] / (total - GSEL_MIN(masses[mark], stays))) < 0)
            return (int)mark;
    return present;
}

/* Redraws the mark that a block's groups have in common, among those in the bit set `allowed`
 * (16). */
GSEL_INLINE void step_within(visit *self, uint64_t block, unsigned allowed, bool narrow)
{
    const gsel_graph_chain *chain = self->chain;
    const uint8_t *marks = gsel_marks_of(chain, self->pair);
    int present = marks[__builtin_ctzll(block)];
    gsel_edge_move move = {chain, chain->model->ends[self->pair], block,
                           destination_of(self, block, present), .narrow = narrow};
    if (!gsel_edge_begin(&move))
        return;
    double masses[GSEL_MOST_MARKS] = {0}, total = 0, unchanged = 0;
    gsel_weigh_marks(chain, marks, block, allowed, masses);
    if ((self->marked[GSEL_ABSENT_MARK] | block) == chain->products->all_groups)
        masses[GSEL_ABSENT_MARK] *= self->empty_rate;

    /* A weight of its own and an unused shared one are the same to the likelihood. */
    double if_alone = is_alone(move.from) ? 1 : -1;
    GSEL_FOR_LANES (mark, allowed) {
        gsel_destination to = destination_of(self, block, (int)mark);
        if ((int)mark == present || (is_alone(to) && is_alone(move.from)))
            unchanged += masses[mark];
        else if (is_alone(to) && if_alone >= 0)
            masses[mark] *= if_alone;
        else {
            double ratio = gsel_edge_weigh(&move, to);
            if_alone = is_alone(to) ? ratio : if_alone;
            masses[mark] *= ratio;
        }
        total += masses[mark];
    }
    if (!(total > 0))
        return;

    const gsel_rates *rates = &chain->rates;
    double scale = 1 / total,
           drift = (present == GSEL_ABSENT_MARK) - masses[GSEL_ABSENT_MARK] * scale;
    GSEL_FOR_GROUPS (x, block)
        rates->sums[self->pair * rates->q + x] += self->period * drift;
    if (self->likely || is_empty(self))
        rates->flux_sums[self->site] +=
            (float)(self->period * gsel_flux(fabs(drift), 1 - unchanged * scale));

    int chosen = choose_mark(masses, allowed, present, total, chain->rng);
    if (chosen == present)
        return;
    gsel_destination to = destination_of(self, block, chosen);
    if (!(is_alone(to) && is_alone(move.from)))
        gsel_edge_make(&move, to);
    gsel_set_marks(chain, self->pair, block, chosen);
    self->marked[present] &= ~block;
    self->marked[chosen] |= block;
}

static void step(visit *self, uint64_t block, unsigned allowed)
{
    const gsel_graph_chain *chain = self->chain;
    allowed &= (1u << chain->work->prior.marks) - 1;
    if (gsel_ends_are_narrow(chain, chain->model->ends[self->pair]))
        step_within(self, block, allowed, true);
    else
        step_within(self, block, allowed, false);
}

/* Some but not all groups that have one mark may take any unused mark together. And the members of
 * a learned subset, if they have one mark, may take any other. */
static void step_blocks(visit *self)
{
    const gsel_graph_chain *chain = self->chain;
    const gsel_mark_prior *prior = &chain->work->prior;
    const uint8_t *marks = gsel_marks_of(chain, self->pair);
    const unsigned not_own = ~(1u << GSEL_OWN_MARK);
    if (self->marked[marks[0]] != chain->products->all_groups) {
        int mark = marks[gsel_rng_below(chain->rng, chain->model->q)];
        unsigned unused = 1u << mark;
        for (int other = 0; other < prior->marks; other++)
            unused |= (unsigned)(self->marked[other] == 0) << other;
        if (mark != GSEL_OWN_MARK && __builtin_popcountll(self->marked[mark]) > 1)
            step(self, self->marked[mark], unused & not_own);
    }
    for (int k = 0; k < prior->subsets; k++) {
        uint64_t block = prior->members[k];
        int mark = marks[__builtin_ctzll(block)];
        if (mark != GSEL_OWN_MARK && (block & ~self->marked[mark]) == 0)
            step(self, block, not_own);
    }
}

/* Leaves out each group with the dropout rate. The groups kept between dropouts are geometric. */
GSEL_INLINE uint64_t draw_block(const gsel_graph_chain *chain)
{
    const double *none_among = chain->work->prior.no_dropouts;
    uint64_t block = chain->products->all_groups;
    if (gsel_rng_uniform(chain->rng) < chain->work->prior.scattered_blocks)
        return block & gsel_rng_bits(chain->rng);
    for (int x = 0, q = chain->model->q; x < q; x++) {
        double uniform = gsel_rng_uniform(chain->rng);
        if (uniform < none_among[q - x])
            break;
        for (int kept = 1; uniform < none_among[kept]; kept++)
            x++;
        block ^= UINT64_C(1) << x;
    }
    return block;
}

static bool is_subset(const gsel_mark_prior *prior, uint64_t block)
{
    for (int k = 0; k < prior->subsets; k++)
        if (prior->members[k] == block)
            return true;
    return false;
}

/* Passes between an empty pair and one whose only weight is the first shared one. Among many groups
 * that weight nearly always has dropouts, so an empty pair draws a block with dropouts, and the
 * chance of that block multiplies its mass. Blocks that other steps move are left to them, since
 * (19) is noisy if two steps make the same change. */
static void step_shared_weight(visit *self)
{
    const gsel_graph_chain *chain = self->chain;
    const gsel_mark_prior *prior = &chain->work->prior;
    uint64_t block = self->marked[GSEL_FIRST_SHARED_MARK], all = chain->products->all_groups;
    if ((block | self->marked[GSEL_ABSENT_MARK]) != all)
        return;
    if (block == 0)
        block = draw_block(chain);
    int members = __builtin_popcountll(block);
    if (members < 2 || is_subset(prior, block))
        return;
    double rate = self->empty_rate;
    self->empty_rate *= prior->block_chances[members];
    step(self, block, 1u << GSEL_ABSENT_MARK | 1u << GSEL_FIRST_SHARED_MARK);
    self->empty_rate = rate;
}

/* Prepares for the steps of one site. If it is an unlikely one that is due, this also adds its part
 * in the last term of (19). */
GSEL_INLINE void enter_site(visit *self, int place, uint64_t groups, bool is_due)
{
    const gsel_rates *rates = &self->chain->rates;
    self->site = self->pair * rates->width + place;
    int level = rates->levels[self->site];
    self->period = self->likely ? gsel_rates_period(rates, self->pair, place) : 1;
    self->empty_rate = self->likely ? 1 : gsel_rate_at(level);
    if (is_due && !self->likely) {
        double amount = gsel_rate_at(-level) * rates->flux[self->site];
        GSEL_FOR_GROUPS (x, groups)
            rates->sums[self->pair * rates->q + x] -= amount;
    }
}

/* The blocks come first: what they do outlasts the steps of single groups, and not the reverse. */
static void visit_pair(const gsel_graph_chain *chain, size_t pair, uint64_t due_groups,
                       bool blocks_due)
{
    if (chain->model->patterns) {
        GSEL_KERNEL(gsel_draw_pair)(chain, pair, due_groups);
        return;
    }
    const uint8_t *marks = gsel_marks_of(chain, pair);
    uint64_t all = chain->products->all_groups;
    visit self = {chain, pair, .likely = gsel_bitset_has(chain->rates.likely, pair)};
    int q = chain->model->q;
    for (int x = 0; x < q; x++)
        self.marked[marks[x]] |= UINT64_C(1) << x;
    if (q > 1 && (blocks_due || !(self.likely || is_empty(&self)))) {
        enter_site(&self, q, all, blocks_due);
        if (chain->work->prior.marks > GSEL_FIRST_SHARED_MARK) {
            step_blocks(&self);
            step_shared_weight(&self);
        }
    }
    for (uint64_t left = all, next;
         (next = self.likely || is_empty(&self) ? left & due_groups : left);) {
        uint64_t group = next & -next;
        left &= -group - group;
        enter_site(&self, __builtin_ctzll(group), group, due_groups & group);
        step(&self, group, ~0u);
    }
}

void GSEL_KERNEL(gsel_visit_sites)(const gsel_graph_chain *chain)
{
    const gsel_rates *rates = &chain->rates;
    gsel_due due = chain->work->due;
    if (chain->model->patterns)
        GSEL_KERNEL(gsel_tabulate_patterns)(chain);
    for (size_t word = 0; word < gsel_bitset_words(rates->pairs); word++) {
        uint64_t left = due.pairs[word] | (chain->occupied[word] & ~rates->likely[word]);
        for (due.pairs[word] = 0; left; left &= left - 1) {
            size_t pair = 64 * word + __builtin_ctzll(left), first = pair * rates->width;
            uint64_t groups = gsel_bitset_take(due.sites, first, rates->q);
            visit_pair(chain, pair, groups,
                       rates->width > rates->q && gsel_bitset_take(due.sites, first + rates->q, 1));
        }
    }
}

/* The sites of a repeated pair keep their periods, counted in its visits. */
static void repeat_visit(const gsel_graph_chain *chain, size_t pair, int tick)
{
    const gsel_rates *rates = &chain->rates;
    const uint8_t *levels = rates->levels + pair * rates->width;
    size_t visits = (size_t)1 << rates->repeats[pair];
    size_t age = (rates->totals->earlier_passes + rates->totals->passes) * (visits - 1) +
                 tick * visits / GSEL_TICKS;
    uint64_t groups = 0;
    for (int x = 0; x < (rates->together ? 1 : rates->q); x++)
        groups |= (uint64_t)(((age + x) & ((1u << levels[x]) - 1)) == 0) << x;
    bool blocks = rates->width > rates->q && (age & ((1u << levels[rates->q]) - 1)) == 0;
    if (groups || blocks)
        visit_pair(chain, pair, groups, blocks);
}

void GSEL_KERNEL(gsel_repeat_visits)(const gsel_graph_chain *chain)
{
    const gsel_rates *rates = &chain->rates;
    for (int tick = 1; tick < GSEL_TICKS; tick++) {
        rates->totals->clock += 1.0 / GSEL_TICKS;
        for (size_t i = 0; i < gsel_repeats_due(rates, tick); i++)
            repeat_visit(chain, rates->repeated[i], tick);
    }
    rates->totals->clock = (double)rates->totals->passes;
}
