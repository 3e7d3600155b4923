/* Everything that is wrong with a data file, gathered by kind into one message with the remedies.
 */
#ifndef GSEL_DATASET_PROBLEMS_H
#define GSEL_DATASET_PROBLEMS_H

#include <stddef.h>

#include "base/error.h"

typedef enum gsel_problem {
    GSEL_RAGGED_ROW,
    GSEL_TOTALS_ROW,
    GSEL_NO_HEADER,
    GSEL_UNNAMED_COLUMN,
    GSEL_REPEATED_NAME,
    GSEL_UNLABELLED_ROWS,
    GSEL_SIMILAR_LABELS,
    GSEL_ABSENT_LEVEL,
    GSEL_ABSENT_ONE,
    GSEL_EMPTY_COLUMN,
    GSEL_IDENTIFIER,
    GSEL_TEXT_COLUMN,
    GSEL_STRAY_TEXT,
    GSEL_THOUSANDS,
    GSEL_MISSING_CODE,
    GSEL_WILD_ROW,
    GSEL_SCORE,
    GSEL_CONSTANT_SUM,
    GSEL_THIRD_VALUE,
    GSEL_UNLIKE_VALUES,
    GSEL_SIMILAR_VALUES,
    GSEL_UNKNOWN_ORDER,
    GSEL_DOUBTFUL_TICK_BOX,
    GSEL_BLANK_LAST_ROWS,
    GSEL_BINARY_AMONG_CONTINUOUS,
    GSEL_CONSTANT_COLUMN,
    GSEL_COPIED_COLUMN,
    GSEL_MIXED_MARKS,
    GSEL_AMBIGUOUS_POINT,
    GSEL_AMBIGUOUS_COMMA,
    GSEL_PROBLEMS
} gsel_problem;

/* Starts zeroed. */
typedef struct gsel_problems {
    struct gsel_problem_cases {
        char text[6000];
        size_t count; /* `text` has a line for each, as far as they fit */
    } cases[GSEL_PROBLEMS];
} gsel_problems;

/* Adds one case: the column or line, and what was found there. */
void gsel_problem_add(gsel_problems *problems, gsel_problem kind, const char *format, ...)
    GSEL_PRINTF(3);

/* Bad input, if there is any problem. */
gsel_status gsel_problems_check(const gsel_problems *problems, gsel_error *err);

#endif
