/* Results not yet in a study's HDF5 file: records that are only ever appended, each with its length
 * and CRC-32. The first names the study, and the second the parts of those that follow. A reader
 * stops at the first that is not whole. */
#ifndef GSEL_STORE_JOURNAL_H
#define GSEL_STORE_JOURNAL_H

#include <stdio.h>

#include "base/bytes.h"
#include "base/stream.h"
#include "study/ledger.h"
#include "study/record.h"

/* OUTPUT.journal */
const char *gsel_journal_path(const char *output, gsel_arena *arena);

/* Ties a journal to the results file that has this outline, whatever its number of replicates. */
gsel_stream gsel_journal_identity(const gsel_outline *outline, const char *simd);

/* Adds the tally to `out`, ready to be appended. */
void gsel_journal_frame(gsel_bytes *out, const gsel_outline *outline, const gsel_tally *tally);

/* Borrows `path`. */
typedef struct gsel_journal {
    const char *path; /* NULL unless open */
    int file;
} gsel_journal;

/* For frames made with `outline`. Keeps the first `sound_size` bytes, as a reader found them, which
 * must accept such frames; 0 starts a new journal. */
gsel_status gsel_journal_open(gsel_journal *journal, const char *path, gsel_stream identity,
                              const gsel_outline *outline, size_t sound_size, gsel_error *err);

/* After a failure, append no more. A sync may overlap an append. */
gsel_status gsel_journal_append(const gsel_journal *journal, const void *frames, size_t size,
                                gsel_error *err);
gsel_status gsel_journal_sync(const gsel_journal *journal, gsel_error *err);
void gsel_journal_close(gsel_journal *journal);

/* Borrows `path`. */
typedef struct gsel_journal_reader {
    const char *path;
    FILE *file; /* NULL if there is no journal, or its first records are not whole */
    gsel_stream identity;
    size_t sound_size;
    size_t *latest;     /* [arms]: one more than the arm's last entry, or 0 */
    gsel_bytes entries; /* where each record is */
    gsel_bytes record;
    gsel_bytes names; /* of the records' parts; empty in format 1 */
    gsel_record_layout layout;
    gsel_arena arena;
} gsel_journal_reader;

/* Close it whatever the status. */
gsel_status gsel_journal_reader_open(gsel_journal_reader *reader, const char *path,
                                     gsel_error *err);

/* Whether there is a journal, and it is another study's. */
bool gsel_journal_is_foreign(const gsel_journal_reader *reader, gsel_stream identity);

/* Whether frames made with this outline may follow those that are there. */
bool gsel_journal_accepts(const gsel_journal_reader *reader, const gsel_outline *outline);

/* Enters the records in the ledger. Those already there are passed over: a kill can fall between
 * writing the HDF5 file and removing the journal. */
gsel_status gsel_journal_scan(gsel_journal_reader *reader, const gsel_outline *outline,
                              gsel_ledger *ledger, gsel_error *err);

/* Adds the scanned records of the tally's arm. */
gsel_status gsel_journal_add_arm(gsel_journal_reader *reader, const gsel_outline *outline,
                                 gsel_store depth, gsel_tally *tally, gsel_error *err);

void gsel_journal_reader_close(gsel_journal_reader *reader);

#endif
