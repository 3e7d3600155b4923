/* Joins the shards of a study, and studies that differ in their methods or cells. */
#ifndef GSEL_STORE_STUDY_MERGE_H
#define GSEL_STORE_STUDY_MERGE_H

#include <stdbool.h>

#include "base/error.h"

typedef struct gsel_merge_options {
    bool force;       /* replace an output that holds something else */
    bool allows_gaps; /* tasks that no part has stay pending */
} gsel_merge_options;

/* The parts must have one model, seed and set of revisions, and between them every task. */
gsel_status gsel_study_merge(char *const *parts, int count, const char *path,
                             gsel_merge_options options, gsel_error *err);

#endif
