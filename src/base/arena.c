#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALIGNMENT = 64 };

void *gsel_arena_alloc(gsel_arena *arena, size_t count, size_t size)
{
    /* calloc, not aligned_alloc: pages that are never touched then cost nothing. */
    size_t bytes;
    void **block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX - ALIGNMENT)
        block = calloc(1, bytes + ALIGNMENT);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    *block = arena->last_block;
    arena->last_block = block;
    return (char *)block + ALIGNMENT - (uintptr_t)block % ALIGNMENT;
}

char *gsel_arena_vprintf(gsel_arena *arena, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, copy) + 1;
    va_end(copy);

    char *text = GSEL_NEW(arena, char, size);
    if (text)
        vsnprintf(text, size, format, arguments);
    return text;
}

char *gsel_arena_printf(gsel_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = gsel_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

gsel_status gsel_arena_check(const gsel_arena *arena, gsel_error *err)
{
    return arena->failed ? gsel_fail(err, GSEL_NO_MEMORY, "out of memory") : GSEL_OK;
}

void gsel_arena_free(gsel_arena *arena)
{
    for (void **block = arena->last_block, **next; block; block = next) {
        next = *block;
        free(block);
    }
    *arena = (gsel_arena){0};
}

const char **gsel_arena_copy_texts(gsel_arena *arena, const char *const *texts, int count)
{
    const char **copies = GSEL_NEW(arena, const char *, count);
    for (int i = 0; copies && i < count; i++)
        copies[i] = gsel_arena_printf(arena, "%s", texts[i]);
    return copies;
}
