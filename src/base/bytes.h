/* A growing run of bytes, and a cursor that reads one back. Both remember a failure, so that it is
 * checked once at the end. */
#ifndef GSEL_BASE_BYTES_H
#define GSEL_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gsel_bytes {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} gsel_bytes;

/* Adds `count` bytes, not yet filled, and returns them; NULL if memory ran out. */
void *gsel_bytes_extend(gsel_bytes *bytes, size_t count);

void gsel_bytes_put(gsel_bytes *bytes, const void *from, size_t count);

/* Seven bits to a byte, so that numbers near zero are short. */
void gsel_bytes_put_number(gsel_bytes *bytes, int64_t number);

void gsel_bytes_free(gsel_bytes *bytes);

typedef struct gsel_cursor {
    const uint8_t *next;
    size_t left;
    bool failed; /* it was asked for more than there is */
} gsel_cursor;

static inline gsel_cursor gsel_cursor_of(const gsel_bytes *bytes)
{
    return (gsel_cursor){.next = bytes->data, .left = bytes->size};
}

/* Passes `count` bytes and returns them, unaligned; NULL on failure. */
const void *gsel_cursor_skip(gsel_cursor *cursor, size_t count);

void gsel_cursor_get(gsel_cursor *cursor, void *to, size_t count);
int64_t gsel_cursor_number(gsel_cursor *cursor);

/* A number that must lie in [0, bound); otherwise the cursor fails and gives 0. */
size_t gsel_cursor_index(gsel_cursor *cursor, size_t bound);

#endif
