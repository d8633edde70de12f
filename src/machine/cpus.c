/* Shorthand for hwloc's bitmaps. */
#include "machine/cpus.h"

#include "util/alloc.h"
#include "util/hash.h"

hwloc_bitmap_t cpus_create(void)
{
    return alloc_check(hwloc_bitmap_alloc());
}

hwloc_bitmap_t cpus_parse(const char *list)
{
    hwloc_bitmap_t set = cpus_create();
    hwloc_bitmap_list_sscanf(set, list);
    return set;
}

char *cpus_text(hwloc_const_bitmap_t set)
{
    char *text = NULL;
    hwloc_bitmap_list_asprintf(&text, set);
    return alloc_check(text);
}

struct label cpus_label(hwloc_const_bitmap_t set, size_t width)
{
    AUTO_FREE char *text = cpus_text(set);
    return text_shorten(text, width);
}

struct label cpus_named(hwloc_const_bitmap_t set)
{
    enum { MAX_COLS = 40 };
    return text_label("CPU%s %s", hwloc_bitmap_weight(set) == 1 ? "" : "s",
                      cpus_label(set, MAX_COLS).text);
}

void cpus_free_local(hwloc_bitmap_t *set)
{
    hwloc_bitmap_free(*set);
}

uint64_t cpus_hash(uint64_t hash, hwloc_const_bitmap_t set)
{
    for (int word = hwloc_bitmap_nr_ulongs(set); word-- > 0;)
        hash = hash_add(hash, hwloc_bitmap_to_ith_ulong(set, (unsigned)word));
    return hash;
}
