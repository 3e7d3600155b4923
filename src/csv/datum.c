#include "csv/datum.h"

#include <string.h>
#include <strings.h>

#include "base/numeric.h"
#include "csv/decimal.h"

static const char digits[] = "0123456789";

static bool is_among(const char *text, const char *const *words)
{
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

static gsel_datum parse_word(const char *text)
{
    static const char *const missing[] = {"",    "NA",   "N/A", "#N/A", "<NA>",
                                          "NaN", "NULL", ".",   NULL};
    static const char *const yes[] = {"y", "yes", "t", "true", NULL};
    static const char *const no[] = {"n", "no", "f", "false", NULL};
    if (is_among(text, yes) || is_among(text, no))
        return (gsel_datum){.type = GSEL_DATUM_ANSWER, .number = is_among(text, yes)};
    return (gsel_datum){.type = is_among(text, missing) ? GSEL_DATUM_MISSING : GSEL_DATUM_TEXT,
                        .number = NAN};
}

gsel_datum gsel_datum_parse(const char *text)
{
    static const char minus_sign[] = "\xE2\x88\x92";
    bool negated = text[0] == minus_sign[0] && strncmp(text, minus_sign, strlen(minus_sign)) == 0;
    const char *first = text + (negated ? strlen(minus_sign) : 0), *mark;
    double number;
    if (!gsel_decimal_read(first, &number, &mark))
        return parse_word(text);
    first += *first == '+' || *first == '-';
    bool grouped = *mark && mark > first && mark <= first + 3 && *first != '0' &&
                   strspn(mark + 1, digits) == 3 && !mark[4];
    return (gsel_datum){GSEL_DATUM_NUMBER, (negated ? -number : number) + 0.0, *mark, grouped};
}

bool gsel_datum_same(const char *first, const char *second)
{
    gsel_datum a = gsel_datum_parse(first), b = gsel_datum_parse(second);
    return (a.type == b.type && a.number == b.number) || strcasecmp(first, second) == 0;
}

bool gsel_datum_has_thousands(const char *text)
{
    static const char *const separators[] = {".",      ",",      " ",      "'",
                                             "\u2019", "\u00A0", "\u202F", "\u2009"};
    text += *text == '+' || *text == '-';
    size_t lead = strspn(text, digits);
    for (size_t i = 0; lead >= 1 && lead <= 3 && i < GSEL_COUNT(separators); i++) {
        size_t width = strlen(separators[i]);
        const char *rest = text + lead;
        while (strncmp(rest, separators[i], width) == 0 && strspn(rest + width, digits) == 3)
            rest += width + 3;
        if (rest > text + lead &&
            (!*rest || (strchr(".,", *rest) && !rest[1 + strspn(rest + 1, digits)])))
            return true;
    }
    return false;
}

bool gsel_datum_says_total(const char *text)
{
    static const char *const words[] = {"total", "total:", "totals", "grand total", "sum", NULL};
    return is_among(text, words);
}
