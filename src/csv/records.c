#include "csv/records.h"

#include <string.h>

enum { PARSER_GROWTH = 1 << 16 };

static gsel_status read_block(gsel_records *records, gsel_error *err)
{
    gsel_status status = gsel_source_read(&records->source, records->lines_ended + 1, err);
    records->next = records->source.block;
    records->end = records->next + records->source.size;
    return status;
}

gsel_status gsel_records_open(gsel_records *records, const char *path, const char *encoding,
                              gsel_error *err)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    *records = (gsel_records){0};
    records->text = GSEL_NEW(&records->arena, char, GSEL_MAX_RECORD_BYTES + 2);
    records->squeezed = GSEL_NEW(&records->arena, char, GSEL_MAX_RECORD_BYTES + 1);
    records->fields = GSEL_NEW(&records->arena, char *, GSEL_MAX_COLUMNS);
    if (gsel_source_open(&records->source, path, encoding, &records->arena, err) ||
        read_block(records, err))
        return err->code;
    size_t mark = strlen(byte_order_mark);
    records->start = records->next + (strncmp(records->next, byte_order_mark, mark) ? 0 : mark);
    return GSEL_OK;
}

void gsel_records_start(gsel_records *records, char separator, bool preview)
{
    csv_free(&records->parser);
    csv_init(&records->parser, 0);
    csv_set_delim(&records->parser, separator);
    csv_set_blk_size(&records->parser, PARSER_GROWTH);
    records->next = records->start;
    records->lines_ended = 0;
    records->after_return = false;
    records->previewing = preview;
}

/* Text pasted from the web has these. Unseen, one would split a group in two. */
static bool is_no_break_space(const char *text)
{
    return memcmp(text, "\xC2\xA0", 2) == 0;
}

static void take_field(void *bytes, size_t size, void *context)
{
    gsel_records *records = context;
    if (records->count++ >= GSEL_MAX_COLUMNS)
        return;
    const char *text = bytes;
    while (size > 0 && (text[size - 1] == ' ' || (size > 1 && is_no_break_space(text + size - 2))))
        size -= text[size - 1] == ' ' ? 1 : 2;
    while (size > 0 && (*text == ' ' || (size > 1 && is_no_break_space(text)))) {
        size_t width = *text == ' ' ? 1 : 2;
        text += width;
        size -= width;
    }
    char *field = records->fields[records->count - 1] = records->text + records->text_used;
    for (size_t i = 0; i < size; i++) /* fields are too short to repay a call of memcpy */
        field[i] = text[i];
    field[size] = '\0';
    records->text_used += size + 1;
    records->filled |= size > 0;
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    ((gsel_records *)context)->complete = true;
}

static gsel_status refuse_syntax(gsel_records *records, gsel_error *err)
{
    if (csv_error(&records->parser) != CSV_EPARSE)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "line %ld opens a quote that is not closed; close it, and write any quote "
                     "inside a field as \"\"",
                     records->line);
}

/* Copies part of a record with one space between its fields and none round them, since the parser
 * would find an empty field between two. Returns the size of the copy. */
static size_t squeeze(struct gsel_spacing *spacing, const char *text, size_t size, char *copy)
{
    size_t used = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == ' ' && !spacing->in_quotes) {
            spacing->in_gap = spacing->begun;
            continue;
        }
        if (spacing->in_gap && text[i] != '\r' && text[i] != '\n')
            copy[used++] = ' ';
        copy[used++] = text[i];
        *spacing = (struct gsel_spacing){.begun = true,
                                         .in_quotes = spacing->in_quotes != (text[i] == '"')};
    }
    return used;
}

static bool parse(gsel_records *records, const char *text, size_t size)
{
    if (csv_get_delim(&records->parser) == ' ') {
        size = squeeze(&records->spacing, text, size, records->squeezed);
        text = records->squeezed;
    }
    return csv_parse(&records->parser, text, size, take_field, end_record, records) == size;
}

/* Parses to the end of the line, or of the block. */
static gsel_status feed_line(gsel_records *records, gsel_error *err)
{
    char *first = records->next, *stop = first + strcspn(first, "\r\n");
    size_t size = (size_t)(stop - first) + (stop < records->end);
    records->record_bytes += size;
    if (records->record_bytes > GSEL_MAX_RECORD_BYTES)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the row on line %ld is longer than the limit of %d MB", records->line,
                         GSEL_MAX_RECORD_BYTES >> 20);
    if (!parse(records, first, size))
        return refuse_syntax(records, err);
    records->next += size;
    records->lines_ended += *stop && !(*first == '\n' && records->after_return);
    records->after_return = *stop == '\r';

    /* A stray quote is harmless within a line. Across lines it would swallow rows. */
    if (*stop && !records->complete)
        csv_set_opts(&records->parser, CSV_REPALL_NL | CSV_STRICT);
    return GSEL_OK;
}

static gsel_status finish_file(gsel_records *records, gsel_error *err)
{
    csv_set_opts(&records->parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&records->parser, take_field, end_record, records) != 0)
        return refuse_syntax(records, err);
    return GSEL_OK;
}

/* Leaves `complete` false if there is no further record. */
static gsel_status read_record(gsel_records *records, gsel_error *err)
{
    records->count = 0;
    records->text_used = records->record_bytes = 0;
    records->complete = records->filled = false;
    records->spacing = (struct gsel_spacing){0};
    records->line = records->lines_ended + 1;
    csv_set_opts(&records->parser, CSV_REPALL_NL);
    gsel_status status = GSEL_OK;
    while (status == GSEL_OK && !records->complete) {
        if (records->next < records->end)
            status = feed_line(records, err);
        else if (records->source.ended)
            return finish_file(records, err);
        else if (records->previewing)
            break;
        else
            status = read_block(records, err);
    }
    return status;
}

gsel_status gsel_records_next(gsel_records *records, gsel_error *err)
{
    records->empty_before = 0;
    do {
        if (read_record(records, err) != GSEL_OK)
            return err->code;
        records->empty_before += records->count > 1 && !records->filled;
        if (records->count > GSEL_MAX_COLUMNS)
            return gsel_fail(err, GSEL_BAD_INPUT, "line %ld has %d columns; the limit is %d",
                             records->line, records->count, GSEL_MAX_COLUMNS);
    } while (records->complete && !records->filled);
    if (!records->complete)
        records->count = 0;
    return GSEL_OK;
}

bool gsel_records_preview(gsel_records *records)
{
    gsel_error ignored;
    return gsel_records_next(records, &ignored) == GSEL_OK && records->count > 0;
}

void gsel_records_close(gsel_records *records)
{
    gsel_source_close(&records->source);
    csv_free(&records->parser);
    gsel_arena_free(&records->arena);
    *records = (gsel_records){0};
}
