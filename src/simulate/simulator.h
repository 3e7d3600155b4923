/* What a study's `data.model` is: keys, a generator, and metrics of its own. */
#ifndef GSEL_SIMULATE_SIMULATOR_H
#define GSEL_SIMULATE_SIMULATOR_H

#include "base/settings.h"
#include "score/metrics.h"

/* Borrows every pointer. */
typedef struct gsel_design {
    const gsel_settings *keys;
    const gsel_graph *graph; /* the file that the GSEL_GRAPH key names, or NULL */
    const double *weights;   /* [graph->q][pairs] if that file has weights, or NULL */
    const struct gsel_fitted_model *fitted; /* if that file is a fit's, or NULL */
} gsel_design;

typedef struct gsel_simulator {
    const char *name, *summary;
    /* Raised whenever the same keys and streams would give other data or another score, so that a
     * stored study never mixes the two. */
    int revision;
    bool draws_types; /* whether its variables can be ordinal or nominal */
    const gsel_setting
        *keys[GSEL_MAX_SETTING_LISTS]; /* with `redraw_graph`, if the truth is random */

    /* Refuses keys that do not go together, naming one of them first. */
    gsel_status (*shape)(const gsel_design *design, gsel_shape *shape, gsel_error *err);
    /* The truth comes from truth_stream alone. Every design is given the same streams, so that the
     * cells of a sweep are paired: more rows must leave the first rows of each group as they were,
     * and more gaps must only hide more values. Both outputs start zeroed; names stay NULL. */
    gsel_status (*draw)(const gsel_design *design, gsel_stream truth_stream,
                        gsel_stream data_stream, gsel_truth *truth, gsel_data *data,
                        gsel_error *err);

    gsel_scoring scoring;
} gsel_simulator;

#endif
