/* Gibbs steps on the marks of one pair at a time. */
#include "gaussian/edge_moves.h"

/* Below 1, or two marks of equal mass would alternate for ever. */
static const double EAGERNESS = 0.95;
/* Tuning: the dropouts to be expected in a pair before they get a step of their own. */
static const double FEWEST_DROPOUTS = 0.25;

void GSEL_KERNEL(gsel_build_regressions)(const gsel_graph_chain *chain, double slab_variance)
{
    const gsel_products *products = chain->products;
    int q = chain->model->q;
    for (int a = 0; a < chain->model->p; a++)
        gsel_collapsed_clear(&chain->work->regressions[a],
                             gsel_products_sum(products, a, a, products->all_groups),
                             slab_variance);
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
    gsel_edge_move move = {chain, chain->model->ends[pair], block, joins ? absent : shared};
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
    bool is_local;
    double empty_rate, period;        /* epsilon of (18), and the weight in (19) */
    uint64_t marked[GSEL_MOST_MARKS]; /* the groups with each mark */
} visit;

static gsel_destination destination_of(const visit *self, uint64_t block, int mark)
{
    return (gsel_destination){mark != GSEL_ABSENT_MARK,
                              mark >= GSEL_FIRST_SHARED_MARK ? self->marked[mark] & ~block : 0};
}

static bool is_alone(gsel_destination place)
{
    return place.has_edge && !place.partners;
}

/* (16). Trying to leave the present mark mixes faster than a plain Gibbs draw (Liu 1996). */
static int choose_mark(const double *masses, int count, int present, double total, gsel_rng *rng)
{
    double left = gsel_rng_uniform(rng) * (1 / EAGERNESS);
    for (int mark = 0; mark < count; mark++)
        if (mark != present &&
            (left -= masses[mark] / (total - GSEL_MIN(masses[mark], masses[present]))) < 0)
            return mark;
    return present;
}

/* Redraws the mark that a block's groups have in common, among those in the bit set `allowed`
 * (16). */
static void step(visit *self, uint64_t block, unsigned allowed)
{
    const gsel_graph_chain *chain = self->chain;
    const uint8_t *marks = gsel_marks_of(chain, self->pair);
    int present = marks[__builtin_ctzll(block)], count = chain->work->prior.marks;
    gsel_edge_move move = {chain, chain->model->ends[self->pair], block,
                           destination_of(self, block, present)};
    if (!gsel_edge_begin(&move))
        return;
    double masses[GSEL_MOST_MARKS], total = 0, unchanged = 0;
    gsel_weigh_marks(chain, marks, block, count, masses);
    if ((self->marked[GSEL_ABSENT_MARK] | block) == chain->products->all_groups)
        masses[GSEL_ABSENT_MARK] *= self->empty_rate;

    /* A weight of its own and an unused shared one are the same to the likelihood. */
    double if_alone = is_alone(move.from) ? 1 : -1;
    for (int mark = 0; mark < count; mark++) {
        gsel_destination to = destination_of(self, block, mark);
        if (!(allowed >> mark & 1))
            masses[mark] = 0;
        else if (mark == present || (is_alone(to) && is_alone(move.from)))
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
    if (rates->likely[self->pair] || !gsel_bitset_has(chain->occupied, self->pair))
        rates->flux_sums[self->site] += (float)(self->period * (1 - unchanged * scale));

    int chosen = choose_mark(masses, count, present, total, chain->rng);
    if (chosen == present)
        return;
    gsel_destination to = destination_of(self, block, chosen);
    if (!(is_alone(to) && is_alone(move.from)))
        gsel_edge_make(&move, to);
    gsel_set_marks(chain, self->pair, block, chosen);
    if (self->is_local)
        gsel_rates_add_change(rates, self->pair, block,
                              (present == GSEL_ABSENT_MARK) - (chosen == GSEL_ABSENT_MARK));
    self->marked[present] &= ~block;
    self->marked[chosen] |= block;
}

/* The groups that have one mark may take any unused mark together. And the members of a learned
 * subset, if they have one mark, may take any other. */
static void step_blocks(visit *self)
{
    const gsel_graph_chain *chain = self->chain;
    const gsel_mark_prior *prior = &chain->work->prior;
    const uint8_t *marks = gsel_marks_of(chain, self->pair);
    const unsigned not_own = ~(1u << GSEL_OWN_MARK);
    int mark = marks[gsel_rng_below(chain->rng, chain->model->q)];
    unsigned unused = 1u << mark;
    for (int other = 0; other < prior->marks; other++)
        unused |= (unsigned)(self->marked[other] == 0) << other;
    if (mark != GSEL_OWN_MARK && __builtin_popcountll(self->marked[mark]) > 1)
        step(self, self->marked[mark], unused & not_own);

    for (int k = 0; k < prior->subsets; k++) {
        uint64_t block = prior->members[k];
        mark = marks[__builtin_ctzll(block)];
        if (mark != GSEL_OWN_MARK && (block & ~self->marked[mark]) == 0)
            step(self, block, not_own);
    }
}

/* Among many groups a shared weight nearly always has dropouts, which would keep the steps above
 * from removing it or bringing it in. So an empty pair draws a block with dropouts, and the chance
 * of that block multiplies its mass. */
static void step_with_dropouts(visit *self)
{
    const gsel_graph_chain *chain = self->chain;
    int q = chain->model->q;
    double dropout = chain->learned->dropout, rate = self->empty_rate;
    uint64_t block = self->marked[GSEL_FIRST_SHARED_MARK];
    if (dropout * q < FEWEST_DROPOUTS ||
        (block | self->marked[GSEL_ABSENT_MARK]) != chain->products->all_groups)
        return;
    for (int x = 0, empty = block == 0; empty && x < q; x++)
        block |= (uint64_t)(gsel_rng_uniform(chain->rng) > dropout) << x;
    int members = __builtin_popcountll(block);
    if (members == 0)
        return;
    self->empty_rate *= pow(1 - dropout, members) * pow(dropout, q - members);
    step(self, block, 1u << GSEL_ABSENT_MARK | 1u << GSEL_FIRST_SHARED_MARK);
    self->empty_rate = rate;
}

static void visit_pair(const gsel_graph_chain *chain, size_t pair, bool is_local)
{
    const gsel_rates *rates = &chain->rates;
    const uint8_t *marks = gsel_marks_of(chain, pair);
    uint64_t *due = chain->work->due.sites;
    bool likely = rates->likely[pair];
    visit self = {chain, pair, .site = pair * rates->width, .is_local = is_local};
    for (int x = 0; x < rates->q; x++)
        self.marked[marks[x]] |= UINT64_C(1) << x;
    for (int place = 0; place < rates->width; place++, self.site++) {
        if (!gsel_bitset_has(due, self.site) && (likely || !gsel_bitset_has(chain->occupied, pair)))
            continue;
        gsel_bitset_remove(due, self.site);
        double period = gsel_rates_period(rates, self.site);
        self.period = is_local ? 0 : likely ? period : 1;
        self.empty_rate = likely ? 1 : 1 / period;
        if (place < rates->q)
            step(&self, UINT64_C(1) << place, ~0u);
        else if (chain->work->prior.marks > GSEL_FIRST_SHARED_MARK) {
            step_blocks(&self);
            step_with_dropouts(&self);
        }
    }
}

void GSEL_KERNEL(gsel_visit_sites)(const gsel_graph_chain *chain)
{
    const gsel_rates *rates = &chain->rates;
    uint64_t *due = chain->work->due.pairs;
    for (size_t word = 0; word < gsel_bitset_words(rates->pairs); word++) {
        for (uint64_t left = due[word] | chain->occupied[word]; left; left &= left - 1) {
            size_t pair = 64 * word + __builtin_ctzll(left);
            if (!rates->likely[pair] || gsel_bitset_has(due, pair))
                visit_pair(chain, pair, false);
            const uint8_t *marks = gsel_marks_of(chain, pair);
            for (int x = 0; x < rates->q; x++)
                rates->sums[pair * rates->q + x] += marks[x] != GSEL_ABSENT_MARK;
        }
        due[word] = 0;
    }
}

void GSEL_KERNEL(gsel_visit_variable)(const gsel_graph_chain *chain, int a)
{
    for (int b = 0, p = chain->model->p; b < p; b++) {
        if (b == a)
            continue;
        size_t pair = gsel_pair_index(p, a, b);
        if (gsel_rates_choose_in_pair(&chain->rates, pair, chain->work->due.sites, chain->rng) ||
            gsel_bitset_has(chain->occupied, pair))
            visit_pair(chain, pair, true);
    }
}
