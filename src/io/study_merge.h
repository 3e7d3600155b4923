/* Joins the shards of a study. */
#ifndef GSEL_IO_STUDY_MERGE_H
#define GSEL_IO_STUDY_MERGE_H

#include <stdbool.h>

#include "base/error.h"

/* The parts must be of one study and hold each of its tasks exactly once. */
gsel_status gsel_study_merge(char *const *parts, int count, const char *path, bool force,
                             gsel_error *err);

#endif
