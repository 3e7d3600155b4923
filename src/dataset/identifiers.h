/* Columns that tell people or samples apart, and measure nothing. */
#ifndef GSEL_DATASET_IDENTIFIERS_H
#define GSEL_DATASET_IDENTIFIERS_H

#include "dataset/raw_table.h"

/* The patterns are wildcards, and letter case is ignored. */
bool gsel_name_matches_any(const char *const *patterns, size_t count, const char *name);

/* Whole numbers that are called an identifier, count the rows, always rise, or in the first column
 * number the rows in any order. */
bool gsel_is_identifier(const gsel_raw_column *column);

/* Whether the column's name says that it tells people or samples apart. */
bool gsel_is_named_like_identifier(const gsel_raw_column *column);

/* Adds such a column to the problems, with the remedy that suits it. */
void gsel_raw_refuse_identifier(gsel_raw_table *raw, const gsel_raw_column *column);

#endif
