#include "csv/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 350 }; /* any double written out in full */

/* A double holds every whole number of this many digits, and every power of ten up to there. */
enum { EXACT_DIGITS = 15 };

/* Reads a sign, a few digits and at most one mark. The quotient of two exact doubles is correctly
 * rounded, so this gives what strtod would, in a fifth of the time (Clinger, 1990). */
static bool read_short_decimal(const char *text, double *number, const char **mark)
{
    const char *next = text + (*text == '-'), *found = NULL;
    int64_t whole = 0, divisor = 1;
    int digits = 0;
    for (; *next; next++) {
        if (*next >= '0' && *next <= '9' && digits++ < EXACT_DIGITS) {
            whole = 10 * whole + (*next - '0');
            divisor *= found ? 10 : 1;
        } else if ((*next == '.' || *next == ',') && !found) {
            found = next;
        } else {
            return false;
        }
    }
    *mark = found ? found : next;
    *number = (double)whole / (double)(*text == '-' ? -divisor : divisor);
    return digits > 0;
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
