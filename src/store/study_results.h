/* Reads a finished, running or stopped study: its HDF5 file and, if there is one, its journal. */
#ifndef GSEL_STORE_STUDY_RESULTS_H
#define GSEL_STORE_STUDY_RESULTS_H

#include "store/journal.h"
#include "store/study_arrays.h"
#include "study/power.h"

/* Must not move while open. */
typedef struct gsel_study_results {
    gsel_outline outline;
    const char *simd;
    gsel_power power;
    gsel_ledger ledger;
    gsel_journal_reader journal;
    gsel_h5 file;
    gsel_study_arrays *arrays;
    const char **reasons;
    int reason_count;
    gsel_arena arena;
} gsel_study_results;

/* Close the results whatever the status. */
gsel_status gsel_study_results_open(gsel_study_results *results, const char *path, gsel_error *err);
void gsel_study_results_close(gsel_study_results *results);

/* Fills the tally with one arm, to the depth asked for or the depth stored, whichever is less.
 * GSEL_STORE_METRICS is much the fastest. Arms are read in blocks, so go through them roughly in
 * order. Reasons last until the tally is refilled or the results are closed. */
gsel_status gsel_study_results_read(gsel_study_results *results, size_t arm, gsel_store depth,
                                    gsel_tally *tally, gsel_error *err);

/* The same, but adds to a tally that the caller has reset to cover the file's tasks of that arm. */
gsel_status gsel_study_results_add(gsel_study_results *results, gsel_store depth, gsel_tally *tally,
                                   gsel_error *err);

#endif
