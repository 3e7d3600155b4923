/* The distinct values of a column, and the type that they suggest. The command and the library both
 * give a data set its types through these. */
#ifndef GSEL_FIT_LEVELS_H
#define GSEL_FIT_LEVELS_H

#include "fit/data.h"

enum { GSEL_MOST_SCALE_POINTS = 12, GSEL_MAX_COVARIATE_LEVELS = 100 };

/* Starts zeroed. */
typedef struct gsel_levels {
    int count; /* stops at one more than GSEL_MAX_COVARIATE_LEVELS */
    double values[GSEL_MAX_COVARIATE_LEVELS + 1]; /* in rising order */
    double lowest;
    size_t observed, at_lowest;
} gsel_levels;

/* Passes over NaN. */
void gsel_levels_add(gsel_levels *levels, double value);

gsel_levels gsel_levels_of(const double *values, size_t count, size_t stride);

/* Binary, ordinal or continuous. Numbers alone never show that they are nominal. */
gsel_variable_type gsel_levels_type(const gsel_levels *levels);

/* Such as "ordinal". */
const char *gsel_type_name(gsel_variable_type type);

/* Gives a type to a variable in `values`, and names its levels by their numbers. The values of a
 * binary or nominal one become the positions of their levels. Refuses a nominal one with too many
 * levels. */
gsel_status gsel_data_set_type(gsel_data *data, int variable, gsel_variable_type type,
                               gsel_error *err);

/* Turns the covariate `first`, which holds these levels, into one indicator for each. The caller
 * has left room for them, and names them. */
void gsel_data_set_indicators(gsel_data *data, int first, const gsel_levels *levels);

#endif
