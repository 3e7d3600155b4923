#include "dataset/column.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

static bool note_first(gsel_sighting *first, const char *text, long line)
{
    if (!first->text)
        *first = (gsel_sighting){.text = strdup(text), .line = line};
    return first->text != NULL;
}

static gsel_datum parse(const char *text, const gsel_words *missing)
{
    return gsel_datum_parse(gsel_words_have(missing, text) ? "" : text);
}

static bool note_form(gsel_raw_column *column, const gsel_datum *cell, const char *text, long line)
{
    if (cell->type == GSEL_DATUM_MISSING)
        return true;
    if (cell->type != GSEL_DATUM_NUMBER)
        return note_first(&column->word, text, line);
    if (!cell->mark) {
        column->largest_whole = GSEL_MAX(column->largest_whole, fabs(cell->number));
        return true;
    }
    gsel_mark *mark = cell->mark == ',' ? &column->comma : &column->point;
    mark->is_decimal |= !cell->may_be_grouped;
    return note_first(&mark->first, text, line);
}

static bool grow(gsel_raw_column *column)
{
    column->capacity = GSEL_MAX(2 * column->capacity, 64);
    void *old = column->numbers ? (void *)column->numbers : column->codes;
    void *rows = realloc(old, column->capacity * (column->numbers ? sizeof(double) : 1));
    if (rows && column->numbers)
        column->numbers = rows;
    else if (rows)
        column->codes = rows;
    return rows != NULL;
}

static bool switch_to_numbers(gsel_raw_column *column)
{
    double *numbers = malloc(column->capacity * sizeof *numbers);
    if (!numbers)
        return false;
    for (size_t row = 0; row < column->rows; row++)
        numbers[row] = gsel_column_number(column, row);
    gsel_column_free_rows(column);
    column->numbers = numbers;
    return true;
}

static inline bool same_text(const char *a, const char *b)
{
    for (; *a == *b; a++, b++) /* too short to repay a call of strcmp */
        if (!*a)
            return true;
    return false;
}

/* The position of the text, or spelling_count if it is new. */
static int find_spelling(gsel_raw_column *column, const char *text)
{
    unsigned hash = *text ? (unsigned char)text[0] + 7U * (unsigned char)text[1] : 0;
    uint8_t *hint = &column->hints[hash % GSEL_SPELLING_HINTS];
    if (*hint < column->spelling_count && same_text(column->spellings[*hint].text, text))
        return *hint;
    for (*hint = 0; *hint < column->spelling_count; ++*hint)
        if (same_text(column->spellings[*hint].text, text))
            break;
    return *hint;
}

static bool add_spelling(gsel_raw_column *column, const char *text, long line,
                         const gsel_words *missing)
{
    gsel_sighting *all = realloc(column->spellings, (column->spelling_count + 1) * sizeof *all);
    if (!all)
        return false;
    column->spellings = all;
    gsel_sighting *added = &all[column->spelling_count++];
    *added = (gsel_sighting){.text = strdup(text), .cell = parse(text, missing), .line = line};
    return added->text && note_form(column, &added->cell, text, line);
}

static void count_cell(gsel_raw_column *column, gsel_datum_type type)
{
    column->rows++;
    column->missing += type == GSEL_DATUM_MISSING;
    column->words += type == GSEL_DATUM_ANSWER || type == GSEL_DATUM_TEXT;
}

bool gsel_column_add(gsel_raw_column *column, const char *text, long line,
                     const gsel_words *missing)
{
    if (column->rows == column->capacity && !grow(column))
        return false;
    int code = column->codes ? find_spelling(column, text) : GSEL_MAX_SPELLINGS;
    bool may_be_levels = column->words > 0 || column->categories.count > 0 ||
                         column->codebook.set ||
                         (column->is_declared && column->declared != GSEL_TYPE_CONTINUOUS);
    if (code < (may_be_levels ? GSEL_MAX_SPELLINGS : GSEL_MAX_NUMBER_SPELLINGS)) {
        if (code == column->spelling_count && !add_spelling(column, text, line, missing))
            return false;
        column->codes[column->rows] = (uint8_t)code;
        column->spellings[code].count++;
        count_cell(column, column->spellings[code].cell.type);
        return true;
    }
    gsel_datum cell = parse(text, missing);
    if ((column->codes && !switch_to_numbers(column)) || !note_form(column, &cell, text, line))
        return false;
    column->numbers[column->rows] = cell.number;
    count_cell(column, cell.type);
    return true;
}

gsel_raw_column gsel_column_take_cells(gsel_raw_column *column)
{
    gsel_raw_column taken = *column;
    size_t start = offsetof(gsel_raw_column, spellings), end = offsetof(gsel_raw_column, type);
    memset((char *)column + start, 0, end - start);
    return taken;
}

bool gsel_column_has_empty(const gsel_raw_column *column)
{
    for (int i = 0; i < column->spelling_count; i++)
        if (!*column->spellings[i].text)
            return true;
    return false;
}

bool gsel_column_insert_blanks(gsel_raw_column *column, const bool *is_added, size_t rows)
{
    uint8_t *old = column->codes, *codes = malloc(rows);
    int blank = find_spelling(column, "");
    if (!codes ||
        (blank == column->spelling_count && !add_spelling(column, "", 0, &(gsel_words){0}))) {
        free(codes);
        return false;
    }
    for (size_t row = 0, next = 0; row < rows; row++)
        codes[row] = is_added[row] ? (uint8_t)blank : old[next++];
    column->spellings[blank].count += rows - column->rows;
    column->missing += rows - column->rows;
    column->rows = column->capacity = rows;
    column->codes = codes;
    free(old);
    return true;
}

static int by_frequency(const void *first, const void *second)
{
    const gsel_sighting *a = first, *b = second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

/* Y is yes, and so is 1. Among other words N and F are two categories, though both may mean no. */
int gsel_column_find_value(const gsel_raw_column *column, const gsel_sighting *spelling)
{
    bool has_text = false;
    for (int i = 0; i < column->spelling_count; i++)
        has_text |= column->spellings[i].cell.type == GSEL_DATUM_TEXT;
    for (int i = 0; i < column->value_count; i++) {
        const gsel_sighting *value = &column->values[i];
        bool are_numbers =
            value->cell.type == GSEL_DATUM_NUMBER && spelling->cell.type == GSEL_DATUM_NUMBER;
        bool may_be_one =
            !has_text || are_numbers || strncasecmp(value->text, spelling->text, 1) == 0;
        if ((may_be_one && value->cell.number == spelling->cell.number) ||
            strcasecmp(value->text, spelling->text) == 0)
            return i;
    }
    return column->value_count;
}

void gsel_column_list_values(gsel_raw_column *column, gsel_arena *arena)
{
    column->values = column->codes ? GSEL_NEW(arena, gsel_sighting, column->spelling_count) : NULL;
    column->value_count = column->numbers ? GSEL_MAX_SPELLINGS + 1 : 0;
    if (!column->values)
        return;
    for (int i = 0; i < column->spelling_count; i++) {
        const gsel_sighting *spelling = &column->spellings[i];
        if (spelling->cell.type == GSEL_DATUM_MISSING)
            continue;
        int known = gsel_column_find_value(column, spelling);
        if (known == column->value_count)
            column->values[column->value_count++] = *spelling;
        else
            column->values[known].count += spelling->count;
    }
    qsort(column->values, column->value_count, sizeof *column->values, by_frequency);
}

void gsel_column_free_rows(gsel_raw_column *column)
{
    free(column->codes);
    free(column->numbers);
    column->codes = NULL;
    column->numbers = NULL;
}

void gsel_column_free(gsel_raw_column *column)
{
    gsel_column_free_rows(column);
    for (int i = 0; i < column->spelling_count; i++)
        free(column->spellings[i].text);
    free(column->spellings);
    free(column->word.text);
    free(column->point.first.text);
    free(column->comma.first.text);
    *column = (gsel_raw_column){0};
}
