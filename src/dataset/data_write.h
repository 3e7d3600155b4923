#ifndef GSEL_DATASET_DATA_WRITE_H
#define GSEL_DATASET_DATA_WRITE_H

#include <stdio.h>

#include "fit/data.h"

/* A CSV with the column `group` if it is asked for, the variables and then the covariates, at full
 * precision. The caller checks the stream. */
void gsel_data_write(FILE *out, const gsel_data *data, bool with_groups);

#endif
