#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_list(gsel_error *err, const char *format, va_list arguments)
{
    static const char cut[] = " ... (and more)";
    size_t used = strlen(err->message), room = sizeof err->message - used;
    if ((size_t)vsnprintf(err->message + used, room, format, arguments) >= room)
        memcpy(err->message + sizeof err->message - sizeof cut, cut, sizeof cut);
}

GSEL_PRINTF(2) static void append(gsel_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(err, format, arguments);
    va_end(arguments);
}

gsel_status gsel_fail(gsel_error *err, gsel_status code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    err->message[0] = '\0';
    append_list(err, format, arguments);
    va_end(arguments);
    return err->code = code;
}

gsel_status gsel_fail_also(gsel_error *err, gsel_status code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (err->message[0])
        append(err, "\n");
    append_list(err, format, arguments);
    va_end(arguments);
    return err->code = code;
}

gsel_status gsel_fail_at(gsel_error *err, const char *format, ...)
{
    gsel_error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    err->message[0] = '\0';
    append_list(err, format, arguments);
    va_end(arguments);
    append(err, ": %s", cause.message);
    return err->code;
}
