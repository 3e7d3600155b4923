#include "csv/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 350 }; /* any double written out in full */

bool gsel_decimal_read(const char *text, double *number, const char **mark)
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

char *gsel_decimal_write(double value, int places, char text[GSEL_NUMBER_SIZE])
{
    snprintf(text, GSEL_NUMBER_SIZE, "%.*f", places, value);
    return text + (text[0] == '-' && !strpbrk(text, "123456789"));
}
