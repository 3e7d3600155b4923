/* The columns that a fit used, with their types: its variables, and then its covariates. */
#ifndef GSEL_STORE_FIT_COLUMNS_H
#define GSEL_STORE_FIT_COLUMNS_H

#include "fit/data.h"
#include "store/h5.h"

/* A nominal covariate is one column here, however many indicators it has. */
typedef struct gsel_fit_columns {
    int count;
    const char **names, **types;
    double *levels, *missing; /* NaN for the levels of a continuous column, and if not known */
    const char *
        *level_names; /* each variable's in turn; NULL unless gsel_fit_levels_read was called */
} gsel_fit_columns;

/* Borrows the data's names. Check the arena afterwards. */
gsel_fit_columns gsel_fit_columns_of(const gsel_data *data, gsel_arena *arena);

void gsel_fit_columns_write(gsel_h5 *file, const gsel_fit_columns *columns);

/* A file from before columns had types gets them from its shape and names. */
gsel_fit_columns gsel_fit_columns_read(gsel_h5 *file, const gsel_shape *shape,
                                       const char *const *names, const char *const *covariate_names,
                                       gsel_arena *arena);

/* The names of the variables' levels, which a fit needs only for its counts. */
void gsel_fit_levels_write(gsel_h5 *file, const gsel_data *data);

/* Returns the number of cells in the table of the p variables. */
size_t gsel_fit_levels_read(gsel_h5 *file, int p, gsel_fit_columns *columns, gsel_arena *arena);

#endif
