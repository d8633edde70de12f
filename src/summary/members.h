/* The processes that a summary is about, on one node. */
#ifndef RANKTOP_SUMMARY_MEMBERS_H
#define RANKTOP_SUMMARY_MEMBERS_H

#include "placement/placements.h"

struct members {
    const struct cluster *cluster;
    const struct node *node;
    const struct process **items; /* ranks with their children, and the job's other processes */
    size_t count;
};

struct members members_on(const struct cluster *cluster, const struct placements *placements,
                          size_t index);
void members_clear(struct members *members);
/* NULL for a process that works for no rank. */
const struct rank *members_rank_of(const struct members *members, const struct process *process);

#endif
