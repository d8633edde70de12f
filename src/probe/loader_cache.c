/* The cache is a header, entries and strings. Before glibc 2.32, an older table comes first. */
#include "loader_cache.h"

#include <string.h>

struct cache_header {
    char magic[20];
    uint32_t count, more[6];
};

struct cache_entry {
    uint32_t flags, name, path, kernel; /* the strings count from the header */
    uint64_t hardware;
};

static size_t header_offset(const char *cache, size_t size)
{
    enum { COUNT_AT = 12, OLD_HEADER = 16, OLD_ENTRY = 12, ALIGNMENT = 8 };
    uint32_t count;
    if (size < OLD_HEADER || strncmp(cache, "ld.so-1.7.0", COUNT_AT - 1) != 0)
        return 0;
    memcpy(&count, cache + COUNT_AT, sizeof count);
    return (OLD_HEADER + (size_t)count * OLD_ENTRY + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

void loader_cache_find(struct string_list *paths, const char *cache, size_t size, const char *name)
{
    enum { MOST_PATHS = 64 };
    struct cache_header header;
    struct cache_entry entry;
    const size_t offset = header_offset(cache, size);
    if (size < offset + sizeof header)
        return;
    cache += offset;
    size -= offset;
    memcpy(&header, cache, sizeof header);
    if (memcmp(header.magic, "glibc-ld.so.cache1.1", sizeof header.magic) != 0)
        return;
    for (size_t i = 0; i < header.count && i < (size - sizeof header) / sizeof entry; i++) {
        memcpy(&entry, cache + sizeof header + i * sizeof entry, sizeof entry);
        if (entry.name < size && entry.path < size && strcmp(cache + entry.name, name) == 0 &&
            (!entry.hardware || strstr(cache + entry.path, "/glibc-hwcaps/")) &&
            paths->count < MOST_PATHS)
            string_list_add(paths, cache + entry.path);
    }
}
