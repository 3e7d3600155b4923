#ifndef GSEL_BASE_CLOCK_H
#define GSEL_BASE_CLOCK_H

#include <time.h>

static inline double gsel_read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Seconds since some fixed moment. */
static inline double gsel_clock(void)
{
    return gsel_read_clock(CLOCK_MONOTONIC);
}

/* The processor time of the calling thread. */
static inline double gsel_thread_clock(void)
{
    return gsel_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

#endif
