/* A hash of numbers, to notice that any of them has changed. */
#ifndef RANKTOP_UTIL_HASH_H
#define RANKTOP_UTIL_HASH_H

#include <stdint.h>

static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static inline uint64_t hash_add_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = hash_add(hash, (unsigned char)*text);
    return hash_add(hash, UINT64_MAX);
}

#endif
