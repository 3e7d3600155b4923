/* Gathers the tasks of stored studies under one outline. Each source is read once, in its own
 * order, into a scratch journal, from which the whole is then written. */
#ifndef GSEL_STORE_STUDY_GATHER_H
#define GSEL_STORE_STUDY_GATHER_H

#include "store/study_file.h"
#include "store/study_results.h"

/* Borrows `outline`. */
typedef struct gsel_gathering {
    const gsel_outline *outline;
    /* What to leave out of a source, if the caller sets these after opening. */
    bool drops_failed;
    const bool *dropped_methods; /* [the source's method_count], or NULL */
    gsel_ledger ledger;          /* what has been added */
    size_t repeated;             /* tasks that it had already, whose arms were passed over */
    gsel_journal scratch;
    gsel_journal_reader reader;
    gsel_arena arena;
} gsel_gathering;

/* The scratch journal lies beside `output`. Close the gathering whatever the status. */
gsel_status gsel_gathering_open(gsel_gathering *gathering, const gsel_outline *outline,
                                const char *output, gsel_error *err);

/* The outline must have all of the source's arms, replicates and metrics. `arms` is as in
 * gsel_match. A source that repeats only some of an arm's tasks leaves the ledger short of its
 * count. */
gsel_status gsel_gathering_add(gsel_gathering *gathering, gsel_study_results *source,
                               const size_t *arms, gsel_error *err);

/* Ends the adding. The contents borrow the gathering. */
gsel_status gsel_gathering_contents(gsel_gathering *gathering, const char *simd,
                                    gsel_study_contents *contents, gsel_error *err);

void gsel_gathering_close(gsel_gathering *gathering);

#endif
