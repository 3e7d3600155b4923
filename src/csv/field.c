#include "csv/field.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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

const char *gsel_csv_distinct_name(const char *name, const char *const *taken, int count,
                                   gsel_arena *arena)
{
    for (int i = 0; i < count;) {
        const char *longer = strcmp(name, taken[i]) ? NULL : gsel_arena_printf(arena, "%s_", name);
        name = longer ? longer : name;
        i = longer ? 0 : i + 1;
    }
    return name;
}

/* Most cells of a large table are counts, and printf would take half of its time over them. */
static const char *spell_count(int count, char *end)
{
    *end = '\0';
    do
        *--end = (char)('0' + count % 10);
    while (count /= 10);
    return end;
}

const char *gsel_full_precision(double value, char text[GSEL_NUMBER_SIZE])
{
    if (isnan(value))
        return "";
    /* Fifteen digits keep 0.1 short, and are enough for any such value of nine decimals. */
    bool is_short = fabs(value) < 1e6 && rint(value * 1e9) / 1e9 == value;
    if (is_short && value >= 0 && value == (int)value)
        return spell_count((int)value, text + GSEL_NUMBER_SIZE - 1);
    strfromd(text, GSEL_NUMBER_SIZE, is_short ? "%.15g" : "%.17g", value);
    return text;
}
