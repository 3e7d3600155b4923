/* Memory with one owner and one release. Allocate everything, then check once. */
#ifndef GSEL_BASE_ARENA_H
#define GSEL_BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef struct gsel_arena {
    void *last_block;
    bool failed;
} gsel_arena;

/* Zeroed and aligned to 64 bytes; NULL on failure, which the arena remembers. */
void *gsel_arena_alloc(gsel_arena *arena, size_t count, size_t size);
#define GSEL_NEW(arena, type, count) ((type *)gsel_arena_alloc(arena, count, sizeof(type)))

char *gsel_arena_printf(gsel_arena *arena, const char *format, ...) GSEL_PRINTF(2);
char *gsel_arena_vprintf(gsel_arena *arena, const char *format, va_list arguments);
const char **gsel_arena_copy_texts(gsel_arena *arena, const char *const *texts, int count);

/* GSEL_NO_MEMORY if any allocation so far has failed. */
gsel_status gsel_arena_check(const gsel_arena *arena, gsel_error *err);

void gsel_arena_free(gsel_arena *arena);

#endif
