/* Doubles to and from decimal text. */
#ifndef GSEL_CSV_DECIMAL_H
#define GSEL_CSV_DECIMAL_H

#include <stdbool.h>

enum { GSEL_NUMBER_SIZE = 32 };

/* Reads the whole of `text` as a finite number, whose decimal mark is '.' or ','. Leaves `mark` at
 * that mark, or at the end of the text. */
bool gsel_decimal_read(const char *text, double *number, const char **mark);

/* As "%.*f", with no sign on a zero. The result must fit `text`, and its start is returned. */
char *gsel_decimal_write(double value, int places, char text[GSEL_NUMBER_SIZE]);

#endif
