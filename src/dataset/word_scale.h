/* The order of a scale that is written in English words or as ranges of numbers. */
#ifndef GSEL_DATASET_WORD_SCALE_H
#define GSEL_DATASET_WORD_SCALE_H

#include <stdbool.h>

/* Sorts the words from least to most and returns true, or leaves them alone if their order is not
 * certain. There are at most GSEL_MAX_LEVELS. */
bool gsel_word_scale_sort(const char **words, int count);

/* Whether half of the words or more are such as scales are made of. */
bool gsel_word_scale_is_likely(const char *const *words, int count);

#endif
