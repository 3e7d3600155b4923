/* A number for every cell of a table of binary variables, as CSV: a column of 0 and 1 for each
 * variable, and the number last. */
#ifndef GSEL_DATASET_CELL_FILE_H
#define GSEL_DATASET_CELL_FILE_H

#include "base/arena.h"

typedef struct gsel_cell_file {
    int p;
    const char **names;
    double *numbers; /* [2^p]; the first variable is the lowest bit */
} gsel_cell_file;

/* Each cell must have one row. `encoding` is NULL for UTF-8. Everything lies in the arena. */
gsel_status gsel_cell_file_read(const char *path, const char *encoding, gsel_cell_file *file,
                                gsel_arena *arena, gsel_error *err);

#endif
