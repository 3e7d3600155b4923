/* Writes a study's HDF5 file, one arm at a time. */
#ifndef GSEL_STORE_STUDY_FILE_H
#define GSEL_STORE_STUDY_FILE_H

#include "study/power.h"

/* Adds what there is of the tally's arm to it. */
typedef gsel_status gsel_tally_filler(void *context, gsel_tally *tally, gsel_error *err);

typedef struct gsel_study_contents {
    const gsel_outline *outline;
    const char *simd;
    size_t failed;           /* tasks */
    gsel_tally_filler *fill; /* NULL if every task is pending */
    void *context;
    const gsel_power *power; /* or NULL */
} gsel_study_contents;

/* Replaces `path` in one step, or leaves it alone. */
gsel_status gsel_study_file_write(const char *path, const gsel_study_contents *contents,
                                  gsel_error *err);

#endif
