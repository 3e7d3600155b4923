#include "csv/source.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "csv/excerpt.h"
#include "csv/stat_file.h"

/* Tops up a buffer of GSEL_BLOCK_BYTES that holds `size` of them. */
static gsel_status fill(gzFile file, char *buffer, size_t *size, gsel_error *err)
{
    int added = gzread(file, buffer + *size, (unsigned)(GSEL_BLOCK_BYTES - *size)), code;
    gzerror(file, &code);
    if (code != Z_OK)
        return gsel_fail(err, GSEL_BAD_INPUT, "cannot be read: %s",
                         code == Z_ERRNO ? strerror(errno) : "its compressed data are damaged");
    *size += (size_t)added;
    return GSEL_OK;
}

/* Replaces the source's file by the same table as CSV, in memory. */
static gsel_status convert(gsel_source *source, const char *path, gsel_file_format format,
                           gsel_arena *arena, gsel_error *err)
{
    struct stat file;
    if (gsel_is_standard_input(path) || !gzdirect(source->file) || stat(path, &file) != 0 ||
        !S_ISREG(file.st_mode))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "comes from SPSS, Stata or SAS, whose files cannot be read through a pipe "
                         "or gzip; name the plain file");
    const char *encoding = source->encoding;
    char *block = source->block;
    gsel_source_close(source);
    source->block = block;

    FILE *text = fdopen(memfd_create("table", MFD_CLOEXEC), "w");
    if (!text)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    gsel_status status =
        gsel_stat_file_convert(path, format, encoding, text, &source->codebook, arena, err);
    if (status == GSEL_OK && !ferror(text) && fseek(text, 0, SEEK_SET) == 0)
        source->file = gzdopen(dup(fileno(text)), "rb");
    fclose(text);
    if (status == GSEL_OK && !source->file)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    return status;
}

gsel_status gsel_source_open(gsel_source *source, const char *path, const char *encoding,
                             gsel_arena *arena, gsel_error *err)
{
    *source = (gsel_source){.block = GSEL_NEW(arena, char, GSEL_BLOCK_BYTES + 1)};
    if (encoding) {
        source->decoder = iconv_open("UTF-8", encoding);
        if ((intptr_t)source->decoder == -1)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "--encoding %s is not known; `iconv --list` gives the names",
                             GSEL_QUOTED(encoding));
        source->encoding = encoding;
        source->undecoded = GSEL_NEW(arena, char, GSEL_BLOCK_BYTES);
    }
    if (gsel_is_standard_input(path) && isatty(STDIN_FILENO))
        return gsel_fail(err, GSEL_BAD_INPUT, "is a terminal; pipe a table in, or name a file");
    source->file =
        gsel_is_standard_input(path) ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    if (!source->file)
        return gsel_fail(err, GSEL_BAD_INPUT, "cannot be read: %s", strerror(errno));
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;

    char *head = encoding ? source->undecoded : source->block;
    size_t *size = encoding ? &source->undecoded_size : &source->read_ahead;
    gsel_file_format format;
    if (fill(source->file, head, size, err) || gsel_file_format_find(head, *size, &format, err))
        return err->code;
    return format == GSEL_FORMAT_TEXT ? GSEL_OK : convert(source, path, format, arena, err);
}

/* Whatever stops iconv waits for the next block, so a bad byte is refused on its own line. */
static gsel_status decode(gsel_source *source, long line, gsel_error *err)
{
    if (fill(source->file, source->undecoded, &source->undecoded_size, err) != GSEL_OK)
        return err->code;
    char *in = source->undecoded, *out = source->block;
    iconv(source->decoder, &in, &source->undecoded_size, &out, &(size_t){GSEL_BLOCK_BYTES});
    if (in == source->undecoded && source->undecoded_size > 0)
        return gsel_fail(err, GSEL_BAD_INPUT, "line %ld is not in %s; " GSEL_ENCODING_REMEDY, line,
                         source->encoding);
    memmove(source->undecoded, in, source->undecoded_size);
    source->size = (size_t)(out - source->block);
    return GSEL_OK;
}

gsel_status gsel_source_read(gsel_source *source, long line, gsel_error *err)
{
    source->size = source->read_ahead;
    source->read_ahead = 0;
    if (source->encoding ? decode(source, line, err)
                         : fill(source->file, source->block, &source->size, err))
        return err->code;
    source->block[source->size] = '\0';
    source->ended = gzeof(source->file) && source->undecoded_size == 0;
    if (memchr(source->block, '\0', source->size))
        return gsel_fail(err, GSEL_BAD_INPUT, "holds zero bytes, as UTF-16 text does; %s",
                         GSEL_ENCODING_REMEDY);
    return GSEL_OK;
}

void gsel_source_close(gsel_source *source)
{
    if (source->file)
        gzclose(source->file);
    if (source->encoding)
        iconv_close(source->decoder);
    *source = (gsel_source){0};
}
