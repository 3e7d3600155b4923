/* A fit's file as the truth of a study. */
#ifndef GSEL_STORE_FITTED_FILE_H
#define GSEL_STORE_FITTED_FILE_H

#include "graph/graph.h"

/* A gsel_fitted_reader. */
gsel_status gsel_fitted_file_read(const char *path, gsel_named_graph *file, gsel_arena *arena,
                                  gsel_error *err);

#endif
