/* The probe's containers. It ends when memory runs out. */
#ifndef RANKTOP_PROBE_UTIL_H
#define RANKTOP_PROBE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A list of strings that it owns. Zeroed is empty. */
struct string_list {
    char **items;
    size_t count;
};

void string_list_add(struct string_list *list, const char *text);
void string_list_add_once(struct string_list *list, const char *text); /* unless it is there */
bool string_list_have(const struct string_list *list, const char *text, size_t len);
/* Whether the text starts with one of the list's strings. */
bool string_list_have_prefix(const struct string_list *list, const char *text);
void string_list_clear(struct string_list *list);

/* Resize an array, and zero the elements past `old`. */
void *array_resize(void *array, size_t old, size_t count, size_t size)
    __attribute__((returns_nonnull));
char *string_copy(const char *text);

#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t len); /* FNV-1a */

#endif
