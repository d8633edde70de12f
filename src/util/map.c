/* Values by name. */
#include "util/map.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

struct map_entry {
    const char *key; /* stored right behind the entry */
    void *value;
};

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct map_entry *)a)->key, ((const struct map_entry *)b)->key);
}

static struct map_entry *find(const struct map *map, const char *key)
{
    struct map_entry *const *found = tfind(&(struct map_entry){ key, NULL }, &map->root, by_key);
    return found ? *found : NULL;
}

void *map_get(const struct map *map, const char *key)
{
    const struct map_entry *entry = find(map, key);
    return entry ? entry->value : NULL;
}

void map_set(struct map *map, const char *key, void *value)
{
    struct map_entry *entry = find(map, key);
    if (!entry) {
        const size_t size = strlen(key) + 1;
        entry = alloc_zeroed(1, sizeof *entry + size);
        entry->key = memcpy(entry + 1, key, size);
        alloc_check(tsearch(entry, &map->root, by_key));
        map->count++;
    }
    entry->value = value;
}

static void remove_entry(struct map *map, struct map_entry *entry)
{
    tdelete(entry, &map->root, by_key);
    free(entry);
    map->count--;
}

void map_remove(struct map *map, const char *key)
{
    struct map_entry *entry = find(map, key);
    if (entry)
        remove_entry(map, entry);
}

/* twalk_r() is too new for RHEL 8. */
static _Thread_local struct {
    void (*visit)(void *context, const char *key, void *value);
    void *context;
} walk;

static void visit_entry(const void *node, VISIT turn, int depth)
{
    (void)depth;
    const struct map_entry *entry = *(struct map_entry *const *)node;
    if (turn == postorder || turn == leaf)
        walk.visit(walk.context, entry->key, entry->value);
}

void map_each(const struct map *map, void (*visit)(void *context, const char *key, void *value),
              void *context)
{
    walk.visit = visit;
    walk.context = context;
    twalk(map->root, visit_entry);
}

void map_clear(struct map *map, void (*free_value)(void *value))
{
    while (map->root) {
        struct map_entry *entry = *(struct map_entry **)map->root;
        if (free_value)
            free_value(entry->value);
        remove_entry(map, entry);
    }
}
