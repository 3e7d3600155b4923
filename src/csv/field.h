/* Text and numbers as fields of a CSV file. */
#ifndef GSEL_CSV_FIELD_H
#define GSEL_CSV_FIELD_H

#include <stdio.h>

#include "base/arena.h"
#include "csv/decimal.h"

/* Quotes the text if it needs that. Text that a spreadsheet would run as a formula gets an
 * apostrophe in front, as does text that would be mistaken for the result of this rule. */
void gsel_csv_write_field(FILE *out, const char *text);

/* The text that was given to gsel_csv_write_field: `field` without any such apostrophe. */
const char *gsel_csv_unguard(const char *field);

/* `name` itself, or a copy with as many underscores after it as set it apart from taken[count]. */
const char *gsel_csv_distinct_name(const char *name, const char *const *taken, int count,
                                   gsel_arena *arena);

/* A spelling that reads back as the same double, short where it can be; empty for NaN. It need
 * not start where `text` does. */
const char *gsel_full_precision(double value, char text[GSEL_NUMBER_SIZE]);

#endif
