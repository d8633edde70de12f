/* A growing run of bytes that is always NUL-terminated. Zeroed is empty. */
#ifndef RANKTOP_UTIL_BUFFER_H
#define RANKTOP_UTIL_BUFFER_H

#include <stddef.h>

struct buffer {
    char *data; /* NULL until something is added */
    size_t len;
    size_t capacity;
};

/* Room for len bytes at its end, for the caller to fill. The length is not changed. */
char *buffer_reserve(struct buffer *buffer, size_t len);
void buffer_add(struct buffer *buffer, const void *bytes, size_t len);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Add the separator unless the buffer is empty. */
void buffer_separate(struct buffer *buffer, const char *separator);
/* Add an item to a list: the separator as above, and then the text. */
void buffer_append(struct buffer *buffer, const char *separator, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
const char *buffer_text(const struct buffer *buffer); /* never NULL */
/* Remove the first len bytes. A buffer that becomes empty gives its memory back. */
void buffer_drop(struct buffer *buffer, size_t len);
/* Hand the text, never NULL, to the caller to free. The buffer is empty again. */
char *buffer_take(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);

#endif
