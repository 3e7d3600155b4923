/* One column of a data file, as it is read. While it has few distinct texts a cell takes one byte,
 * and each text is parsed once; after that it holds numbers. */
#ifndef GSEL_DATASET_COLUMN_H
#define GSEL_DATASET_COLUMN_H

#include <stddef.h>
#include <stdint.h>

#include "csv/codebook.h"
#include "csv/datum.h"
#include "dataset/words.h"
#include "fit/levels.h"

/* A column of plain numbers has few spellings kept, since a file may have very many such columns.
 */
enum { GSEL_MAX_SPELLINGS = 128, GSEL_MAX_NUMBER_SPELLINGS = 32, GSEL_SPELLING_HINTS = 64 };

typedef enum gsel_column_role {
    GSEL_UNUSED,
    GSEL_VARIABLE,
    GSEL_COVARIATE,
    GSEL_GROUP,
    GSEL_ROW_WEIGHT,
    GSEL_SUBJECT
} gsel_column_role;

/* One text, and where it first stands. */
typedef struct gsel_sighting {
    char *text;
    gsel_datum cell;
    size_t count;
    long line;
} gsel_sighting;

/* The points, or the commas, in a column's numbers. */
typedef struct gsel_mark {
    gsel_sighting first;
    bool is_decimal; /* some cannot set off thousands */
} gsel_mark;

/* Starts zeroed, but for the first lines. */
typedef struct gsel_raw_column {
    const char *name;
    int position; /* from 1 */
    gsel_column_role role;
    bool as_is, alphabetical; /* named by these options */
    bool is_declared;         /* the options give its type */
    gsel_variable_type declared;
    gsel_words categories;
    gsel_codebook_entry codebook;
    bool is_labelled; /* its value labels have replaced its codes */

    /* The fields from here to `type` describe the cells. */
    gsel_sighting *spellings;
    int spelling_count;
    uint8_t hints[GSEL_SPELLING_HINTS]; /* the likely spelling, by a hash of two bytes */
    uint8_t *codes;                     /* each row's spelling, or NULL once there are too many */
    double *numbers;                    /* each row's number, from then on */
    size_t rows, capacity;

    /* The distinct values that are not missing, commonest first, each under its first spelling.
     * With too many spellings there is no list, and the count is over GSEL_MAX_SPELLINGS. */
    gsel_sighting *values;
    int value_count;

    gsel_sighting word; /* the first cell that is text or an answer */
    gsel_mark point, comma;
    size_t missing, words;
    double largest_whole; /* in size, among the numbers with no mark */

    gsel_variable_type type;
    gsel_words order;  /* of its words, from least to most; empty if there is none */
    bool may_be_codes; /* a covariate of a few whole numbers, whose type was not given */
    bool is_tick_box;
    bool is_refused; /* for what it is, so that later checks pass over it */
    bool has_codes;  /* that may mean missing, and are among the problems */

    /* The texts that became 0 and 1, if the column was coded so; one is NULL if it is constant. */
    const char *coding[2];
} gsel_raw_column;

/* False if memory has run out. */
bool gsel_column_add(gsel_raw_column *column, const char *text, long line,
                     const gsel_words *missing);

/* Leaves the column as it was before its first cell. The caller frees what is returned. */
gsel_raw_column gsel_column_take_cells(gsel_raw_column *column);

bool gsel_column_has_empty(const gsel_raw_column *column);

/* Lengthens a column that has `codes` to `rows`, with empty cells where `is_added` says. False if
 * memory has run out. */
bool gsel_column_insert_blanks(gsel_raw_column *column, const bool *is_added, size_t rows);

static inline size_t gsel_column_observed(const gsel_raw_column *column)
{
    return column->rows - column->missing;
}

/* NaN if missing, or text that has not been coded. */
static inline double gsel_column_number(const gsel_raw_column *column, size_t row)
{
    return column->codes ? column->spellings[column->codes[row]].cell.number : column->numbers[row];
}

static inline bool gsel_column_is_declared(const gsel_raw_column *column, gsel_variable_type type)
{
    return column->is_declared && column->declared == type;
}

/* The position in `values` of a spelling that is not missing, or value_count if it is not there. */
int gsel_column_find_value(const gsel_raw_column *column, const gsel_sighting *spelling);

/* Fills `values`, in the arena. */
void gsel_column_list_values(gsel_raw_column *column, gsel_arena *arena);

/* Releases the rows alone, so that a large file is never held twice. */
void gsel_column_free_rows(gsel_raw_column *column);

void gsel_column_free(gsel_raw_column *column);

#endif
