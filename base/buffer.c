#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lengthens the buffer and returns the new part, for the caller to fill. */
static char *extend(struct buffer *buffer, size_t length)
{
    size_t needed = buffer->length + length + 1;
    if (!buffer->bytes || needed > buffer->capacity) {
        buffer->capacity = needed + needed / 2 + 64;
        buffer->bytes = realloc(buffer->bytes, buffer->capacity);
        if (!buffer->bytes)
            out_of_memory();
    }
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
    return buffer->bytes + buffer->length - length;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    if (length)
        memcpy(extend(buffer, length), bytes, length);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_byte(struct buffer *buffer, char byte)
{
    *extend(buffer, 1) = byte;
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    vsnprintf(extend(buffer, length), length + 1, format, arguments);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_join(struct buffer *buffer, const char *separator, const char *text)
{
    if (buffer->length)
        buffer_add_text(buffer, separator);
    buffer_add_text(buffer, text);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

char *buffer_keep(const struct buffer *buffer, struct arena *arena)
{
    return arena_copy(arena, buffer->bytes, buffer->length);
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    if (length >= buffer->length)
        return;
    buffer->length = length;
    buffer->bytes[length] = '\0';
}

void buffer_drop_front(struct buffer *buffer, size_t length)
{
    if (!length)
        return;
    buffer->length -= length;
    memmove(buffer->bytes, buffer->bytes + length, buffer->length + 1);
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
