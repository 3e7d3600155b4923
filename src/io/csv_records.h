/* The records of a CSV file, one at a time, with their line numbers. The file is read once, so it
 * may be a pipe, and it may be compressed by gzip. */
#ifndef GSEL_IO_CSV_RECORDS_H
#define GSEL_IO_CSV_RECORDS_H

#include <csv.h>
#include <zlib.h>

#include "base/arena.h"

enum { GSEL_MAX_COLUMNS = 100000, GSEL_MAX_RECORD_BYTES = 4 << 20 };

typedef struct gsel_records {
    /* The current record, without spaces round its fields; `count` is 0 at the end. */
    char **fields;
    int count;
    long line;

    gzFile file;
    struct csv_parser parser;
    char *block, *start, *next, *end; /* bytes read; `start` is past any byte-order mark */
    char *text;                       /* what `fields` point into */
    size_t text_used, record_bytes;
    long lines_ended;
    bool previewing, after_return, complete, filled;
    gsel_arena arena;
} gsel_records;

/* Messages do not name the file. The caller closes the records whatever the status. */
gsel_status gsel_records_open(gsel_records *records, const char *path, gsel_error *err);

/* Starts from the top. A preview ends with the first megabytes, and only it can be restarted. */
void gsel_records_start(gsel_records *records, char separator, bool preview);

/* Moves to the next record that has a field that is not empty. */
gsel_status gsel_records_next(gsel_records *records, gsel_error *err);

void gsel_records_close(gsel_records *records);

#endif
