/* Everything that is wrong with a data file, gathered by kind into one message with the remedies.
 */
#ifndef GSEL_DATASET_PROBLEMS_H
#define GSEL_DATASET_PROBLEMS_H

#include "base/error.h"

enum { GSEL_MOST_PROBLEM_KINDS = 16 }; /* in one message; any others show once these are mended */

/* A kind of problem, defined beside the check that finds it. */
typedef struct gsel_problem {
    const char *finding, *remedy;
} gsel_problem;

/* Starts zeroed. */
typedef struct gsel_problems {
    struct gsel_problem_cases {
        const gsel_problem *kind;
        char text[6000];
        int count; /* `text` has a line for each, as far as they fit */
    } cases[GSEL_MOST_PROBLEM_KINDS];
    int kinds;
} gsel_problems;

/* Adds one case: the column or line, and what was found there. */
void gsel_problem_add(gsel_problems *problems, const gsel_problem *kind, const char *format, ...)
    GSEL_PRINTF(3);

/* Bad input, if there is any problem. */
gsel_status gsel_problems_check(const gsel_problems *problems, gsel_error *err);

#endif
