/* The records of a CSV file, one at a time, with their line numbers. */
#ifndef GSEL_CSV_RECORDS_H
#define GSEL_CSV_RECORDS_H

#include <csv.h>

#include "csv/source.h"

enum { GSEL_MAX_RECORD_BYTES = GSEL_BLOCK_BYTES / 2 };

typedef struct gsel_records {
    /* The current record, without spaces round its fields; `count` is 0 at the end. */
    char **fields;
    int count;
    long line;
    size_t empty_before; /* records of several empty fields, passed over just above it */

    gsel_source source;
    struct csv_parser parser;
    char *start, *next, *end; /* in the source's block; `start` is past any byte-order mark */
    char *text;               /* what `fields` point into */
    size_t text_used, record_bytes;
    long lines_ended;
    bool previewing, after_return, complete, filled;
    /* Where spaces separate: the line with one between fields, and how the last part ended. */
    char *squeezed;
    struct gsel_spacing {
        bool begun, in_quotes, in_gap;
    } spacing;
    gsel_arena arena;
} gsel_records;

/* As gsel_source_open. */
gsel_status gsel_records_open(gsel_records *records, const char *path, const char *encoding,
                              gsel_error *err);

/* Starts from the top. A preview ends with the first megabytes, and only it can be restarted.
 * A space as the separator stands for any run of them. */
void gsel_records_start(gsel_records *records, char separator, bool preview);

/* Moves to the next record that has a field that is not empty. */
gsel_status gsel_records_next(gsel_records *records, gsel_error *err);

/* The same for a preview; false at its end. A fault only ends it: the separator may be wrong, and
 * if not the fault will be met again. */
bool gsel_records_preview(gsel_records *records);

void gsel_records_close(gsel_records *records);

#endif
