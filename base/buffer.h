/* Bytes that grow on the heap. They may hold NULs, and one more NUL always follows them. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/arena.h"

/* A zeroed buffer is empty; its `bytes` is NULL until something is added. */
struct buffer {
    char *bytes;
    size_t length;
    size_t capacity;
};

#define SCOPED_BUFFER(name) __attribute__((cleanup(buffer_release))) struct buffer name = {0}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_byte(struct buffer *buffer, char byte);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments);

/* Adds `text`, after `separator` unless the buffer is empty. */
void buffer_join(struct buffer *buffer, const char *separator, const char *text);

/* The contents, never NULL; valid until the buffer changes. */
const char *buffer_text(const struct buffer *buffer) __attribute__((returns_nonnull));

/* A copy of the contents that the arena owns. */
char *buffer_keep(const struct buffer *buffer, struct arena *arena);

void buffer_truncate(struct buffer *buffer, size_t length);
void buffer_drop_front(struct buffer *buffer, size_t length);
void buffer_release(struct buffer *buffer);
