/* The output of `run` or `merge`: claiming it, going on from what it holds, and finishing it.
 *
 * The HDF5 file is written first with no results, then results go to the journal, and at the end a
 * new file with both replaces it. A kill between any two steps loses nothing that was appended. */
#ifndef GSEL_IO_STUDY_OUTPUT_H
#define GSEL_IO_STUDY_OUTPUT_H

#include "io/lock.h"
#include "io/study_file.h"
#include "io/study_results.h"

/* Starts zeroed. */
typedef struct gsel_study_output {
    const char *path, *journal_path;
    gsel_outline outline; /* the study's, but never with fewer replicates than are stored */
    gsel_lock lock;
    bool force;
    bool resumes; /* `results` holds earlier work on this study */
    gsel_study_results results;
    gsel_journal journal;
    gsel_arena arena;
} gsel_study_output;

/* Takes the lock and looks at what is there, changing nothing. Anything but this study, or this
 * shard of it, is refused unless `force` is set. Close the output whatever the status. */
gsel_status gsel_study_output_claim(gsel_study_output *output, const char *path,
                                    const gsel_outline *outline, bool force, gsel_error *err);

/* Starts or extends the file. Afterwards results.ledger says what is done, and the journal is open
 * unless there is nothing to add. */
gsel_status gsel_study_output_begin(gsel_study_output *output, const char *simd, gsel_error *err);

/* Moves the journal into the file. */
gsel_status gsel_study_output_finish(gsel_study_output *output, gsel_error *err);

/* Writes results that come from elsewhere, in place of begin and finish. */
gsel_status gsel_study_output_replace(gsel_study_output *output,
                                      const gsel_study_contents *contents, gsel_error *err);

void gsel_study_output_close(gsel_study_output *output);

/* How two resolved studies differ, as "`seed: 1` where NAME has `seed: 2`"; NULL if they do not. */
const char *gsel_study_difference(const gsel_outline *stored, const gsel_outline *other,
                                  const char *other_name, gsel_arena *arena);

#endif
