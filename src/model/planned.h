/* A model of what does not run yet: one idle node whose ranks have given masks. */
#ifndef RANKTOP_MODEL_PLANNED_H
#define RANKTOP_MODEL_PLANNED_H

#include "model/cluster.h"

/* `info` must name one host. `masks` ends with NULL. The result borrows `info`, `registry` and
 * `topo`. */
struct cluster *planned_cluster_create(const struct session_info *info,
                                       const struct registry *registry, long rank_base,
                                       const struct topo *topo, const hwloc_bitmap_t *masks);

#endif
