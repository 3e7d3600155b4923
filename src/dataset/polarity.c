#include "dataset/polarity.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeric.h"

/* Lists have a space after each word. Only ASCII letters are compared in any case. */
static const char ones[] =
    "yes y true t ja j oui o si s sí SÍ sì SÌ sim ano áno tak da igen evet kyllä ya да "
    "Да ДА так Так ναι Ναι 是 有 はい あり 예 네 wahr vrai verdadero "
    "vero waar high higher hi hoch hoog haut élevé alto alta above over more long large big "
    "heavy severe often always agree present presente présent vorhanden positive pos positiv "
    "positif positivo on checked selected ticked correct right pass passed success good up case "
    "dead died deceased sick ill diseased abnormal yea aye for with + > ≥ ";
static const char zeros[] =
    "no n false f nein non não NÃO nao nee nej nei ne nie nu nem hayır hayir ei tidak нет "
    "Нет НЕТ ні Ні όχι Όχι 否 无 無 いいえ なし 아니요 아니오 "
    "falsch faux falso onwaar low lower lo niedrig laag bas faible bajo baja basso baixo below "
    "under less short small light mild rarely seldom never none disagree absent ausente assente "
    "negative neg negativ négatif negativo off unchecked unselected unticked incorrect wrong "
    "fail failed failure bad poor down control alive survived healthy normal nay against "
    "without - < ≤ ";
static const char negations[] =
    "no not non none never without don't doesn't didn't isn't nicht kein keine nie ohne pas aucun "
    "sans jamais sin nunca não nao sem niet geen ikke inte ";
static const char *const negating_prefixes[] = {"un", "non", "dis", "in", "im", "ir", "a"};

enum { MOST_WORDS = 16, WORD_SIZE = 32, SHORTEST_STEM = 4 };

typedef struct phrase {
    char words[MOST_WORDS][WORD_SIZE];
    int count;
} phrase;

static bool is_listed(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (; *list; list += strcspn(list, " ") + 1)
        if (strncasecmp(list, word, length) == 0 && list[length] == ' ')
            return true;
    return false;
}

int gsel_word_polarity(const char *word)
{
    return is_listed(ones, word) - is_listed(zeros, word);
}

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '\'' || (unsigned char)byte > 127;
}

/* The signs in <65 and HIV+ count as words. */
static phrase split(const char *text)
{
    phrase found = {0};
    while (*text && found.count < MOST_WORDS) {
        size_t length = 0;
        while (is_in_word(text[length]))
            length++;
        if (strncmp(text, "≥", strlen("≥")) == 0 || strncmp(text, "≤", strlen("≤")) == 0)
            length = strlen("≥");
        if (strchr("<>", *text) || (strchr("+-", *text) && !text[1]))
            length = 1;
        if (length > 0)
            memcpy(found.words[found.count++], text, GSEL_MIN(length, WORD_SIZE - 1));
        text += GSEL_MAX(length, 1);
    }
    return found;
}

static bool has_word(const phrase *text, const char *word)
{
    for (int i = 0; i < text->count; i++)
        if (strcasecmp(text->words[i], word) == 0)
            return true;
    return false;
}

/* The words that tell `text` from `other`. */
static phrase own_words(const phrase *text, const phrase *other)
{
    phrase own = {0};
    for (int i = 0; i < text->count; i++)
        if (!has_word(other, text->words[i]))
            memcpy(own.words[own.count++], text->words[i], WORD_SIZE);
    return own;
}

static int polarity_of(const phrase *text)
{
    int sum = 0;
    for (int i = 0; i < text->count; i++)
        if (text->count == 1 || !isalpha((unsigned char)text->words[i][0]) || text->words[i][1])
            sum += gsel_word_polarity(text->words[i]);
    return sum;
}

/* As "not selected" does beside anything, and "unemployed" beside "employed". */
static bool negates(const phrase *text, const phrase *other)
{
    for (int i = 0; i < text->count; i++) {
        const char *word = text->words[i];
        if (is_listed(negations, word))
            return true;
        for (size_t k = 0; k < GSEL_COUNT(negating_prefixes); k++) {
            size_t length = strlen(negating_prefixes[k]);
            if (strncasecmp(word, negating_prefixes[k], length) == 0 &&
                strlen(word + length) >= SHORTEST_STEM && has_word(other, word + length))
                return true;
        }
    }
    return false;
}

static bool is_unticked(const char *text)
{
    return is_listed("unchecked unselected unticked absent ", text);
}

int gsel_pair_polarity(const char *first, const char *second)
{
    phrase whole_a = split(first), whole_b = split(second);
    phrase a = own_words(&whole_a, &whole_b), b = own_words(&whole_b, &whole_a);
    int negated_a = negates(&a, &b) || is_unticked(first);
    int negated_b = negates(&b, &a) || is_unticked(second);
    if (negated_a != negated_b)
        return negated_b - negated_a;
    if (!negated_a && polarity_of(&a) * polarity_of(&b) < 0)
        return polarity_of(&a);
    /* Labels that carry their codes, as "1 = left" and "2 = right" do, or "wave 1" and "wave 2". */
    while (*first && *first == *second && !isdigit((unsigned char)*first)) {
        first++;
        second++;
    }
    if (isdigit((unsigned char)*first) && isdigit((unsigned char)*second)) {
        double difference = strtod(first, NULL) - strtod(second, NULL);
        return (difference > 0) - (difference < 0);
    }
    return 0;
}
