/* Looks a library up in the text of /etc/ld.so.cache. */
#ifndef RANKTOP_PROBE_LOADER_CACHE_H
#define RANKTOP_PROBE_LOADER_CACHE_H

#include "util.h"

/* Adds the paths of that name, for any machine, in the cache's order. `cache[size]` is NUL. */
void loader_cache_find(struct string_list *paths, const char *cache, size_t size, const char *name);

#endif
