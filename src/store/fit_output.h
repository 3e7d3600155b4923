/* What `graphsel fit` does about a file that is already at its output. */
#ifndef GSEL_STORE_FIT_OUTPUT_H
#define GSEL_STORE_FIT_OUTPUT_H

#include "store/fit_file.h"

/* Starts zeroed. Free stored.estimate, which owns everything, whatever the status. */
typedef struct gsel_fit_output {
    gsel_fit_record stored;
    bool is_finished;    /* `stored` is the fit that is wanted */
    const char *kept_as; /* or it is that fit by another revision, and now has this name too */
} gsel_fit_output;

/* Makes sure that writing `wanted` to `path` would lose nothing, or refuses. Hold the lock. */
gsel_status gsel_fit_output_claim(gsel_fit_output *output, const char *path,
                                  const gsel_fit_record *wanted, gsel_error *err);

#endif
