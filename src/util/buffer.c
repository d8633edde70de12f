/* A growing run of bytes. */
#include "util/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

char *buffer_reserve(struct buffer *buffer, size_t len)
{
    if (buffer->len + len >= buffer->capacity) {
        buffer->capacity = buffer->len * 2 + len + 32;
        buffer->data = alloc_resize(buffer->data, buffer->capacity, 1);
    }
    buffer->data[buffer->len] = '\0';
    return buffer->data + buffer->len;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t len)
{
    memcpy(buffer_reserve(buffer, len), bytes, len);
    buffer->len += len;
    buffer->data[buffer->len] = '\0';
}

__attribute__((format(printf, 2, 0))) static void add_formatted(struct buffer *buffer,
                                                                const char *format, va_list args)
{
    char *text;
    const int length = vasprintf(&text, format, args);
    buffer_add(buffer, alloc_check(length < 0 ? NULL : text), (size_t)length);
    free(text);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(buffer, format, args);
    va_end(args);
}

void buffer_append(struct buffer *buffer, const char *separator, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_separate(buffer, separator);
    add_formatted(buffer, format, args);
    va_end(args);
}

void buffer_separate(struct buffer *buffer, const char *separator)
{
    if (buffer->len)
        buffer_add(buffer, separator, strlen(separator));
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void buffer_drop(struct buffer *buffer, size_t len)
{
    if (len >= buffer->len) {
        buffer_clear(buffer);
        return;
    }
    buffer->len -= len;
    memmove(buffer->data, buffer->data + len, buffer->len + 1);
}

char *buffer_take(struct buffer *buffer)
{
    char *text = buffer->data ? buffer->data : alloc_string("");
    *buffer = (struct buffer){ 0 };
    return text;
}

void buffer_clear(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}
