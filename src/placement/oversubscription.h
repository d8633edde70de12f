/* Finds tasks that cannot each have a place of their own, such as ranks that must share a PU. */
#ifndef RANKTOP_PLACEMENT_OVERSUBSCRIPTION_H
#define RANKTOP_PLACEMENT_OVERSUBSCRIPTION_H

#include <stdbool.h>

#include "machine/cpus.h"

/* More tasks are confined to these places than there are places. The tasks' masks hang together:
 * two groups have no place in common. */
struct oversubscription {
    hwloc_bitmap_t tasks, places;
};

/* In the order of their first tasks. */
struct oversubscriptions {
    struct oversubscription *groups;
    size_t count;
};

/* masks[i] holds the places that task i may take; an empty one is passed over. */
struct oversubscriptions oversubscriptions_find(const hwloc_const_bitmap_t *masks, size_t count);
void oversubscriptions_clear(struct oversubscriptions *found);

#endif
