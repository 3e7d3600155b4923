/* A power analysis in its study's file. Failures stay in the file's status. */
#ifndef GSEL_STORE_POWER_FILE_H
#define GSEL_STORE_POWER_FILE_H

#include "store/h5.h"
#include "study/power.h"

void gsel_power_write(gsel_h5 *file, const gsel_power *power);

/* Leaves `power` zeroed if the file has none. */
void gsel_power_read(gsel_h5 *file, gsel_power *power, gsel_arena *arena);

#endif
