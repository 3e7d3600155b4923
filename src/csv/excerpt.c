#include "csv/excerpt.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

gsel_excerpt gsel_excerpt_of(const char *text)
{
    gsel_excerpt excerpt = {"'"};
    size_t length = strnlen(text, sizeof excerpt.text - sizeof "'...'");
    while (length > 0 && (text[length] & 0xC0) == 0x80) /* cut between characters */
        length--;
    bool valid = gsel_is_utf8(text);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = text[i];
        bool shown = byte >= ' ' && byte != 0x7F && (valid || byte < 0x80);
        excerpt.text[i + 1] = (char)(shown ? byte : '?');
    }
    stpcpy(excerpt.text + length + 1, text[length] ? "...'" : "'");
    return excerpt;
}

bool gsel_is_utf8(const char *text)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    char *in = (char *)text;
    size_t left = strlen(text);
    for (errno = E2BIG; left > 0 && errno == E2BIG;) {
        char decoded[256], *out = decoded;
        errno = 0;
        iconv(decoder, &in, &left, &out, &(size_t){sizeof decoded});
    }
    iconv_close(decoder);
    return left == 0;
}
