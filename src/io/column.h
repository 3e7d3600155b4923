/* One column of a data file, as it is read. While it has few distinct texts a cell takes one byte,
 * and each text is parsed once; after that it holds numbers. */
#ifndef GSEL_IO_COLUMN_H
#define GSEL_IO_COLUMN_H

#include <stddef.h>
#include <stdint.h>

#include "io/cell.h"
#include "io/words.h"

enum { GSEL_MAX_SPELLINGS = 32, GSEL_SPELLING_HINTS = 64 };

typedef enum gsel_role { GSEL_UNUSED, GSEL_VARIABLE, GSEL_COVARIATE, GSEL_GROUP } gsel_role;

/* One text, and where it first stands. */
typedef struct gsel_sighting {
    char *text;
    gsel_cell cell;
    size_t count;
    long line;
} gsel_sighting;

/* Starts zeroed, but for the first line. */
typedef struct gsel_column {
    const char *name;
    int position; /* from 1 */
    gsel_role role;
    bool as_is;

    gsel_sighting *spellings;
    int spelling_count;
    uint8_t hints[GSEL_SPELLING_HINTS]; /* the likely spelling, by a hash of two bytes */
    uint8_t *codes;                     /* each row's spelling, or NULL once there are too many */
    double *numbers;                    /* each row's number, from then on */
    size_t rows, capacity;

    /* The first cell that is text or an answer, has a decimal point, or has a comma. */
    gsel_sighting word, point, comma;
    size_t missing, words;
    bool has_sure_comma, has_bare_number; /* one that cannot mark thousands; one with no mark */

    /* The texts that became 0 and 1, if the column was coded so; one is NULL if it is constant. */
    const char *coding[2];
} gsel_column;

/* False if memory has run out. */
bool gsel_column_add(gsel_column *column, const char *text, long line, const gsel_words *missing);

/* NaN if missing, or text that has not been coded. */
static inline double gsel_column_number(const gsel_column *column, size_t row)
{
    return column->codes ? column->spellings[column->codes[row]].cell.number : column->numbers[row];
}

/* The distinct values that are not missing, commonest first, each under its first spelling.
 * Returns their number, or more than GSEL_MAX_SPELLINGS with none filled in. */
int gsel_column_values(const gsel_column *column, gsel_sighting values[GSEL_MAX_SPELLINGS]);

/* Releases the rows alone, so that a large file is never held twice. */
void gsel_column_free_rows(gsel_column *column);

void gsel_column_free(gsel_column *column);

#endif
