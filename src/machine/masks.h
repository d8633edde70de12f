/* Sets of CPUs that are shared: a million threads have only a few hundred different masks. The
 * functions are for one thread only. */
#ifndef RANKTOP_MACHINE_MASKS_H
#define RANKTOP_MACHINE_MASKS_H

#include "machine/cpus.h"

/* Both return the one copy of the set, which lasts until each has been released. */
hwloc_const_bitmap_t mask_acquire(hwloc_const_bitmap_t cpus); /* NULL gives NULL */
hwloc_const_bitmap_t mask_parse(const char *list);            /* of a checked message */
void mask_release(hwloc_const_bitmap_t mask);                 /* NULL is fine */
void mask_replace(hwloc_const_bitmap_t *mask, hwloc_const_bitmap_t cpus);

#endif
