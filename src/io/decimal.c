#include "io/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 19, MOST_PLACES = 27 }; /* 10^19 and 5^27 fit in 64 bits */
enum { LONGEST_NUMBER = 350 };               /* any double written out in full */

typedef __uint128_t wide;

static uint64_t power_of_five(int exponent)
{
    uint64_t power = 1;
    for (uint64_t square = 5; exponent > 0; exponent /= 2, square *= square)
        power *= exponent % 2 ? square : 1;
    return power;
}

static double power_of_two(int exponent)
{
    union {
        uint64_t bits;
        double value;
    } power = {(uint64_t)(1023 + exponent) << 52};
    return power.value;
}

/* The quotient has nine bits to spare, and the last shows any remainder, so it is rounded once. */
static double nearest_double(uint64_t digits, int places)
{
    if (digits == 0)
        return 0;
    uint64_t divisor = power_of_five(places);
    int up = __builtin_clzll(digits), down = __builtin_clzll(divisor);
    wide dividend = (wide)(digits << up) << 62;
    int64_t quotient = (int64_t)(dividend / (divisor <<= down));
    quotient |= (wide)quotient * divisor != dividend;
    return (double)quotient * power_of_two(down - up - 62 - places);
}

static const char *take_digits(const char *text, uint64_t *digits)
{
    for (; *text >= '0' && *text <= '9'; text++)
        *digits = 10 * *digits + (uint64_t)(*text - '0');
    return text;
}

static bool read_in_full(const char *text, double *number, const char **mark)
{
    size_t length = strspn(text, "0123456789.,eE+-");
    if (length == 0 || text[length] || length > LONGEST_NUMBER)
        return false;
    char plain[LONGEST_NUMBER + 1], *end;
    memcpy(plain, text, length + 1);
    *mark = text + strcspn(text, ".,");
    if (**mark)
        plain[*mark - text] = '.';
    *number = strtod(plain, &end);
    return !*end && isfinite(*number);
}

bool gsel_decimal_read(const char *text, double *number, const char **mark)
{
    uint64_t digits = 0;
    const char *first = text + (*text == '-');
    *mark = take_digits(first, &digits);
    const char *fraction = *mark + (**mark == '.' || **mark == ','), *significant = fraction;
    long length = *mark - first;
    bool small = length == 1 && digits == 0;
    while (small && *significant == '0')
        significant++;
    const char *end = take_digits(significant, &digits);
    if (*end || length == 0 || end - fraction > MOST_PLACES ||
        length - small + (end - significant) > MOST_DIGITS)
        return read_in_full(text, number, mark);
    *number = (1 - 2 * (double)(first - text)) * nearest_double(digits, (int)(end - fraction));
    return true;
}

/* |value| times 10^places, with ties to even. */
static uint64_t nearest_digits(double value, int places)
{
    int exponent;
    wide exact = (wide)(uint64_t)(frexp(fabs(value), &exponent) * 0x1p53) * power_of_five(places);
    int shift = 53 - exponent - places;
    if (shift <= 0)
        return (uint64_t)(exact << -shift);
    if (shift >= 128)
        return 0;
    return (uint64_t)((exact + ((wide)1 << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift);
}

char *gsel_decimal_write(double value, int places, char text[GSEL_NUMBER_SIZE])
{
    uint64_t digits = nearest_digits(value, places);
    bool negative = value < 0 && digits > 0;
    char *start = text + GSEL_NUMBER_SIZE - 1;
    *start = '\0';
    for (int place = places; digits > 0 || place >= 0; place--, digits /= 10) {
        *--start = (char)('0' + digits % 10);
        if (place == 1)
            *--start = '.';
    }
    if (negative)
        *--start = '-';
    return start;
}
