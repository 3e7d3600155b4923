#include "support/text_file.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/check.h"

const char *test_file_of(const char *bytes, size_t size)
{
    static int file = -1;
    static char path[64];
    if (file >= 0)
        close(file);
    file = memfd_create("test", 0);
    assert_int_equal(write(file, bytes, size), size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}

const char *test_text_file(const char *text)
{
    return test_file_of(text, strlen(text));
}

void assert_mentions(const char *text, const char *parts)
{
    for (size_t length; *parts; parts += length + (parts[length] == '|')) {
        length = strcspn(parts, "|");
        if (!memmem(text, strlen(text), parts, length))
            fail_msg("\"%.*s\" is not in:\n%s", (int)length, parts, text);
    }
}
