/* Which groups the learned prior links: (18) of docs/maths/learned-prior.md. */
#include <string.h>

#include "graph/graph.h"
#include "prior/learned.h"

/* The model: the threshold of (18). */
static const double LINK_CORRELATION = 0.25;

void gsel_learned_add_links(const gsel_learned *prior, double *links)
{
    double chances[GSEL_MAX_GROUPS][GSEL_MAX_SETS], overall[GSEL_MAX_GROUPS]; /* of an edge */
    for (int x = 0; x < prior->q; x++) {
        overall[x] = 0;
        for (int k = 0; k < prior->sets; k++) {
            chances[x][k] =
                1 - gsel_learned_absent_chance(prior, gsel_learned_role(prior, k, x), x);
            overall[x] += prior->set_shares[k] * chances[x][k];
        }
    }
    for (int x = 0; x < prior->q; x++) {
        for (int h = x + 1; h < prior->q; h++) {
            double covariance = -overall[x] * overall[h];
            for (int k = 0; k < prior->sets; k++)
                covariance += prior->set_shares[k] * chances[x][k] * chances[h][k];
            double variances = overall[x] * (1 - overall[x]) * overall[h] * (1 - overall[h]);
            *links++ += covariance > LINK_CORRELATION * sqrt(variances);
        }
    }
}

double gsel_learned_link_prior(int p, int q, size_t terms, double empty_extra)
{
    enum { DRAWS = 2000 };
    gsel_rng rng = gsel_rng_start((gsel_stream){{0}});
    double linked = 0, total = 0;
    for (int draw = 0; draw < DRAWS / q; draw++) {
        gsel_learned prior = gsel_learned_draw(p, q, 1, &rng);
        double links[GSEL_MAX_GROUPS * (GSEL_MAX_GROUPS - 1) / 2];
        double weight = 1 + empty_extra * pow(gsel_learned_empty_chance(&prior), (double)terms);
        memset(links, 0, gsel_pairs(q) * sizeof *links);
        gsel_learned_add_links(&prior, links);
        for (size_t link = 0; link < gsel_pairs(q); link++) {
            linked += weight * links[link];
            total += weight;
        }
    }
    return round(100 * linked / total) / 100;
}
