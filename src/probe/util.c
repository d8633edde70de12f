/* The probe's containers. */
#include "util.h"

#include <stdlib.h>
#include <string.h>

void *array_resize(void *array, size_t old, size_t count, size_t size)
{
    char *resized = realloc(array, (count ? count : 1) * size);
    if (!resized)
        exit(EXIT_FAILURE);
    if (count > old)
        memset(resized + old * size, 0, (count - old) * size);
    return resized;
}

char *string_copy(const char *text)
{
    const size_t size = strlen(text) + 1;
    return memcpy(array_resize(NULL, 0, size, 1), text, size);
}

void string_list_add(struct string_list *list, const char *text)
{
    list->items = array_resize(list->items, list->count, list->count + 1, sizeof(char *));
    list->items[list->count++] = string_copy(text);
}

void string_list_add_once(struct string_list *list, const char *text)
{
    if (!string_list_have(list, text, strlen(text)))
        string_list_add(list, text);
}

bool string_list_have(const struct string_list *list, const char *text, size_t len)
{
    for (size_t i = 0; i < list->count; i++)
        if ((!len || *list->items[i] == *text) && strncmp(list->items[i], text, len) == 0 &&
            list->items[i][len] == '\0')
            return true;
    return false;
}

bool string_list_have_prefix(const struct string_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strncmp(text, list->items[i], strlen(list->items[i])) == 0)
            return true;
    return false;
}

void string_list_clear(struct string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct string_list){ 0 };
}

uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}
