#include "gaussian/scattered.h"

/* The model, in (5a). */
static const double SCATTERED_COUNT = 0.15;
static const double CHANCES[GSEL_MOST_MARKS] = {
    [GSEL_ABSENT_MARK] = 0.5, [GSEL_OWN_MARK] = 0.02, [GSEL_FIRST_SHARED_MARK] = 0.48};
enum { FEWEST_GROUPS = 3 };

double gsel_scattered_count(int q)
{
    return q >= FEWEST_GROUPS ? SCATTERED_COUNT : 0;
}

double gsel_scattered_chance(int mark)
{
    return CHANCES[mark];
}

/* The chance that a pair is scattered, from its chances of its marks if it is and if it is not. */
static double posterior(const gsel_learned *prior, double if_scattered, double otherwise)
{
    double mass = prior->scattered_share * if_scattered;
    return mass / (mass + (1 - prior->scattered_share) * otherwise);
}

bool gsel_scattered_draw(const gsel_graph_chain *chain, const uint8_t *marks, gsel_term_state term)
{
    const gsel_learned *prior = chain->learned;
    if (prior->scattered_share == 0)
        return false;
    double chance = 1, masses[GSEL_MAX_SETS];
    for (int x = 0; x < prior->q; x++)
        chance *= CHANCES[marks[x]];
    double otherwise = gsel_learned_weigh_sets(prior, *term.pattern, term.labels, masses);
    return gsel_rng_uniform(chain->rng) < posterior(prior, chance, otherwise);
}

size_t gsel_scattered_update(const gsel_graph_chain *chain, size_t occupied, size_t scattered)
{
    gsel_learned *prior = chain->learned;
    double count = gsel_scattered_count(prior->q), pairs = (double)chain->model->pairs;
    if (count == 0)
        return 0;
    double chance = posterior(prior, pow(CHANCES[GSEL_ABSENT_MARK], prior->q),
                              gsel_learned_empty_chance(prior));
    /* The gaps between the empty pairs that are scattered have a geometric distribution. */
    double rate = -log1p(-chance), left = pairs - (double)occupied;
    while (chance > 0 && (left -= ceil(-log(gsel_rng_uniform(chain->rng)) / rate)) >= 0)
        scattered++;
    prior->scattered_share = gsel_rng_beta(chain->rng, count + (double)scattered,
                                           2 * prior->p + pairs - (double)scattered);
    return scattered;
}
