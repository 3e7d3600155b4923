#include "io/cell.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeric.h"

enum { LONGEST_NUMBER = 350 }; /* any double written out in full */

static bool is_among(const char *text, const char *const *words)
{
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

static bool parse_number(const char *text, gsel_cell *cell)
{
    static const char minus_sign[] = "\xE2\x88\x92";
    bool negated = strncmp(text, minus_sign, strlen(minus_sign)) == 0;
    text += negated ? strlen(minus_sign) : 0;
    size_t length = strspn(text, "0123456789.,eE+-");
    if (length == 0 || text[length] || length > LONGEST_NUMBER)
        return false;

    char plain[LONGEST_NUMBER + 1], *end;
    memcpy(plain, text, length + 1);
    size_t sign = strspn(text, "+-"), mark = strcspn(text, ".,");
    if (mark < length)
        plain[mark] = '.';
    double number = strtod(plain, &end);
    if (*end || !isfinite(number))
        return false;
    bool grouped = mark + 4 == length && mark > sign && mark <= sign + 3 && text[sign] != '0';
    *cell = (gsel_cell){GSEL_CELL_NUMBER, (negated ? -number : number) + 0.0, text[mark], grouped};
    return true;
}

gsel_cell gsel_cell_parse(const char *text)
{
    static const char *const missing[] = {"",    "NA",   "N/A", "#N/A", "<NA>",
                                          "NaN", "NULL", ".",   NULL};
    static const char *const yes[] = {"y", "yes", "t", "true", NULL};
    static const char *const no[] = {"n", "no", "f", "false", NULL};
    gsel_cell cell;
    if (parse_number(text, &cell))
        return cell;
    if (is_among(text, yes) || is_among(text, no))
        return (gsel_cell){.type = GSEL_CELL_ANSWER, .number = is_among(text, yes)};
    return (gsel_cell){.type = is_among(text, missing) ? GSEL_CELL_MISSING : GSEL_CELL_TEXT,
                       .number = NAN};
}

bool gsel_cell_same(const char *first, const char *second)
{
    gsel_cell a = gsel_cell_parse(first), b = gsel_cell_parse(second);
    return (a.type == b.type && a.number == b.number) || strcasecmp(first, second) == 0;
}
