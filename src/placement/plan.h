/* Where a policy would put ranks on a machine. */
#ifndef RANKTOP_PLACEMENT_PLAN_H
#define RANKTOP_PLACEMENT_PLAN_H

#include "placement/placement.h"

#define PLAN_PROGRAM "plan"

struct plan {
    struct expectation goal; /* a bound policy */
    int ranks, threads;
};

/* The level asked for, or else the highest that the machine can be judged by. */
enum level plan_level(const struct plan *plan, const struct topo *topo);
/* Make the cluster's first node an idle machine of this topology with the planned ranks. The
 * cluster's rules must name PLAN_PROGRAM. Fails if the ranks do not fit. */
int plan_apply(const struct plan *plan, const struct topo *topo, struct cluster *cluster,
               struct error *err);

#endif
