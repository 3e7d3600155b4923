/* Draws of the weights that a chain's state leaves out. */
#ifndef GSEL_GAUSSIAN_WEIGHTS_H
#define GSEL_GAUSSIAN_WEIGHTS_H

#include "gaussian/chain.h"
#include "mcmc/draws.h"

/* The slab under which weights are drawn, and the regressions must stand for this file. */
double gsel_weights_slab_variance(const gsel_graph_model *model);

/* Adds each edge's partial correlation (21), or its correlation, to a draw. */
void gsel_weights_record(const gsel_graph_chain *chain, const gsel_draws *draws, gsel_draw *draw,
                         gsel_rng *rng);

/* Each variable's distribution given its neighbours, in the data's own units. */
typedef struct gsel_conditionals {
    int p;
    const gsel_collapsed *regressions; /* [p], with their weights drawn */
    const double *units;               /* [q][p] */
    double *precisions;                /* [p]: of the residuals, in those units */
} gsel_conditionals;

/* Draws (22). This spoils the regressions. */
void gsel_conditionals_draw(const gsel_conditionals *conditionals, const gsel_graph_chain *chain);

/* 0 where the variable is constant. */
static inline double gsel_conditional_precision(const gsel_conditionals *conditionals, int group,
                                                int a)
{
    double unit = conditionals->units[group * conditionals->p + a];
    return conditionals->precisions[a] * unit * unit;
}

/* The precision times the coefficient of a column of a's regression; 0 outside its groups. */
static inline double gsel_conditional_pull(const gsel_conditionals *conditionals, int group, int a,
                                           int column)
{
    const gsel_collapsed *regression = &conditionals->regressions[a];
    const double *units = conditionals->units + group * conditionals->p;
    if (!(regression->groups[column] >> group & 1))
        return 0;
    return conditionals->precisions[a] * regression->drawn[column] * units[a] *
           units[regression->sources[column]];
}

/* Fills row[p] with a's conditional, as a row of a concentration matrix. */
void gsel_conditional_row(const gsel_conditionals *conditionals, int group, int a, double *row);

#endif
