/* One job's part of one node, and the cores that it could have there. */
#ifndef RANKTOP_PLACEMENT_JOB_ON_NODE_H
#define RANKTOP_PLACEMENT_JOB_ON_NODE_H

#include "placement/placement.h"

/* A job on a node borrows all of this, and lasts until the model changes. */
struct job_on_node {
    const struct cluster *cluster;
    const struct node *node;
    const struct node_placement *placement;
    const struct job *job;
    const struct rank *ranks;
    size_t count;
};

struct job_on_node job_on_node_of(const struct cluster *cluster, const struct node *node,
                                  const struct node_placement *placement);
void job_on_node_cpus(const struct job_on_node *job, hwloc_bitmap_t cpus); /* of all its ranks */
int job_on_node_count_cores(const struct job_on_node *job); /* the cores of those CPUs */
/* The rank's cpuset if that is narrower than the machine, or else NULL. A cpuset of the whole node
 * proves nothing: Slurm has one where it does not confine jobs. */
hwloc_const_bitmap_t confining_cpuset(const struct topo *topo, const struct rank *rank);
/* A scheduler that sets no cpuset may have given the rest of the node to others. */
bool job_on_node_may_be_shared(const struct job_on_node *job);
/* Set `cores` to those open to the job that no rank has. None if they may be someone else's. */
void job_on_node_free_cores(const struct job_on_node *job, hwloc_bitmap_t cores);

#endif
