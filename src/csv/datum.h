/* What the text of one CSV field stands for. */
#ifndef GSEL_CSV_DATUM_H
#define GSEL_CSV_DATUM_H

#include <stdbool.h>

typedef enum gsel_datum_type {
    GSEL_DATUM_MISSING, /* empty, NA and the like */
    GSEL_DATUM_NUMBER,
    GSEL_DATUM_ANSWER, /* yes or true, with the number 1; no or false, with 0 */
    GSEL_DATUM_TEXT,
} gsel_datum_type;

typedef struct gsel_datum {
    gsel_datum_type type;
    double number;       /* finite; NaN if missing or text */
    char mark;           /* a number's decimal mark: '.', ',' or none */
    bool may_be_grouped; /* as in 1,234, whose mark may set off thousands */
} gsel_datum;

gsel_datum gsel_datum_parse(const char *text);

/* Whether two texts spell one value, as 1 and 1.0 do, or Y and yes. */
bool gsel_datum_same(const char *first, const char *second);

/* Whether a text is a number with its thousands set off, as 1 234 and 1,234.5 are. */
bool gsel_datum_has_thousands(const char *text);

/* Whether a text is what heads a spreadsheet's row of totals. */
bool gsel_datum_says_total(const char *text);

#endif
