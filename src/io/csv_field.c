#include "io/csv_field.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

static bool is_negative_number(const char *text)
{
    return text[0] == '-' && text[1] && text[1 + strspn(text + 1, "0123456789.")] == '\0';
}

static bool needs_guard(const char *text)
{
    text += strspn(text, "'");
    return text[0] && strchr("=+-@\t\r", text[0]) && !is_negative_number(text);
}

void gsel_csv_write_field(FILE *out, const char *text)
{
    size_t length = strlen(text);
    bool quoted =
        strpbrk(text, "\",;\t\r\n") || text[0] == ' ' || (length && text[length - 1] == ' ');
    if (quoted)
        putc_unlocked('"', out);
    if (needs_guard(text))
        putc_unlocked('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', out);
        putc_unlocked(*text, out);
    }
    if (quoted)
        putc_unlocked('"', out);
}

const char *gsel_csv_unguard(const char *field)
{
    return field + (field[0] == '\'' && needs_guard(field));
}

/* For a size from 1e-4 to 1e6. */
static int places_for_17_digits(double size)
{
    static const double tens[] = {1e-3, 1e-2, 1e-1, 1, 1e1, 1e2, 1e3, 1e4, 1e5};
    int places = 20;
    for (size_t i = 0; i < GSEL_COUNT(tens); i++)
        places -= size >= tens[i];
    return places;
}

const char *gsel_full_precision(double value, char text[GSEL_NUMBER_SIZE])
{
    double size = fabs(value);
    if (isnan(value))
        return "";
    if (size < 1e6 && value == (int)value)
        return gsel_decimal_write(value, 0, text);
    /* Fifteen digits keep 0.1 short, and are enough for any such value of nine decimals. */
    bool is_short = size < 1e6 && rint(value * 1e9) / 1e9 == value;
    if (size < 1e-4 || size >= 1e6) {
        strfromd(text, GSEL_NUMBER_SIZE, is_short ? "%.15g" : "%.17g", value);
        return text;
    }
    const char *start = gsel_decimal_write(value, is_short ? 9 : places_for_17_digits(size), text);
    for (char *last = text + GSEL_NUMBER_SIZE - 2; *last == '0'; last--)
        *last = '\0';
    return start;
}
