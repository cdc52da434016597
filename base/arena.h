/* Memory owned by a lifetime instead of a pointer. Running out of memory ends the program. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* A zeroed arena is empty and ready. */
struct arena {
    struct arena_block *blocks;
};

/* Declares an arena that is released when it goes out of scope. */
#define SCOPED_ARENA(name) __attribute__((cleanup(arena_release))) struct arena name = {0}

/* Returns zeroed memory, aligned for any type. */
void *arena_allocate(struct arena *arena, size_t size) __attribute__((returns_nonnull));
#define arena_new(arena, type) ((type *)arena_allocate(arena, sizeof(type)))
#define arena_new_array(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (count)))

/* Copies `length` bytes and adds a NUL. */
char *arena_copy(struct arena *arena, const void *bytes, size_t length);
char *arena_string(struct arena *arena, const char *text);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vformat(struct arena *arena, const char *format, va_list arguments);

/* Frees everything in the arena, which can then be used again. */
void arena_release(struct arena *arena);

_Noreturn void out_of_memory(void);
