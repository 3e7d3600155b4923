/* A tally as bytes: what workers send and the journal keeps. */
#ifndef GSEL_STUDY_RECORD_H
#define GSEL_STUDY_RECORD_H

#include "base/bytes.h"
#include "study/tally.h"

void gsel_record_put(gsel_bytes *out, const gsel_outline *outline, const gsel_tally *tally);

typedef struct gsel_record {
    gsel_tasks tasks;
    const uint8_t *status; /* [tasks.count]; some may be pending */
    gsel_cursor rest;
} gsel_record;

/* Borrows the bytes. False unless they start with tasks that the outline has. */
bool gsel_record_open(gsel_record *record, const gsel_outline *outline, gsel_cursor bytes);

/* Adds it to a tally that covers its tasks. False if it is malformed or memory ran out. */
bool gsel_record_add(gsel_record record, const gsel_outline *outline, gsel_store depth,
                     gsel_tally *tally);

#endif
