/* Where a policy would put ranks on a machine. */
#ifndef RANKTOP_PLACEMENT_PLAN_H
#define RANKTOP_PLACEMENT_PLAN_H

#include "placement/placement.h"

struct plan {
    struct expectation goal; /* a bound policy */
    int ranks, threads;
    hwloc_const_bitmap_t open; /* the CPUs that may be used */
    /* Take a domain's cores in order, as launchers do, and never pass over a domain to scatter. */
    bool as_launched;
    bool ignores_domains; /* take the machine for one */
};

/* The level asked for, or else the highest that the machine can be judged by. */
enum level plan_level(const struct plan *plan, const struct topo *topo);
/* Each rank's mask, and then NULL. Returns NULL, with the reason in err, if the ranks do
 * not fit. */
hwloc_bitmap_t *plan_masks(const struct plan *plan, const struct topo *topo, struct error *err);
void plan_masks_destroy(hwloc_bitmap_t *masks); /* NULL is fine */

#endif
