/* Whether two labels may be one, spelled in two ways. */
#ifndef GSEL_DATASET_RESEMBLANCE_H
#define GSEL_DATASET_RESEMBLANCE_H

#include <stdbool.h>
#include <stddef.h>

/* True if they differ only in case, accents, spacing or punctuation, or by one slip of the keys.
 * The counts are their rows. */
bool gsel_labels_resemble(const char *first, size_t first_count, const char *second,
                          size_t second_count);

#endif
