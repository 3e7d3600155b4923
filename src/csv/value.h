/* What the text of one CSV field stands for. */
#ifndef GSEL_CSV_VALUE_H
#define GSEL_CSV_VALUE_H

#include <stdbool.h>

typedef enum gsel_value_type {
    GSEL_VALUE_MISSING, /* empty, NA and the like */
    GSEL_VALUE_NUMBER,
    GSEL_VALUE_ANSWER, /* yes or true, with the number 1; no or false, with 0 */
    GSEL_VALUE_TEXT,
} gsel_value_type;

typedef struct gsel_value {
    gsel_value_type type;
    double number;       /* finite; NaN if missing or text */
    char mark;           /* a number's decimal mark: '.', ',' or none */
    bool may_be_grouped; /* as in 1,234, whose mark may set off thousands */
} gsel_value;

gsel_value gsel_value_parse(const char *text);

/* Whether two texts spell one value, as 1 and 1.0 do, or Y and yes. */
bool gsel_value_same(const char *first, const char *second);

/* Whether a text is a number with its thousands set off, as 1 234 and 1,234.5 are. */
bool gsel_value_has_thousands(const char *text);

#endif
