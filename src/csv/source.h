/* The text of a file or of standard input, in blocks of UTF-8. It is read once, so it may be a
 * pipe, and it may be compressed by gzip. A file of SPSS, Stata or SAS gives its text as CSV. */
#ifndef GSEL_CSV_SOURCE_H
#define GSEL_CSV_SOURCE_H

#include <iconv.h>
#include <string.h>
#include <zlib.h>

#include "csv/codebook.h"

enum { GSEL_BLOCK_BYTES = 8 << 20 };

/* Ends every refusal of text that is not UTF-8. */
#define GSEL_ENCODING_REMEDY                                                                       \
    "name its encoding, as in --encoding windows-1252 or --encoding utf-16, or save it as CSV in " \
    "UTF-8"

static inline bool gsel_is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* What messages call the file. */
static inline const char *gsel_input_name(const char *path)
{
    return gsel_is_standard_input(path) ? "standard input" : path;
}

typedef struct gsel_source {
    char *block; /* the latest, with a zero byte after it */
    size_t size;
    bool ended; /* no block follows */

    gsel_codebook codebook;

    gzFile file;
    size_t read_ahead;    /* bytes of the first block that were read to learn the format */
    const char *encoding; /* borrowed; NULL unless `decoder` is open */
    iconv_t decoder;
    char *undecoded;
    size_t undecoded_size;
} gsel_source;

/* `encoding` is a name that iconv knows, or NULL for UTF-8. Messages do not name the file. The
 * caller closes the source whatever the status. */
gsel_status gsel_source_open(gsel_source *source, const char *path, const char *encoding,
                             gsel_arena *arena, gsel_error *err);

/* Replaces the block. `line`, where the last one ended, is for messages. */
gsel_status gsel_source_read(gsel_source *source, long line, gsel_error *err);

void gsel_source_close(gsel_source *source);

#endif
