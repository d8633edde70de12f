/* Finds tasks that cannot each have a place of their own, such as ranks that must share a PU. */
#ifndef RANKTOP_PLACEMENT_OVERSUBSCRIPTION_H
#define RANKTOP_PLACEMENT_OVERSUBSCRIPTION_H

#include <stdbool.h>

#include "model/cpus.h"

/* More tasks are confined to these places than there are places. */
struct oversubscription {
    hwloc_bitmap_t tasks, places;
};

/* masks[i] holds the places that task i may take; an empty one is passed over. Returns whether
 * there is a crowd. `first` gets the first found and `all` their union, unless it is NULL. The
 * caller clears them if the result is true. */
bool oversubscription_find(const hwloc_const_bitmap_t *masks, size_t count,
                           struct oversubscription *first, struct oversubscription *all);
void oversubscription_clear(struct oversubscription *group);

#endif
