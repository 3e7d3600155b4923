/* The output of `run` or `merge`: claiming it, going on from what it holds, and finishing it.
 *
 * The HDF5 file is written first with no results, then results go to the journal, and at the end a
 * new file with both replaces it. A kill between any two steps loses nothing that was appended. */
#ifndef GSEL_STORE_STUDY_OUTPUT_H
#define GSEL_STORE_STUDY_OUTPUT_H

#include "store/lock.h"
#include "store/study_file.h"
#include "store/study_results.h"
#include "study/match.h"

/* Which stored tasks a run does again. */
typedef struct gsel_reruns {
    bool failed;
    bool edited; /* those of outside methods whose scripts have changed; otherwise it is refused */
} gsel_reruns;

/* Starts zeroed. */
typedef struct gsel_study_output {
    const char *path, *journal_path;
    const gsel_outline *asked; /* borrowed */
    gsel_outline outline; /* the same, with any further replicates and metrics that are stored */
    gsel_lock lock;
    bool force;
    gsel_reruns reruns;
    const char *edited_labels; /* NULL unless some method is run again for that reason */
    bool *edited;              /* [stored method_count]: which */
    const char *old_copy;      /* where their earlier results were kept, if they had any */
    bool resumes;              /* `results` holds earlier work on this study */
    gsel_study_results results;
    gsel_match match; /* of that work; with other revisions, it is finished and stays as it is */
    gsel_journal journal;
    gsel_arena arena;
} gsel_study_output;

/* Takes the lock and looks at what is there, changing nothing. Unless `force` is set, it refuses
 * tasks that this study or shard lacks, and tasks of other revisions that would be mixed with new
 * ones. Close the output whatever the status. */
gsel_status gsel_study_output_claim(gsel_study_output *output, const char *path,
                                    const gsel_outline *outline, bool force, gsel_reruns reruns,
                                    gsel_error *err);

/* Starts the file, or brings it to the study's arms and replicates. Afterwards results.ledger says
 * what is done, and the journal is open unless there is nothing to add. */
gsel_status gsel_study_output_begin(gsel_study_output *output, const char *simd, gsel_error *err);

/* Moves the journal into the file. */
gsel_status gsel_study_output_finish(gsel_study_output *output, gsel_error *err);

/* Adds the answer of a power analysis to the finished file. It stays until the study changes. */
gsel_status gsel_study_output_add_power(gsel_study_output *output, const gsel_power *power,
                                        gsel_error *err);

/* Writes results that come from elsewhere, in place of begin and finish. */
gsel_status gsel_study_output_replace(gsel_study_output *output,
                                      const gsel_study_contents *contents, gsel_error *err);

void gsel_study_output_close(gsel_study_output *output);

#endif
