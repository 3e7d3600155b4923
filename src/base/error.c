#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

gsel_status gsel_fail(gsel_error *err, gsel_status code, const char *format, ...)
{
    static const char cut[] = " ... (and more)";
    va_list arguments;
    va_start(arguments, format);
    size_t length = vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    if (length >= sizeof err->message)
        memcpy(err->message + sizeof err->message - sizeof cut, cut, sizeof cut);
    return err->code = code;
}

gsel_status gsel_fail_also(gsel_error *err, gsel_status code, const char *format, ...)
{
    gsel_error before = *err;
    char line[sizeof err->message + 1]; /* so that one too long is marked as cut */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return gsel_fail(err, code, "%s%s%s", before.message, before.message[0] ? "\n" : "", line);
}

gsel_status gsel_fail_at(gsel_error *err, const char *format, ...)
{
    gsel_error cause = *err;
    char place[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return gsel_fail(err, cause.code, "%s: %s", place, cause.message);
}
