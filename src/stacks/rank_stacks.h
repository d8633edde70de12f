/* Which processes' stacks stand for a rank. */
#ifndef RANKTOP_STACKS_RANK_STACKS_H
#define RANKTOP_STACKS_RANK_STACKS_H

#include "placement/placement.h"

/* Calls `visit` for those of its processes that work, or for all if none does. The first task of a
 * node that stands still also has the job's processes that are no tasks. None has any if the node
 * is not up. */
void rank_stacks_visit(const struct cluster *cluster, struct rank_ref ref,
                       void (*visit)(void *context, const struct stacks *stacks), void *context);

#endif
