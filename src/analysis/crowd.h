/* Finds tasks that cannot each have a place of their own, such as ranks that must share a PU. */
#ifndef RANKTOP_ANALYSIS_CROWD_H
#define RANKTOP_ANALYSIS_CROWD_H

#include <stdbool.h>

#include "model/cpus.h"

/* More tasks are confined to these places than there are places. */
struct crowd {
    hwloc_bitmap_t tasks, places;
};

/* masks[i] holds the places that task i may take; an empty one is passed over. Returns whether
 * there is a crowd. `first` gets the first found and `all` their union, unless it is NULL. The
 * caller clears them if the result is true. */
bool crowd_find(const hwloc_const_bitmap_t *masks, size_t count, struct crowd *first,
                struct crowd *all);
void crowd_clear(struct crowd *crowd);

#endif
