/* With a few groups, all of a pair's marks are drawn at once, by (16a) to (16c). */
#include <float.h>

#include "gaussian/edge_moves.h"
#include "gaussian/pattern_masses.h"

/* (5) */
GSEL_INLINE double weigh_marking(const gsel_mark_prior *prior, int q, unsigned marking)
{
    vdouble sum = {0};
    GSEL_FOR_VECTORS (k, prior->sets) {
        vdouble all = vload_double(prior->shares + k);
        for (int x = 0; x < q; x++)
            all *= vload_double(prior->chances[x][gsel_marking_mark(marking, x)] + k);
        sum += all;
    }
    return vsum_double(sum);
}

void GSEL_KERNEL(gsel_tabulate_patterns)(const gsel_graph_chain *chain)
{
    const gsel_patterns *patterns = chain->model->patterns;
    gsel_pattern_prior *prior = &chain->work->pattern_prior;
    for (int pattern = 0; pattern < GSEL_PATTERN_ROOM; pattern++) {
        double total = 0;
        for (int i = patterns->first_markings[pattern]; i < patterns->first_markings[pattern + 1];
             i++) {
            total += weigh_marking(&chain->work->prior, chain->model->q, patterns->markings[i]);
            prior->markings[i] = total;
        }
        prior->log_patterns[pattern] = total >= DBL_MIN ? gsel_quick_log(total) : -INFINITY;
    }
}

static unsigned draw_marking(const gsel_graph_chain *chain, int pattern)
{
    const gsel_patterns *patterns = chain->model->patterns;
    const double *totals = chain->work->pattern_prior.markings;
    int first = patterns->first_markings[pattern], last = patterns->first_markings[pattern + 1] - 1;
    int chosen = first;
    double point = gsel_rng_uniform(chain->rng) * totals[last];
    for (int i = first; i < last; i++)
        chosen += totals[i] <= point;
    return patterns->markings[chosen];
}

/* The square of w in (16c). */
static double other_notches(const gsel_graph_chain *chain, gsel_term ends)
{
    vdouble product = (vdouble){0} + 1;
    for (int end = 0; end < 2; end++) {
        const gsel_collapsed *regression =
            &chain->work->regressions[end ? ends.source : ends.response];
        int source = end ? ends.response : ends.source;
        GSEL_FOR_VECTORS (k, regression->size) {
            vdouble means = vload_double(regression->means + k);
            vdouble moments = means * means + vload_double(regression->variances + k);
            vlong others = (vload_long(regression->sources + k) != source) &
                           (vload_long(regression->groups + k) != 0);
            vdouble notches = (vdouble)((vlong)((vdouble){0} + chain->model->notch) & others);
            product *= moments / (moments + notches);
        }
    }
    return vproduct_double(product);
}

/* Removes or adds those of the blocks that `kept` lacks. */
static void move_blocks(const gsel_graph_chain *chain, gsel_term ends, const uint8_t *blocks,
                        const uint8_t *kept, bool adds)
{
    for (int i = 0; i < GSEL_FOUR && blocks[i]; i++) {
        if (blocks[i] == kept[0] || blocks[i] == kept[1] || blocks[i] == kept[2] ||
            blocks[i] == kept[3])
            continue;
        gsel_edge_move move = {chain, ends, blocks[i], .from = {.has_edge = !adds}};
        if (gsel_edge_begin(&move))
            gsel_edge_make(&move, (gsel_destination){.has_edge = adds});
    }
}

static void change_pattern(const gsel_graph_chain *chain, gsel_term ends, int from, int to)
{
    const gsel_patterns *patterns = chain->model->patterns;
    move_blocks(chain, ends, patterns->blocks[from], patterns->blocks[to], false);
    move_blocks(chain, ends, patterns->blocks[to], patterns->blocks[from], true);
}

/* The patterns' masses, and some of their sums. */
typedef struct weighed {
    float masses[GSEL_PATTERN_ROOM]; /* but 0 for the present one */
    double stays, leaves;            /* its mass, and the others' */
    vquad flips;                     /* by group: of those that would change its edge */
} weighed;

GSEL_INLINE void add_masses(const gsel_patterns *patterns, int present, int q, weighed *all)
{
    vfloat moving = {0}, flipping[GSEL_FOUR] = {0};
    all->stays = all->masses[present];
    for (int first = 0; first < patterns->starts[q + 1]; first += GSEL_LANES) {
        vfloat masses = vmasked(vlane_numbers() + first != present, vload(all->masses + first));
        vint flips = (vint)vload((const float *)patterns->edges + first) ^ patterns->edges[present];
        vstore(all->masses + first, masses);
        moving += masses;
        GSEL_UNROLLED
        for (int x = 0; x < q; x++)
            flipping[x] += vmasked((flips & 1 << x) != 0, masses);
    }
    all->leaves = vsum(moving);
    all->flips = vsums(flipping[0], flipping[1], flipping[2], flipping[3]);
}

/* Liu's draw, as after (16); -1 to stay. Also gives the pattern's probability over its chance. */
GSEL_INLINE int propose(const weighed *all, int count, gsel_rng *rng, double *importance)
{
    double left = gsel_rng_uniform(rng) * (1 / GSEL_EAGERNESS), total = all->stays + all->leaves;
    if (left * all->stays >= all->leaves)
        return -1;
    for (int pattern = 0; pattern < count; pattern++) {
        double mass = all->masses[pattern], divisor = total - GSEL_MIN(mass, all->stays);
        if ((left -= mass / divisor) < 0) {
            *importance = divisor / (total * GSEL_EAGERNESS);
            return pattern;
        }
    }
    return -1;
}

/* (16c), with its term (19b) times `weight`. Returns whether the regressions took the pattern. */
static bool try_pattern(const gsel_graph_chain *chain, size_t pair, int from, int to, double weight)
{
    const int32_t *edges = chain->model->patterns->edges;
    gsel_term ends = chain->model->ends[pair];
    double before = other_notches(chain, ends);
    change_pattern(chain, ends, from, to);
    double chance = GSEL_MIN(sqrt(other_notches(chain, ends) / before), 1);
    GSEL_FOR_GROUPS (x, (uint64_t)(edges[from] ^ edges[to]))
        chain->rates.sums[pair * chain->model->q + x] +=
            (edges[from] >> x & 1 ? weight : -weight) * (1 - chance);
    if (gsel_rng_uniform(chain->rng) >= chance) {
        change_pattern(chain, ends, to, from);
        return false;
    }
    gsel_rates_count_change(&chain->rates, pair, edges[to] & ~edges[from], 1);
    gsel_rates_count_change(&chain->rates, pair, edges[from] & ~edges[to], -1);
    if (edges[to])
        gsel_bitset_add(chain->occupied, pair);
    else
        gsel_bitset_remove(chain->occupied, pair);
    return true;
}

GSEL_INLINE void draw_pair(const gsel_graph_chain *chain, size_t pair, bool is_due, int q)
{
    const gsel_patterns *patterns = chain->model->patterns;
    const gsel_rates *rates = &chain->rates;
    gsel_term ends = chain->model->ends[pair];
    if (!(chain->products->varies[ends.response] & chain->products->varies[ends.source]))
        return;
    uint8_t *marks = gsel_marks_of(chain, pair);
    unsigned marking = 0;
    for (int x = 0; x < q; x++)
        marking |= (unsigned)marks[x] << GSEL_MARK_BITS * x;
    int pattern = patterns->pattern_of[marking];
    bool likely = gsel_bitset_has(rates->likely, pair);
    int level = likely ? 0 : rates->levels[pair * q];
    double period = likely ? gsel_rates_period(rates, pair, 0) : 1;

    weighed all = {0};
    gsel_weigh_patterns(chain, ends, q, level, all.masses);
    add_masses(patterns, pattern, q, &all);
    double scale = period / (all.stays + all.leaves), importance;
    if (!isfinite(scale))
        return;
    for (size_t x = 0, cell = pair * q; x < (size_t)q; x++, cell++) { /* (19) */
        rates->sums[cell] += (marks[x] ? -scale : scale) * all.flips[x];
        if (is_due && !likely)
            rates->sums[cell] -= gsel_rate_at(-level) * rates->flux[cell];
        if (likely || marking == 0)
            rates->flux_sums[cell] +=
                (float)(scale * (likely ? gsel_flux(all.flips[x], all.leaves) : all.flips[x]));
    }

    int proposed = propose(&all, patterns->starts[q + 1], chain->rng, &importance);
    if (proposed >= 0 && try_pattern(chain, pair, pattern, proposed, period * importance))
        pattern = proposed;
    marking = pattern > 0 ? draw_marking(chain, pattern) : 0;
    for (int x = 0; x < q; x++)
        marks[x] = (uint8_t)gsel_marking_mark(marking, x);
}

void GSEL_KERNEL(gsel_draw_pair)(const gsel_graph_chain *chain, size_t pair, bool is_due)
{
    if (chain->model->q == 2)
        draw_pair(chain, pair, is_due, 2);
    else if (chain->model->q == 3)
        draw_pair(chain, pair, is_due, 3);
    else
        draw_pair(chain, pair, is_due, GSEL_FOUR);
}
