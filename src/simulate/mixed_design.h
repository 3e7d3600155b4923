/* The `mixed` model's keys, and the truth that they describe: partial correlations and margins for
 * each group. Either a latent Gaussian or a pairwise field then draws rows from that truth. */
#ifndef GSEL_SIMULATE_MIXED_DESIGN_H
#define GSEL_SIMULATE_MIXED_DESIGN_H

#include "simulate/families.h"
#include "simulate/simulator.h"

/* Columns come in this order. */
typedef enum gsel_drawn_type {
    GSEL_DRAWN_NOMINAL,
    GSEL_DRAWN_BINARY,
    GSEL_DRAWN_COUNT,
    GSEL_DRAWN_CONTINUOUS,
    GSEL_DRAWN_ORDINAL,
    GSEL_DRAWN_TYPES
} gsel_drawn_type;

enum { GSEL_MOST_DRAWN_LEVELS = 12, GSEL_MOST_DRAWN_VALUES = 41 };

/* A column's values are 0 to values - 1; a continuous one has none. */
typedef struct gsel_drawn_margin {
    int values;
    double shares[GSEL_MOST_DRAWN_VALUES];
} gsel_drawn_margin;

typedef struct gsel_mixed_design {
    const gsel_settings *keys; /* borrowed */
    gsel_shape shape;
    size_t rows[GSEL_MAX_GROUPS], edges, differences;
    int of_type[GSEL_DRAWN_TYPES];
    int confounders; /* whether or not the shape has them as covariates */

    /* Filled by gsel_mixed_design_draw. */
    gsel_drawn_type *types;     /* [p] */
    gsel_drawn_margin *margins; /* [q][p] */
    const double *partials;     /* [q][pairs]: the truth's weights */
    double *factors;            /* [q][p][p]: Cholesky factors of I minus the partials */
    double *deviations;         /* [q][p]: of the Gaussian with that concentration */
    double *effects;            /* [p][confounders] */
} gsel_mixed_design;

extern const gsel_setting gsel_mixed_keys[];

gsel_status gsel_mixed_design_read(const gsel_settings *keys, gsel_mixed_design *design,
                                   gsel_error *err);

/* All memory comes from the truth's arena. */
gsel_status gsel_mixed_design_draw(gsel_mixed_design *design, gsel_stream stream, gsel_truth *truth,
                                   gsel_error *err);

/* One group's rows. The caller has drawn their confounders. */
typedef struct gsel_mixed_rows {
    int group;
    size_t count, stride;
    const double *confounders; /* [count][confounders] */
    double *values;            /* [p][stride] */
    gsel_stream truth_stream, stream;
} gsel_mixed_rows;

/* Both leave any failure in the arena. */
void gsel_mixed_draw_latent(const gsel_mixed_design *design, gsel_mixed_rows rows,
                            gsel_arena *arena);
void gsel_mixed_draw_field(const gsel_mixed_design *design, gsel_mixed_rows rows,
                           gsel_arena *arena);

/* How far a row's confounders move a column. */
static inline double gsel_mixed_confounding(const gsel_mixed_design *design, int column,
                                            const double *confounders)
{
    double total = 0;
    for (int j = 0; j < design->confounders; j++)
        total += design->effects[column * design->confounders + j] * confounders[j];
    return total;
}

#endif
