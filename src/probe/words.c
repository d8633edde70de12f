/* The probe's containers. */
#include "words.h"

#include <stdlib.h>
#include <string.h>

void *words_resize(void *array, size_t old, size_t count, size_t size)
{
    char *resized = realloc(array, (count ? count : 1) * size);
    if (!resized)
        exit(EXIT_FAILURE);
    if (count > old)
        memset(resized + old * size, 0, (count - old) * size);
    return resized;
}

char *words_copy(const char *text)
{
    const size_t size = strlen(text) + 1;
    return memcpy(words_resize(NULL, 0, size, 1), text, size);
}

void words_add(struct words *words, const char *text)
{
    words->items = words_resize(words->items, words->count, words->count + 1, sizeof(char *));
    words->items[words->count++] = words_copy(text);
}

bool words_have(const struct words *words, const char *text, size_t len)
{
    for (size_t i = 0; i < words->count; i++)
        if (strncmp(words->items[i], text, len) == 0 && words->items[i][len] == '\0')
            return true;
    return false;
}

void words_clear(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){ 0 };
}

uint64_t words_hash(uint64_t hash, const char *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}
