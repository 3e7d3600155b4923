/* Vector arithmetic on a regression's cells, common to classes and rows. For kernels only. */
#ifndef GSEL_LIKELIHOOD_LOGISTIC_CELLS_H
#define GSEL_LIKELIHOOD_LOGISTIC_CELLS_H

#include "likelihood/logistic_nodes.h"
#include "numeric/vector.h"

/* Calls function(arguments, words). A loop over so few words costs more than its work, so the usual
 * lengths are passed as constants. */
#define WITH_UNROLLED_WORDS(words, function, ...)                                                  \
    ((words) == 1   ? function(__VA_ARGS__, 1)                                                     \
     : (words) == 2 ? function(__VA_ARGS__, 2)                                                     \
     : (words) == 3 ? function(__VA_ARGS__, 3)                                                     \
     : (words) == 4 ? function(__VA_ARGS__, 4)                                                     \
                    : function(__VA_ARGS__, words))
#define FOR_EACH_WORD(word, words)                                                                 \
    _Pragma("GCC unroll 4") for (size_t word = 0; word < (words); word++)

/* The rows of a set that have a 1 in the column. */
GSEL_INLINE int count_ones(const uint64_t *set, const uint64_t *column, size_t words)
{
    int count = 0;
    FOR_EACH_WORD (word, words)
        count += __builtin_popcountll(set[word] & column[word]);
    return count;
}

/* Of the neighbour at `place`. */
GSEL_INLINE const uint64_t *column_of(const gsel_logistic_node *self, int place)
{
    return self->columns + self->neighbours[place].source * self->words;
}

/* What a change of weight multiplies the odds by, in rows with a 1 and in rows with a 0. */
typedef struct factors {
    vfloat one, zero;
} factors;

/* Up to this many rows, rounding costs a log likelihood ratio under 0.002. Larger samples take tiny
 * steps, and work with the factors less 1. */
enum { MOST_ROUNDED_ROWS = 10000 };

GSEL_INLINE float factor_less_1(double log_factor)
{
    return (float)expm1(fmin(log_factor, 80));
}

/* Of the sum of the responses, over all rows and over those with a 1 in the focused column. */
enum { MEAN, VARIANCE, ONES_MEAN, ONES_VARIANCE, MOMENTS };

/* log(unfitted + fitted * factor), to relative precision when that is near log 1. */
GSEL_INLINE vfloat log_growth(vfloat fitted, vfloat unfitted, vfloat factor, vfloat less_1)
{
    vfloat excess = fitted * less_1, rounded = 1 + excess;
    vint small = vabs(excess) < 0.25f;
    return vlog(vselect(small, rounded, unfitted + fitted * factor)) +
           vmasked(small, excess - (rounded - 1));
}

/* The same by its series, up to this change of weight. */
static const float LONGEST_SERIES_STEP = 0.1f;

GSEL_INLINE vfloat small_log_growth(vfloat fitted, vfloat less_1)
{
    vfloat x = fitted * less_1, square = x * x;
    return x + square * (x * (1.0f / 3) - 0.5f + square * (x * 0.2f - 0.25f - square * (1.0f / 6)));
}

#endif
