/* Which variables depend on the factor: the circles of a profile graph. */
#ifndef GSEL_PROFILE_VERTICES_H
#define GSEL_PROFILE_VERTICES_H

#include "profile/sample.h"

/* The regression of one variable on the covariates and its neighbours, without and with a mean for
 * each level. */
typedef struct gsel_level_test {
    double without, with; /* residual sums of squares */
    int df_without, df_with;
} gsel_level_test;

/* Fills tests[p], each on the rows where its variable was observed. A neighbour is joined to it at
 * some level of `graph`, which may be NULL. */
gsel_status gsel_vertices_test(const gsel_sample *sample, const gsel_graph *graph,
                               gsel_level_test *tests, gsel_error *err);

/* Adds to the estimate's circles, which may be absent, the fewest that make `graph` compatible. */
gsel_status gsel_vertices_complete(const gsel_graph *graph, gsel_reading reading,
                                   gsel_estimate *estimate, gsel_error *err);

/* The circles of the estimate's selected graph, by Bayes factors and then by completion. */
gsel_status gsel_vertices_select(const gsel_sample *sample, gsel_estimate *estimate,
                                 gsel_error *err);

#endif
