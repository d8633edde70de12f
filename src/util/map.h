/* Values by name, in libc's balanced tree. */
#ifndef RANKTOP_UTIL_MAP_H
#define RANKTOP_UTIL_MAP_H

#include <stddef.h>

/* Zeroed is empty. It keeps its own copy of each key. */
struct map {
    void *root;
    size_t count;
};

void *map_get(const struct map *map, const char *key); /* or NULL */
/* Add a value, or replace the one that is there. */
void map_set(struct map *map, const char *key, void *value);
void map_remove(struct map *map, const char *key);
/* In the order of the keys. `visit` must not change the map, or call map_each(). */
void map_each(const struct map *map, void (*visit)(void *context, const char *key, void *value),
              void *context);
/* `free_value` is called for each value, unless it is NULL. */
void map_clear(struct map *map, void (*free_value)(void *value));

#endif
