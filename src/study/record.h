/* A tally as bytes: what workers send and the journal keeps. */
#ifndef GSEL_STUDY_RECORD_H
#define GSEL_STUDY_RECORD_H

#include "base/bytes.h"
#include "study/tally.h"

void gsel_record_put(gsel_bytes *out, const gsel_outline *outline, const gsel_tally *tally);

/* Records hold metrics and series by position. This names those positions, so that a build which
 * has others can read the records. */
void gsel_record_put_names(gsel_bytes *out, const gsel_outline *outline);

/* The same for journals of format 1, which did not say. */
void gsel_record_put_format_1_names(gsel_bytes *out, const gsel_outline *outline);

/* For each metric and series of a record, its position here; -1 for one that is never filled. */
typedef struct gsel_record_layout {
    int metric_count, series_count;
    int *metrics, *series;
} gsel_record_layout;

/* Fails if the outline lacks one of the metrics, or this build one of the series. */
gsel_status gsel_record_layout_read(gsel_record_layout *layout, gsel_cursor names,
                                    const gsel_outline *outline, gsel_arena *arena,
                                    gsel_error *err);

typedef struct gsel_record {
    gsel_tasks tasks;
    const uint8_t *status; /* [tasks.count]; some may be pending */
    gsel_cursor rest;
} gsel_record;

/* Borrows the bytes. False unless they start with tasks that the outline has. */
bool gsel_record_open(gsel_record *record, const gsel_outline *outline, gsel_cursor bytes);

/* Adds it to a tally that covers its tasks. False if it is malformed or memory ran out. */
bool gsel_record_add(gsel_record record, const gsel_record_layout *layout,
                     const gsel_outline *outline, gsel_store depth, gsel_tally *tally);

#endif
