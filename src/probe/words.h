/* The probe's containers. It ends when memory runs out. */
#ifndef RANKTOP_PROBE_WORDS_H
#define RANKTOP_PROBE_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A list of strings that it owns. Zeroed is empty. */
struct words {
    char **items;
    size_t count;
};

void words_add(struct words *words, const char *text);
bool words_have(const struct words *words, const char *text, size_t len);
void words_clear(struct words *words);

/* Resize an array, and zero the elements past `old`. */
void *words_resize(void *array, size_t old, size_t count, size_t size)
    __attribute__((returns_nonnull));
char *words_copy(const char *text);

#define WORDS_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t words_hash(uint64_t hash, const char *bytes, size_t len); /* FNV-1a */

#endif
