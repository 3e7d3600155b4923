#ifndef GSEL_BASE_ERROR_H
#define GSEL_BASE_ERROR_H

#include "graphsel/error.h"

#define GSEL_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

/* Replaces the error and returns `code`. */
gsel_status gsel_fail(gsel_error *err, gsel_status code, const char *format, ...) GSEL_PRINTF(3);

/* Adds a line to an error that started zeroed, so that one message lists every problem. */
gsel_status gsel_fail_also(gsel_error *err, gsel_status code, const char *format, ...)
    GSEL_PRINTF(3);

/* Puts "PLACE: " before the message and returns the error's code. */
gsel_status gsel_fail_at(gsel_error *err, const char *format, ...) GSEL_PRINTF(2);

#endif
