/* Two correlated variables can stand in for each other in a third one's regression. Passing from
 * one to the other through both, or neither, is rare, so this move does it in one step (20). */
#include "gaussian/edge_moves.h"

/* Tuning. A swap is weighed only with some chance, which is small unless both pairs are in doubt.
 */
static const double OFFERS_PER_WEIGHT = 0.3, LEAST_CHANCE = 0.03, CHANCE_PER_DEVIATION = 2;

/* A weight of the pair (hub, giver) is offered to the pair (hub, taker). */
typedef struct offer {
    int hub, giver, taker, mark;
    uint64_t block;
    size_t given, taken;
} offer;

static int weights_of(const gsel_collapsed *regression)
{
    return regression->size - GSEL_FIRST_COLUMN;
}

static int random_column(const gsel_graph_chain *chain, const gsel_collapsed *regression)
{
    return GSEL_FIRST_COLUMN + (int)gsel_rng_below(chain->rng, weights_of(regression));
}

static bool is_worth_weighing(const gsel_graph_chain *chain, const offer *swap)
{
    const float *means = chain->rates.means + __builtin_ctzll(swap->block);
    double given = means[swap->given * chain->model->q],
           taken = means[swap->taken * chain->model->q];
    double variance = GSEL_MIN(given * (1 - given), taken * (1 - taken));
    double chance = CHANCE_PER_DEVIATION * sqrt(variance);
    return gsel_rng_uniform(chain->rng) < GSEL_MAX(chance, LEAST_CHANCE);
}

static bool can_take(const gsel_graph_chain *chain, const offer *swap)
{
    const uint8_t *marks = gsel_marks_of(chain, swap->taken);
    int q = chain->model->q;
    return (chain->products->varies[swap->hub] & chain->products->varies[swap->taker]) &&
           (swap->block & ~gsel_marked(marks, q, GSEL_ABSENT_MARK)) == 0 &&
           (swap->mark == GSEL_OWN_MARK || !gsel_marked(marks, q, swap->mark));
}

static double prior_odds(const gsel_graph_chain *chain, const offer *swap, size_t pair)
{
    double masses[GSEL_MOST_MARKS] = {0};
    gsel_weigh_marks(chain, gsel_marks_of(chain, pair), swap->block,
                     1u << GSEL_ABSENT_MARK | 1u << swap->mark, masses);
    return masses[swap->mark] / masses[GSEL_ABSENT_MARK];
}

/* The hub's regression changes twice, so its first change is made at once, and undone if need be.
 */
static void try_swap(const gsel_graph_chain *chain, const offer *swap)
{
    gsel_graph_workspace *work = chain->work;
    gsel_collapsed *hub = &work->regressions[swap->hub], *giver = &work->regressions[swap->giver],
                   *taker = &work->regressions[swap->taker];
    if (!gsel_collapsed_reserve(hub, &work->arena) ||
        !gsel_collapsed_reserve(giver, &work->arena) ||
        !gsel_collapsed_reserve(taker, &work->arena))
        return;
    gsel_move *at_hub = &work->moves[0], *at_giver = &work->moves[1], *at_taker = &work->moves[2];
    gsel_ratio ratio = GSEL_EVEN_RATIO;
    gsel_end_begin(chain, at_giver, swap->giver, swap->hub, swap->block, true, false);
    gsel_end_weigh(chain, at_giver, swap->giver, GSEL_ABSENT_COLUMN, &ratio);
    gsel_end_begin(chain, at_taker, swap->taker, swap->hub, swap->block, false, false);
    gsel_end_weigh(chain, at_taker, swap->taker, taker->size, &ratio);
    gsel_end_begin(chain, at_hub, swap->hub, swap->giver, swap->block, true, false);
    gsel_end_weigh(chain, at_hub, swap->hub, GSEL_ABSENT_COLUMN, &ratio);
    gsel_move_make(*at_hub, GSEL_ABSENT_COLUMN);
    gsel_end_begin(chain, at_hub, swap->hub, swap->taker, swap->block, false, false);
    gsel_end_weigh(chain, at_hub, swap->hub, hub->size, &ratio);

    double odds = gsel_ratio_value(chain, ratio) * prior_odds(chain, swap, swap->taken) /
                  prior_odds(chain, swap, swap->given) * weights_of(giver) /
                  (weights_of(taker) + 1);
    if (gsel_rng_uniform(chain->rng) < odds) {
        gsel_move_make(*at_giver, GSEL_ABSENT_COLUMN);
        gsel_move_make(*at_taker, taker->size);
        gsel_set_marks(chain, swap->given, swap->block, GSEL_ABSENT_MARK);
        gsel_set_marks(chain, swap->taken, swap->block, swap->mark);
        gsel_rates_count_swap(&chain->rates, swap->given, swap->block, -1);
        gsel_rates_count_swap(&chain->rates, swap->taken, swap->block, 1);
    } else {
        gsel_end_begin(chain, at_hub, swap->hub, swap->giver, swap->block, false, false);
    }
    gsel_move_make(*at_hub, hub->size);
}

static void make_offer(const gsel_graph_chain *chain, int hub)
{
    const gsel_collapsed *regressions = chain->work->regressions;
    int column = random_column(chain, &regressions[hub]);
    offer swap = {hub, regressions[hub].sources[column], .block = regressions[hub].groups[column]};
    swap.taker = regressions[swap.giver].sources[random_column(chain, &regressions[swap.giver])];
    if (swap.taker == hub)
        return;
    swap.given = gsel_pair_index(chain->model->p, hub, swap.giver);
    swap.taken = gsel_pair_index(chain->model->p, hub, swap.taker);
    swap.mark = gsel_marks_of(chain, swap.given)[__builtin_ctzll(swap.block)];
    if (is_worth_weighing(chain, &swap) && can_take(chain, &swap))
        try_swap(chain, &swap);
}

void GSEL_KERNEL(gsel_swap_sources)(const gsel_graph_chain *chain)
{
    /* A swap leaves the hub's number of weights as it was, so this choice is symmetric. */
    for (int hub = 0; hub < chain->model->p; hub++) {
        double offers = OFFERS_PER_WEIGHT * weights_of(&chain->work->regressions[hub]);
        for (int left = (int)(offers + gsel_rng_uniform(chain->rng)); left > 0; left--)
            make_offer(chain, hub);
    }
}
