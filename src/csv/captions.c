#include "csv/captions.h"

#include <ctype.h>
#include <string.h>

#include "base/numeric.h"
#include "csv/datum.h"

enum {
    MOST_CAPTIONS = 5,
    ROWS_COMPARED = 100,
    LEAST_REPEATS = 8, /* of ROWS_COMPARED; seven equally likely words give 14 */
};

/* A cell of the row in question, and what lies below it. */
typedef struct column_top {
    const char *text; /* NULL if the cell is missing */
    bool is_answer;
    int filled, values;
    int repeats; /* cells that equal the one above */
    uLong last_hash;
} column_top;

/* Also one that the reader would refuse, such as <0.01, 5% or 1 234. */
static bool looks_like_number(const char *text)
{
    bool has_letter = false;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        has_letter |= isalpha(*byte) || !isascii(*byte);
    return gsel_datum_parse(text).type == GSEL_DATUM_NUMBER ||
           (!has_letter && strpbrk(text, "0123456789"));
}

static bool has_number(const gsel_records *row)
{
    for (int i = 0; i < row->count; i++)
        if (looks_like_number(row->fields[i]))
            return true;
    return false;
}

/* Returns whether the top is of a kind with this cell, and so is an observation. */
static bool compare_cell(column_top *top, const char *text)
{
    gsel_datum_type type = gsel_datum_parse(text).type;
    if (!top->text || type == GSEL_DATUM_MISSING)
        return false;
    uLong hash = crc32(0, (const Bytef *)text, strlen(text));
    top->filled++;
    top->values += type != GSEL_DATUM_TEXT;
    top->repeats += hash == top->last_hash;
    top->last_hash = hash;
    return strcasecmp(top->text, text) == 0 || (top->is_answer && type == GSEL_DATUM_ANSWER);
}

static bool stands_out(const column_top *tops, int count)
{
    const char *above_words = NULL;
    for (const column_top *top = tops; top < tops + count; top++) {
        if (top->values >= 2 && 2 * top->values > top->filled)
            return true;
        if (top->repeats < LEAST_REPEATS)
            continue;
        /* One person may well give the same rare answer to every question. */
        if (above_words && strcasecmp(above_words, top->text) != 0)
            return true;
        above_words = top->text;
    }
    return false;
}

/* Whether the current row is a caption. Reads on past it. */
static bool is_caption(gsel_records *row, gsel_arena *arena)
{
    if (has_number(row))
        return false;
    int count = row->count;
    column_top *tops = GSEL_NEW(arena, column_top, count);
    if (!tops)
        return false;
    for (int i = 0; i < count; i++) {
        gsel_datum_type type = gsel_datum_parse(row->fields[i]).type;
        if (type != GSEL_DATUM_MISSING)
            tops[i].text = gsel_arena_printf(arena, "%s", row->fields[i]);
        tops[i].is_answer = type == GSEL_DATUM_ANSWER;
    }
    for (int below = 0; below < ROWS_COMPARED && gsel_records_preview(row); below++)
        for (int i = 0; i < GSEL_MIN(count, row->count); i++)
            if (compare_cell(&tops[i], row->fields[i]))
                return false;
    return stands_out(tops, count);
}

static bool move_below(gsel_records *records, char separator, long line)
{
    gsel_records_start(records, separator, true);
    while (gsel_records_preview(records))
        if (records->line > line)
            return true;
    return false;
}

int gsel_captions_count(gsel_records *records, char separator, long header_line)
{
    int count = 0;
    for (long line = header_line; count < MOST_CAPTIONS && move_below(records, separator, line);
         count++) {
        line = records->line;
        if (!is_caption(records, &records->arena))
            break;
    }
    return count;
}
