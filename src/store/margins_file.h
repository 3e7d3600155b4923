/* The margins in a fit's file. Failures stay in the file's status. */
#ifndef GSEL_STORE_MARGINS_FILE_H
#define GSEL_STORE_MARGINS_FILE_H

#include "simulate/margins.h"
#include "store/h5.h"

#define GSEL_MARGINS_PATH "margins"

void gsel_margins_write(gsel_h5 *file, const gsel_data *data, const gsel_estimate *estimate,
                        bool keeps_types);
gsel_margins gsel_margins_read(gsel_h5 *file, const gsel_shape *shape, gsel_arena *arena);

#endif
