/* Every simulator, and the one way to draw a data set. */
#ifndef GSEL_SIMULATE_TABLE_H
#define GSEL_SIMULATE_TABLE_H

#include "simulate/simulator.h"

/* Ends with NULL. */
extern const gsel_simulator *const gsel_simulators[];

gsel_status gsel_simulator_find(const char *name, const gsel_simulator **simulator,
                                gsel_error *err);

/* Draws one replicate. `first_root` is the root of replicate 0, whose truth serves every replicate
 * unless `redraw_graph` is set. The caller frees both outputs whatever the status. */
gsel_status gsel_simulator_draw(const gsel_simulator *simulator, const gsel_design *design,
                                gsel_stream first_root, gsel_stream root, gsel_truth *truth,
                                gsel_data *data, gsel_error *err);

#endif
