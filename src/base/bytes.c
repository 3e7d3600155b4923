#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 10 };

void *gsel_bytes_extend(gsel_bytes *bytes, size_t count)
{
    if (!bytes->data || count > bytes->capacity - bytes->size) {
        size_t capacity = bytes->size + bytes->size / 2 + count + 64;
        uint8_t *data = realloc(bytes->data, capacity);
        if (!data) {
            bytes->failed = true;
            return NULL;
        }
        bytes->data = data;
        bytes->capacity = capacity;
    }
    bytes->size += count;
    return bytes->data + bytes->size - count;
}

void gsel_bytes_put(gsel_bytes *bytes, const void *from, size_t count)
{
    void *to = gsel_bytes_extend(bytes, count);
    if (to && count > 0)
        memcpy(to, from, count);
}

void gsel_bytes_put_number(gsel_bytes *bytes, int64_t number)
{
    uint8_t *to = gsel_bytes_extend(bytes, LONGEST_NUMBER);
    if (!to)
        return;
    uint64_t bits = number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1;
    for (; bits >= 128; bits >>= 7)
        *to++ = (uint8_t)(bits | 128);
    *to++ = (uint8_t)bits;
    bytes->size = (size_t)(to - bytes->data);
}

void gsel_bytes_free(gsel_bytes *bytes)
{
    free(bytes->data);
    *bytes = (gsel_bytes){0};
}

const void *gsel_cursor_skip(gsel_cursor *cursor, size_t count)
{
    if (cursor->failed || count > cursor->left) {
        cursor->failed = true;
        return NULL;
    }
    cursor->left -= count;
    cursor->next += count;
    return cursor->next - count;
}

void gsel_cursor_get(gsel_cursor *cursor, void *to, size_t count)
{
    const void *from = gsel_cursor_skip(cursor, count);
    if (from)
        memcpy(to, from, count);
}

int64_t gsel_cursor_number(gsel_cursor *cursor)
{
    uint64_t bits = 0;
    for (int shift = 0; shift < 64 && cursor->left > 0; shift += 7) {
        uint8_t byte = *cursor->next++;
        cursor->left--;
        bits |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return (int64_t)(bits & 1 ? ~(bits >> 1) : bits >> 1);
    }
    cursor->failed = true;
    return 0;
}

size_t gsel_cursor_index(gsel_cursor *cursor, size_t bound)
{
    size_t index = (size_t)gsel_cursor_number(cursor);
    cursor->failed |= index >= bound;
    return cursor->failed ? 0 : index;
}
