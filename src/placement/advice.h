/* Asks a launcher's plugin for the flags that give a placement. */
#ifndef RANKTOP_PLACEMENT_ADVICE_H
#define RANKTOP_PLACEMENT_ADVICE_H

#include "placement/plan.h"

/* The request for a plan on one node. */
struct ranktop_placement_request advice_request(const struct topo *topo, const struct plan *plan,
                                                enum ranktop_goal goal);
enum ranktop_goal advice_goal(enum policy policy); /* of any but POLICY_IRREGULAR */
/* The launcher's flags for it, or NULL. The caller frees them. `plugin` may be NULL. */
char *advice_flags(const struct ranktop_plugin *plugin,
                   const struct ranktop_placement_request *request);
/* The same for a goal that names cores, with each rank's mask and then NULL. `open` is the job's
 * cpuset. */
char *advice_flags_for_masks(const struct ranktop_plugin *plugin,
                             struct ranktop_placement_request request, const struct topo *topo,
                             hwloc_const_bitmap_t open, const hwloc_bitmap_t *masks);

#endif
