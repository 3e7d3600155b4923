#include "csv/decimal.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "numeric/elementary.h"

enum { LONGEST_NUMBER = 350 }; /* any double written out in full */

/* 64 bits hold every whole number of so many digits, and 63 every power of five up to this one. */
enum { EXACT_DIGITS = 19, MOST_PLACES = 27 };

/* Adds a run of digits to a whole number, which may wrap. */
static const char *read_digits(const char *next, uint64_t *whole)
{
    for (unsigned digit; (digit = (unsigned char)*next - '0') < 10; next++)
        *whole = 10 * *whole + digit;
    return next;
}

/* whole / 10^places, as strtod would round it. The integer quotient has nine or ten bits more than
 * a double, and with any remainder noted in the last of them it rounds as the exact one does. */
static double divide_exactly(uint64_t whole, int places)
{
    static const uint64_t fives[MOST_PLACES + 1] = {1,
                                                    5,
                                                    25,
                                                    125,
                                                    625,
                                                    3125,
                                                    15625,
                                                    78125,
                                                    390625,
                                                    1953125,
                                                    9765625,
                                                    48828125,
                                                    244140625,
                                                    1220703125,
                                                    6103515625,
                                                    30517578125,
                                                    152587890625,
                                                    762939453125,
                                                    3814697265625,
                                                    19073486328125,
                                                    95367431640625,
                                                    476837158203125,
                                                    2384185791015625,
                                                    11920928955078125,
                                                    59604644775390625,
                                                    298023223876953125,
                                                    1490116119384765625,
                                                    7450580596923828125};
    if (whole == 0)
        return 0;
    int whole_shift = __builtin_clzll(whole), five_shift = __builtin_clzll(fives[places]);
    __uint128_t dividend = (__uint128_t)(whole << whole_shift) << 62;
    uint64_t divisor = fives[places] << five_shift, quotient = (uint64_t)(dividend / divisor);
    quotient |= quotient * divisor != (uint64_t)dividend;
    gsel_double_bits rounded = {(double)(int64_t)quotient};
    rounded.bits += (uint64_t)(five_shift - whole_shift - 62 - places) << GSEL_MANTISSA_BITS;
    return rounded.value;
}

/* Reads the usual forms, in a quarter of the time that strtod takes. */
static bool read_short_decimal(const char *text, double *number, const char **mark)
{
    const char *first = text + (*text == '-');
    uint64_t whole = 0, exponent = 0;
    const char *point = read_digits(first, &whole), *next = point;
    bool has_mark = *point == '.' || *point == ',';
    if (has_mark)
        next = read_digits(point + 1, &whole);
    ptrdiff_t digits = next - first - has_mark, places = next - point - has_mark;
    if (digits == 0 || digits > EXACT_DIGITS + MOST_PLACES)
        return false;
    for (const char *lead = first; digits > EXACT_DIGITS; lead++) {
        if (*lead != '0' && lead != point)
            return false;
        digits -= lead != point;
    }
    if (*next == 'e' || *next == 'E') {
        const char *sign = next + 1, *start = sign + (*sign == '-' || *sign == '+');
        next = read_digits(start, &exponent);
        if (next == start || next > start + 3)
            return false;
        places += *sign == '-' ? (int)exponent : -(int)exponent;
    }
    if (*next || places < 0 || places > MOST_PLACES)
        return false;
    *mark = has_mark ? point : next;
    *number = divide_exactly(whole, (int)places) * (1 - 2 * (*text == '-'));
    return true;
}

bool gsel_decimal_read(const char *text, double *number, const char **mark)
{
    if (read_short_decimal(text, number, mark))
        return true;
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

char *gsel_decimal_write(double value, int places, char text[GSEL_NUMBER_SIZE])
{
    snprintf(text, GSEL_NUMBER_SIZE, "%.*f", places, value);
    return text + (text[0] == '-' && !strpbrk(text, "123456789"));
}
