/* A model of what does not run yet: one node whose ranks have given masks, and a thread on each
 * core. */
#ifndef RANKTOP_PLACEMENT_PLANNED_H
#define RANKTOP_PLACEMENT_PLANNED_H

#include "model/cluster.h"

/* `info` must name one host. `open` is the cpuset, and `masks` ends with NULL. The result borrows
 * `info`, `registry` and `topo`. */
struct cluster *planned_cluster_create(const struct session_info *info,
                                       const struct registry *registry, long rank_base,
                                       const struct topo *topo, hwloc_const_bitmap_t open,
                                       const hwloc_bitmap_t *masks);

#endif
