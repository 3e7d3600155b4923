/* Which of two words says that something is there, or that there is more of it. */
#ifndef GSEL_DATASET_POLARITY_H
#define GSEL_DATASET_POLARITY_H

/* 1 for a word such as yes, high or agree; -1 for one such as no, low or disagree; otherwise 0. */
int gsel_word_polarity(const char *word);

/* Positive if `first` means 1 beside `second`, negative if it means 0, and 0 if that is not known.
 */
int gsel_pair_polarity(const char *first, const char *second);

#endif
