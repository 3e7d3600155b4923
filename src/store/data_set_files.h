/* A simulated data set and its truth, as CSV files in a folder. */
#ifndef GSEL_STORE_DATA_SET_FILES_H
#define GSEL_STORE_DATA_SET_FILES_H

#include <stdio.h>

#include "study/study.h"

typedef struct gsel_folder {
    const char *path;
    bool force;              /* whether files that are there may be replaced */
    const gsel_study *study; /* whose inputs never are */
} gsel_folder;

/* Makes the folder if need be. */
gsel_status gsel_folder_create_file(const gsel_folder *target, const char *kind, const char *suffix,
                                    FILE **out, gsel_error *err);
gsel_status gsel_folder_close_file(const gsel_folder *target, FILE *out, gsel_error *err);

/* Draws a data set, and writes the files data and truth and, where the model has them, vertices and
 * predictors. */
gsel_status gsel_folder_write_data_set(const gsel_folder *target, size_t design, int replicate,
                                       const char *suffix, gsel_error *err);

#endif
