/* With thousands of nodes, a node's ranks are in no cache when their turn comes. Waiting for each
 * would take longer than the work, so a loop asks for the item that it will need a little later. */
#ifndef RANKTOP_UTIL_PREFETCH_H
#define RANKTOP_UTIL_PREFETCH_H

#include <stddef.h>

enum { PREFETCH_AHEAD = 8 }; /* items */

#define PREFETCH(pointer) prefetch_bytes(pointer, sizeof *(pointer)) /* or NULL */

/* For a function that only prefetches: gcc drops a call of it, as having no effect. */
#define PREFETCHES __attribute__((always_inline)) inline

static PREFETCHES void prefetch_bytes(const void *start, size_t size)
{
    enum { CACHE_LINE = 64 };
    if (!start)
        return;
#pragma GCC unroll 8
    for (size_t offset = 0; offset < size + CACHE_LINE - 1; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + (offset < size ? offset : size - 1));
}

#endif
