/* Shorthand for hwloc's bitmaps. */
#ifndef RANKTOP_MACHINE_CPUS_H
#define RANKTOP_MACHINE_CPUS_H

#include <hwloc.h>

#include "util/alloc.h"
#include "util/text.h"

#define EACH_BIT(bit, set)                                                                         \
    for (int(bit) = hwloc_bitmap_first(set); (bit) >= 0; (bit) = hwloc_bitmap_next((set), (bit)))

/* Declares an empty bitmap that is freed when it goes out of scope. */
#define LOCAL_BITMAP(name) AUTO_CLEAR(cpus_free_local) hwloc_bitmap_t name = cpus_create()

void cpus_free_local(hwloc_bitmap_t *set);
hwloc_bitmap_t cpus_create(void);
hwloc_bitmap_t cpus_parse(const char *list); /* of a checked message */
char *cpus_text(hwloc_const_bitmap_t set);   /* "0-3,8"; the caller frees it */
/* The same, cut after a whole item with ",..." if it is longer than `width`. */
struct label cpus_label(hwloc_const_bitmap_t set, size_t width);

struct label cpus_named(hwloc_const_bitmap_t set); /* for a sentence: "CPU 3", "CPUs 0-3,8" */

uint64_t cpus_hash(uint64_t hash, hwloc_const_bitmap_t set); /* as hash_add() */

#endif
