#ifndef GSEL_ENGINE_CLOCK_H
#define GSEL_ENGINE_CLOCK_H

#include <time.h>

/* Seconds since some fixed moment. */
static inline double gsel_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* For less than a second. */
static inline void gsel_sleep(double seconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}

#endif
