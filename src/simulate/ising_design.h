/* The `ising` model's keys, checked against each other, and the truth that they describe. */
#ifndef GSEL_SIMULATE_ISING_DESIGN_H
#define GSEL_SIMULATE_ISING_DESIGN_H

#include "simulate/families.h"
#include "simulate/simulator.h"

extern const gsel_setting gsel_ising_keys[];

/* Borrows the design's pointers, and must not be copied: `family` points to `edges`. */
typedef struct gsel_ising_design {
    const gsel_settings *keys;
    gsel_shape shape;
    size_t rows[GSEL_MAX_GROUPS], edges[GSEL_MAX_GROUPS];
    gsel_family family;
    int same_as[GSEL_MAX_GROUPS];
    double overlap;
    const double *weights; /* those of the graph file, or NULL */
} gsel_ising_design;

gsel_status gsel_ising_design_read(const gsel_design *design, gsel_ising_design *ising,
                                   gsel_error *err);

/* Draws the graphs, their weights, and the main_effects[p] that all groups share. */
gsel_status gsel_ising_design_draw(const gsel_ising_design *ising, gsel_stream stream,
                                   gsel_truth *truth, double *main_effects, gsel_error *err);

#endif
