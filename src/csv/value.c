#include "csv/value.h"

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

static gsel_value parse_word(const char *text)
{
    static const char *const missing[] = {"",    "NA",   "N/A", "#N/A", "<NA>",
                                          "NaN", "NULL", ".",   NULL};
    static const char *const yes[] = {"y", "yes", "t", "true", NULL};
    static const char *const no[] = {"n", "no", "f", "false", NULL};
    if (is_among(text, yes) || is_among(text, no))
        return (gsel_value){.type = GSEL_VALUE_ANSWER, .number = is_among(text, yes)};
    return (gsel_value){.type = is_among(text, missing) ? GSEL_VALUE_MISSING : GSEL_VALUE_TEXT,
                        .number = NAN};
}

gsel_value gsel_value_parse(const char *text)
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
    return (gsel_value){GSEL_VALUE_NUMBER, (negated ? -number : number) + 0.0, *mark, grouped};
}

bool gsel_value_same(const char *first, const char *second)
{
    gsel_value a = gsel_value_parse(first), b = gsel_value_parse(second);
    return (a.type == b.type && a.number == b.number) || strcasecmp(first, second) == 0;
}

bool gsel_value_has_thousands(const char *text)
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
