/* Files made from memory, for tests of the readers. */
#ifndef GSEL_TESTS_TEXT_FILE_H
#define GSEL_TESTS_TEXT_FILE_H

#include <stddef.h>

/* The path of a nameless file with these contents. It lasts until the next call. */
const char *test_file_of(const char *bytes, size_t size);
const char *test_text_file(const char *text);

/* Fails unless `text` holds each of the parts, which are separated by '|'. */
void assert_mentions(const char *text, const char *parts);

#endif
