#include "dataset/resemblance.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeric.h"
#include "csv/datum.h"

enum { LONGEST_LABEL = 127, SHORTEST_WORD = 4, RARER_BY = 4 };

/* Whether the byte at `place` only sets off words. The signs of 1.5, 1-10, -1 and CD4- do more. */
static bool is_punctuation(const char *text, size_t place)
{
    bool after_digit = place > 0 && isdigit((unsigned char)text[place - 1]);
    bool before_digit = isdigit((unsigned char)text[place + 1]);
    if (text[place] == '-' && (place == 0 || !isalnum((unsigned char)text[place + 1])))
        return place > 0 && text[place - 1] == ' ' && text[place + 1] == ' ';
    return strchr(" \t_.,;:!?'\"()-", text[place]) && !(after_digit && before_digit) &&
           !(text[place] == '.' && place == 0 && before_digit);
}

/* Copies the label without punctuation, and without the accents of Latin-1. */
static void simplify(const char *text, char plain[LONGEST_LABEL + 1])
{
    static const char unaccented[] =
        "AAAAAAACEEEEIIIIDNOOOOO*OUUUUYTsaaaaaaaceeeeiiiidnooooo/ouuuuyty";
    for (size_t place = 0; text[place]; place++) {
        unsigned char next = (unsigned char)text[place + 1];
        if (text[place] == '\xC3' && next >= 0x80 && next < 0xC0) {
            *plain++ = unaccented[next - 0x80];
            place++;
        } else if (text[place] == '\xC2' && next == 0xA0) {
            place++;
        } else if (!is_punctuation(text, place)) {
            *plain++ = text[place];
        }
    }
    *plain = '\0';
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Whether a letter lies within a word, and does not number a series as in armB or stageII. */
static bool is_in_long_word(const char *text, size_t place)
{
    int (*is_alike)(int) = islower((unsigned char)text[place]) ? islower : isupper;
    size_t start = place, end = place;
    while (is_alike((unsigned char)text[end]))
        end++;
    while (start > 0 && end > place && is_alike((unsigned char)text[start - 1]))
        start--;
    start -= is_alike == islower && start > 0 && isupper((unsigned char)text[start - 1]);
    bool is_numeral = strspn(text + place, "IVXivx") >= end - place && end - place <= 3 &&
                      strchr("IVXivx", text[end - 1 - (end - 1 > start)]);
    return end > place && end - start >= SHORTEST_WORD && !is_numeral;
}

/* One letter added, changed, or swapped with the next. Many real labels differ by a changed
 * letter, so that counts only if one label is rare. */
static bool differ_by_slip(const char *longer, const char *shorter, bool one_is_rare)
{
    size_t place = 0;
    while (longer[place] && same_letter(longer[place], shorter[place]))
        place++;
    const char *a = longer + place, *b = shorter + place;
    if (!isalpha((unsigned char)*a) || !is_in_long_word(longer, place))
        return false;
    if (strcasecmp(a + 1, b) == 0)
        return place > 0 || !same_letter(*a, 'a'); /* atypical is no slip for typical */
    if (!isalpha((unsigned char)*b))
        return false;
    bool is_series = !a[1] && abs(tolower((unsigned char)*a) - tolower((unsigned char)*b)) <= 2;
    if (strcasecmp(a + 1, b + 1) == 0)
        return one_is_rare && !is_series;
    return same_letter(a[0], b[1]) && same_letter(a[1], b[0]) && strcasecmp(a + 2, b + 2) == 0;
}

bool gsel_labels_resemble(const char *first, size_t first_count, const char *second,
                          size_t second_count)
{
    if (gsel_datum_same(first, second))
        return true;
    if (strlen(first) > LONGEST_LABEL || strlen(second) > LONGEST_LABEL)
        return false;
    char a[LONGEST_LABEL + 1], b[LONGEST_LABEL + 1];
    simplify(first, a);
    simplify(second, b);
    if (strcasecmp(a, b) == 0)
        return *a != '\0';
    bool one_is_rare =
        RARER_BY * GSEL_MIN(first_count, second_count) <= GSEL_MAX(first_count, second_count);
    return strlen(a) >= strlen(b) ? differ_by_slip(a, b, one_is_rare)
                                  : differ_by_slip(b, a, one_is_rare);
}
