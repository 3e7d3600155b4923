#include "dataset/word_scale.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "dataset/polarity.h"
#include "fit/data.h"

/* A list has ',' between its points, from least to most, and '/' between the names of one point. */
static const char *const usual_scales[] = {
    "never/not at all/none of the time/at no time,almost never/hardly ever/very rarely,"
    "rarely/seldom/a little of the time,occasionally/once in a while,"
    "sometimes/some of the time/several days,about half the time,more than half the days,"
    "fairly often,often/frequently,very often/very frequently,usually/most of the time,"
    "almost always/nearly always/nearly every day,always/all of the time/all the time/every day",
    "never,yearly/once a year,less than monthly,monthly/once a month,weekly/once a week,"
    "several times a week,daily/every day/once a day,several times a day",
    "none/absent/no,minimal/very mild,mild/slight,moderate,moderately severe,severe,very severe,"
    "extreme",
    "none,very low,low,medium/moderate/middle/mid/average/intermediate/normal,high,very high",
    "none,a little/a few,some,a lot/many",
    "very small,small,medium,large,very large",
    "terrible/very poor/very bad,poor/bad,fair/average,good,very good,excellent",
    "much worse,worse/somewhat worse,same/the same/about the same/no change,"
    "better/somewhat better,much better",
    "no/definitely not,probably not,maybe/perhaps/possibly/sometimes/somewhat/partly,"
    "probably/probably yes,yes/definitely/definitely yes",
    "too little,about right,too much",
};

/* What may stand before or after a word such as "agree" or "likely". The empty point is the word
 * alone. */
static const char degrees[] =
    "not at all/not,not very/not too/not so,slightly/a little/a little bit/a bit/mildly,"
    "somewhat/tend to/partly,moderately/fairly/rather,,quite/quite a bit/mostly,"
    "very/strongly/very much/a lot/highly,"
    "extremely/completely/totally/definitely/very strongly/a great deal";
static const char middles[] = "neutral/undecided/neither";

static const char words_below[] = "under/below/less/fewer/younger";
static const char words_above[] = "over/above/more/older";
static const char range_words[] = "to/or/and/than";
static const char other_scale_words[] = "stage/grade/level/times/once/twice/agree/disagree";

enum { PHRASE_SIZE = 80, NOT_LISTED = -1 };

typedef struct phrase {
    char text[PHRASE_SIZE];
} phrase;

/* The point of the list that has this name. */
static int point_in(const char *list, const char *name, size_t length)
{
    for (int point = 0;; list++) {
        size_t size = strcspn(list, ",/");
        if (size == length && strncmp(list, name, length) == 0)
            return point;
        list += size;
        if (!*list)
            return NOT_LISTED;
        point += *list == ',';
    }
}

/* In lower case, with single spaces for all but letters, and so without a code as in "1 = never".
 */
static phrase letters_of(const char *text)
{
    phrase plain = {0};
    size_t length = 0;
    for (bool in_gap = false; *text && length < PHRASE_SIZE - 2; text++) {
        bool is_letter = isalpha((unsigned char)*text);
        if (is_letter && in_gap && length > 0)
            plain.text[length++] = ' ';
        if (is_letter)
            plain.text[length++] = (char)tolower((unsigned char)*text);
        in_gap = !is_letter;
    }
    return plain;
}

static const char *next_word(const char *word)
{
    word += strcspn(word, " ");
    return word + (*word == ' ');
}

static bool has_word_from(const char *list, const phrase *plain)
{
    for (const char *word = plain->text; *word; word = next_word(word))
        if (point_in(list, word, strcspn(word, " ")) != NOT_LISTED)
            return true;
    return false;
}

static bool place_on_scale(const char *scale, const char *const *words, int count, double *places)
{
    for (int i = 0; i < count; i++) {
        phrase plain = letters_of(words[i]);
        places[i] = point_in(scale, plain.text, strlen(plain.text));
        if (places[i] == NOT_LISTED)
            return false;
    }
    return true;
}

/* Takes the longest degree from either end of the phrase, and returns its point. */
static int remove_degree(phrase *plain)
{
    char *text = plain->text;
    size_t length = strlen(text);
    for (size_t size = length; size > 0; size--) {
        size_t rest = length - size;
        int point = text[size] == ' ' || !rest ? point_in(degrees, text, size) : NOT_LISTED;
        if (point != NOT_LISTED) {
            memmove(text, text + size + (rest > 0), rest + (rest == 0));
            return point;
        }
        point = rest && text[rest - 1] == ' ' ? point_in(degrees, text + rest, size) : NOT_LISTED;
        if (point != NOT_LISTED) {
            text[rest - 1] = '\0';
            return point;
        }
    }
    return point_in(degrees, "", 0);
}

/* Degrees of one word, or of two opposites with perhaps a middle between them. */
static bool place_by_degree(const char *const *words, int count, double *places)
{
    phrase poles[2] = {0};
    int sides[GSEL_MAX_LEVELS] = {0};
    for (int i = 0; i < count; i++) {
        phrase stem = letters_of(words[i]);
        places[i] = 0;
        if (has_word_from(middles, &stem))
            continue;
        if (!*stem.text)
            return false;
        places[i] = 1 + remove_degree(&stem);
        if (!*stem.text)
            continue;
        sides[i] = *poles[0].text && strcmp(poles[0].text, stem.text) != 0;
        if (*poles[sides[i]].text && strcmp(poles[sides[i]].text, stem.text) != 0)
            return false;
        poles[sides[i]] = stem;
    }
    bool has_two_poles = *poles[1].text;
    int sign = has_two_poles ? gsel_pair_polarity(poles[0].text, poles[1].text)
               : gsel_word_polarity(poles[0].text) < 0 ? -1
                                                       : 1;
    for (int i = 0; i < count; i++) {
        phrase plain = letters_of(words[i]);
        bool is_middle = has_word_from(middles, &plain);
        /* Beside one pole, a middle may come before "not at all" or after it. */
        if (is_middle && !has_two_poles && gsel_word_polarity(poles[0].text) == 0)
            return false;
        places[i] *= (sign > 0) != sides[i] ? 1 : -1;
    }
    return sign != 0;
}

/* The first number in the text, or NaN. A comma before three digits sets off thousands. */
static double first_number(const char *text)
{
    static const char digits[] = "0123456789";
    const char *start = strpbrk(text, digits);
    if (!start)
        return NAN;
    char number[PHRASE_SIZE] = {0}, *end = number;
    for (text = start; *text && strchr("0123456789.,", *text) && end < number + PHRASE_SIZE - 1;
         text++)
        if (*text != ',' || strspn(text + 1, digits) != 3)
            *end++ = *text == ',' ? '.' : *text;
    return strtod(number, NULL);
}

/* The words that are no part of a range, without a plural's ending. */
static phrase unit_of(const phrase *plain)
{
    phrase unit = {0};
    for (const char *word = plain->text; *word; word = next_word(word)) {
        size_t length = strcspn(word, " ");
        if (point_in(words_below, word, length) < 0 && point_in(words_above, word, length) < 0 &&
            point_in(range_words, word, length) < 0)
            snprintf(unit.text, sizeof unit.text, "%.*s", (int)length - (word[length - 1] == 's'),
                     word);
    }
    return unit;
}

/* Such as "<18", "18-29 years" and "30+", which must not be negative and must share their unit. */
static bool place_ranges(const char *const *words, int count, double *places)
{
    const double just = 1e-9;
    phrase shared = {0};
    bool has_range = false;
    for (int i = 0; i < count; i++) {
        const char *text = words[i];
        phrase plain = letters_of(text), unit = unit_of(&plain);
        places[i] = first_number(text);
        if (isnan(places[i]) || strcspn(text, "-") < strcspn(text, "0123456789") ||
            strstr(text, "−") ||
            (*unit.text && *shared.text && strcmp(unit.text, shared.text) != 0))
            return false;
        shared = *unit.text ? unit : shared;
        bool below = strchr(text, '<') || strstr(text, "≤") || has_word_from(words_below, &plain);
        bool above = strchr(text, '>') || strstr(text, "≥") || has_word_from(words_above, &plain);
        has_range |= below || above || (isdigit((unsigned char)*text) && strpbrk(text, "+-")) ||
                     strstr(text, "–") || strstr(text, " to ");
        places[i] += (above - below) * just * (1 + places[i]);
    }
    return has_range;
}

/* False if two words have one place. */
static bool sort_by_place(const char **words, int count, const double *places)
{
    const char *sorted[GSEL_MAX_LEVELS] = {0};
    for (int i = 0; i < count; i++) {
        int rank = 0;
        for (int j = 0; j < count; j++)
            rank += places[j] < places[i];
        if (sorted[rank])
            return false;
        sorted[rank] = words[i];
    }
    memcpy(words, sorted, count * sizeof *words);
    return true;
}

bool gsel_word_scale_sort(const char **words, int count)
{
    double places[GSEL_MAX_LEVELS];
    for (size_t i = 0; i < GSEL_COUNT(usual_scales); i++)
        if (place_on_scale(usual_scales[i], words, count, places))
            return sort_by_place(words, count, places);
    return (place_by_degree(words, count, places) && sort_by_place(words, count, places)) ||
           (place_ranges(words, count, places) && sort_by_place(words, count, places));
}

static bool is_scale_word(const char *word)
{
    phrase plain = letters_of(word), stem = plain;
    size_t length = strlen(plain.text);
    bool found = strchr("0123456789<>", *word) ||
                 (length == 0 && !isnan(first_number(word)) && isascii(*word)) ||
                 has_word_from(other_scale_words, &plain) || has_word_from(words_below, &plain) ||
                 has_word_from(words_above, &plain) ||
                 remove_degree(&stem) != point_in(degrees, "", 0);
    for (size_t i = 0; i < GSEL_COUNT(usual_scales); i++)
        found |= point_in(usual_scales[i], plain.text, length) != NOT_LISTED;
    return found || strspn(word, "IV") == strlen(word);
}

bool gsel_word_scale_is_likely(const char *const *words, int count)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += is_scale_word(words[i]);
    return 2 * found >= count;
}
