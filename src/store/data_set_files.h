/* A simulated data set and its truth, as CSV files in a folder. */
#ifndef GSEL_STORE_DATA_SET_FILES_H
#define GSEL_STORE_DATA_SET_FILES_H

#include <stdio.h>

#include "simulate/simulator.h"

typedef struct gsel_folder {
    const char *path;
    bool force;                /* whether files that are there may be replaced */
    const char *const *inputs; /* paths that never are, ending with NULL */
} gsel_folder;

/* One data set, and what its files' names end with. */
typedef struct gsel_data_set {
    gsel_truth truth;
    gsel_data data;
    const char *suffix;
} gsel_data_set;

/* The folder may exist already. */
gsel_status gsel_folder_make(const gsel_folder *target, gsel_error *err);

gsel_status gsel_folder_create_file(const gsel_folder *target, const char *kind, const char *suffix,
                                    FILE **out, gsel_error *err);
gsel_status gsel_folder_close_file(const gsel_folder *target, FILE *out, gsel_error *err);

/* The files data and truth and, where the model has them, vertices and predictors. */
gsel_status gsel_folder_write_data_set(const gsel_folder *target, const gsel_data_set *set,
                                       gsel_error *err);

#endif
