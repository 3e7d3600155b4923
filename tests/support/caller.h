/* A caller that stops a fit again and again, and keeps its checkpoint in memory. */
#ifndef GSEL_TESTS_CALLER_H
#define GSEL_TESTS_CALLER_H

#include "fit/method.h"

typedef struct test_caller {
    int stop_period; /* it says to stop at the first question, and at this period from then on */
    int questions;
    bool saving;
    char *checkpoint;
    size_t size, done;
    gsel_arena arena; /* the test frees it */
} test_caller;

gsel_monitor test_monitor(test_caller *caller);

#endif
