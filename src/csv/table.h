/* A CSV file as a table: its separator and header are found, and its rows have one width. */
#ifndef GSEL_CSV_TABLE_H
#define GSEL_CSV_TABLE_H

#include "csv/records.h"

/* What the user has said about a file; zero for what should be found. */
typedef struct gsel_csv_options {
    const char *encoding; /* NULL for UTF-8 */
    int header_line;
    int header_rows; /* the names, and any captions under them */
} gsel_csv_options;

typedef struct gsel_csv {
    gsel_records row;   /* the current row: `columns` fields, or none at the end */
    const char **names; /* "" for a column without one */
    int columns;
    int named_columns; /* up to the last name; a row may leave out the rest */
    char separator;
    long header_line;
    int rows_above_header;
    int captions; /* rows passed over under the names; see captions.h */
    long last_caption_line;

    bool is_ragged; /* the current row has another width */
} gsel_csv;

/* Messages do not name the file. The caller closes the table whatever the status. */
gsel_status gsel_csv_open(gsel_csv *csv, const char *path, gsel_csv_options options,
                          gsel_error *err);

/* A ragged row is bad input, but reading may go on after it. */
gsel_status gsel_csv_next(gsel_csv *csv, gsel_error *err);

void gsel_csv_close(gsel_csv *csv);

#endif
