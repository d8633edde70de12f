/* Sets of CPUs that are shared. */
#include "machine/masks.h"

#include <search.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/numbers.h"

struct shared_mask {
    uint64_t hash;
    hwloc_bitmap_t cpus;
    size_t references;
};

static void *root;

static int by_cpus(const void *left, const void *right)
{
    const struct shared_mask *a = left, *b = right;
    if (a->cpus == b->cpus)
        return 0;
    return a->hash != b->hash ? COMPARE(a->hash, b->hash) : hwloc_bitmap_compare(a->cpus, b->cpus);
}

static struct shared_mask *find(hwloc_const_bitmap_t cpus)
{
    const struct shared_mask key = { cpus_hash(0, cpus), (hwloc_bitmap_t)cpus, 0 };
    struct shared_mask *const *found = tfind(&key, &root, by_cpus);
    return found ? *found : NULL;
}

hwloc_const_bitmap_t mask_acquire(hwloc_const_bitmap_t cpus)
{
    if (!cpus)
        return NULL;
    struct shared_mask *mask = find(cpus);
    if (!mask) {
        mask = alloc_zeroed(1, sizeof *mask);
        *mask = (struct shared_mask){ cpus_hash(0, cpus), alloc_check(hwloc_bitmap_dup(cpus)), 0 };
        alloc_check(tsearch(mask, &root, by_cpus));
    }
    mask->references++;
    return mask->cpus;
}

hwloc_const_bitmap_t mask_parse(const char *list)
{
    static hwloc_bitmap_t cpus; /* kept, since this is called for every thread */
    if (!cpus)
        cpus = cpus_create();
    hwloc_bitmap_list_sscanf(cpus, list);
    return mask_acquire(cpus);
}

void mask_release(hwloc_const_bitmap_t mask)
{
    struct shared_mask *shared = mask ? find(mask) : NULL;
    if (!shared || --shared->references)
        return;
    tdelete(shared, &root, by_cpus);
    hwloc_bitmap_free(shared->cpus);
    free(shared);
}

void mask_replace(hwloc_const_bitmap_t *mask, hwloc_const_bitmap_t cpus)
{
    hwloc_const_bitmap_t old = *mask;
    if (old == cpus)
        return;
    *mask = mask_acquire(cpus);
    mask_release(old);
}
